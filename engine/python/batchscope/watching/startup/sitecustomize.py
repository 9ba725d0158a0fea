"""`batchscope watch` puts this folder on PYTHONPATH, so every Python that the command starts runs this file.

It imports nothing until the script has imported torch. That Python may be old, so the annotations are strings.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
PACKAGE = "_batchscope_watching"


def leave(folder: str, name: str, text: str) -> None:
    """A word for the command line, which may have gone."""
    try:
        with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
            file.write(text)
    except OSError:
        return


class Finder:
    """Finds the watching package, and installs its hooks once torch has been imported."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name == PACKAGE:
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, os.path.join(os.path.dirname(HERE), "__init__.py"))
        if name != "torch":
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "get_filename"):
                    self.follow(spec.loader)
                return spec
        return None

    def follow(self, loader: "Any") -> None:
        execute = loader.exec_module

        def exec_module(module: "Any") -> None:
            loader.exec_module = execute
            execute(module)
            try:
                __import__(PACKAGE + ".hooks", fromlist=["hooks"]).watch_script(self.folder)
            except Exception as error:
                leave(self.folder, "failure", repr(error))

        loader.exec_module = exec_module


def run_the_users_own() -> None:
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
if os.environ.get("BATCHSCOPE_WATCH"):
    leave(os.environ["BATCHSCOPE_WATCH"], "reached", "")
    sys.meta_path.insert(0, Finder(os.environ["BATCHSCOPE_WATCH"]))
run_the_users_own()
