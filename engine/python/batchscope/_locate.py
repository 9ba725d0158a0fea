"""Finds an install of Batchscope, and something to run it with."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from importlib import metadata, util
from pathlib import Path
from urllib.parse import unquote, urlparse

from ._errors import BatchscopeError

_CLI = "dist/engine/cli/main.js"
_WHEEL_NODE = "node.exe" if os.name == "nt" else "node"
_RUN_IN_APPIMAGE = "import(path.join(process.env.APPDIR, process.argv[1]))"
_HOW_TO_INSTALL = (
    'Install the Batchscope wheel with pip, run "npm install PATH_OR_GIT_URL" in this project, '
    'or set BATCHSCOPE_ENGINE to a clone in which "npm install" and "npm run build" have run.'
)


def _install_around(location: Path) -> Path | None:
    location = location.resolve()
    return next((folder for folder in (location, *location.parents) if os.path.isfile(folder / _CLI)), None)


def _installed_from() -> Path | None:
    """The folder that pip installed this package from."""
    try:
        record = metadata.distribution("batchscope").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None
    url = urlparse(json.loads(record)["url"] if record else "")
    return Path(unquote(url.path)) if url.scheme == "file" else None


def _candidates(near: Path, exported_by: str | None) -> Iterator[Path | None]:
    wheel = util.find_spec("batchscope_engine")
    if wheel and wheel.origin and os.path.isfile(Path(wheel.origin).parent / _CLI):
        yield Path(wheel.origin).parent
    for start in (near, Path.cwd()):
        for folder in (start, *start.parents):
            if os.path.isfile(folder / "node_modules/batchscope" / _CLI):
                yield folder / "node_modules/batchscope"
    if command := shutil.which("batchscope"):
        yield _install_around(Path(command))
    if exported_by and os.path.isabs(exported_by) and os.path.isfile(Path(exported_by, _CLI)):
        yield Path(exported_by)
    for origin in (Path(__file__), _installed_from()):
        yield origin and _install_around(origin)


def _find_install(near: Path, exported_by: str | None) -> Path | None:
    if not (chosen := os.environ.get("BATCHSCOPE_ENGINE")):
        return next(filter(None, _candidates(near, exported_by)), None)
    if found := _install_around(Path(chosen)) if os.path.exists(chosen) else None:
        return found
    raise BatchscopeError(
        f"BATCHSCOPE_ENGINE is {chosen}, which is not a built install of Batchscope.\n{_HOW_TO_INSTALL}",
        "PATH_NOT_FOUND",
    )


def engine_command(near: Path, exported_by: Sequence[str] | None) -> list[str]:
    """The command line of the CLI. `exported_by` is an install's folder and the program that ran it."""
    folder, runtime = exported_by or (None, None)
    install = _find_install(near, folder)
    if install is None and folder and runtime and not os.path.isabs(folder) and os.path.isfile(runtime):
        # An AppImage holds its install, and is mounted at a new place each time that it runs.
        return [runtime, "-e", _RUN_IN_APPIMAGE, f"{folder}/{_CLI}"]
    if install is None:
        raise BatchscopeError(f"Cannot find the Batchscope engine.\n{_HOW_TO_INSTALL}", "PATH_NOT_FOUND")
    if chosen := os.environ.get("BATCHSCOPE_NODE"):
        programs = [chosen]
    elif os.path.isfile(install / _WHEEL_NODE):
        programs = [str(install / _WHEEL_NODE)]
    elif runtime:
        # What ran the exporting install is known to be new enough for it, and may be the app itself.
        programs = [runtime, "node"] if str(install) == folder else ["node", runtime]
    else:
        programs = ["node"]
    program = next(filter(None, map(shutil.which, programs)), None)
    if program is None:
        raise BatchscopeError(
            f"Cannot find {programs[0]}, which runs the Batchscope engine.\n"
            "Install Node.js 20.19 or later, or set BATCHSCOPE_NODE to it or to the Batchscope app's executable.",
            "PATH_NOT_FOUND",
        )
    return [program, str(install / _CLI)]
