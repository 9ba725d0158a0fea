"""Runs the user's file as `python FILE` would, short of its training, and finds NAME in it."""

import ast
import os
import sys
import traceback
import types
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any, NoReturn
from unittest import mock

from .._errors import BatchscopeError
from .channel import user_traceback
from .names import follow, is_data, parts_of


class TrainingBegan(BaseException):
    """Not an Exception, so that the script's own handlers let it pass."""


class WithoutMainGuard(ast.NodeTransformer):
    """Turns `if __name__ == "__main__"` off, while the module keeps that name.

    Pickles of the script's classes need the name. So does Hugging Face's cache, which knows the functions of any other
    module by their names alone, and would go on giving the rows from before an edit.
    """

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        def replaced(side: ast.expr) -> ast.expr:
            is_name = isinstance(side, ast.Name) and side.id == "__name__"
            return ast.copy_location(ast.Constant("__mp_main__"), side) if is_name else side

        node.left, *node.comparators = map(replaced, [node.left, *node.comparators])
        return self.generic_visit(node)


def failure(message: str) -> BatchscopeError:
    return BatchscopeError(message, "PYTHON_FAILED")


def as_main(file: Path) -> types.ModuleType:
    """An empty `__main__` for the file. Spawned workers find it there, and import it by themselves."""
    module = types.ModuleType("__main__")
    module.__file__ = str(file)
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    if root != file.parent:
        module.__package__ = ".".join(file.parent.relative_to(root).parts)
        module.__spec__ = ModuleSpec(f"{module.__package__}.{file.stem}", None)
    sys.path.insert(0, str(file.resolve().parent))
    # What `python -m` would add, for a file that lies inside a project.
    sys.path += [str(root), os.getcwd()]
    sys.argv = [str(file)]
    sys.modules["__main__"] = sys.modules["__mp_main__"] = module
    return module


def stop_training(*_args: Any, **_kwargs: Any) -> NoReturn:
    raise TrainingBegan


def run_script(file: Path, first: str) -> types.ModuleType:
    """Runs the file, which must make the variable `first`."""
    tree = compile(file.read_bytes(), str(file), "exec", ast.PyCF_ONLY_AST)
    code = compile(WithoutMainGuard().visit(tree), str(file), "exec")
    module = as_main(file)
    try:
        exec(code, module.__dict__)
    except TrainingBegan:
        if not hasattr(module, first):
            raise failure(f'{file.name} began to train before it made "{first}".\nMake it before the loop.') from None
    except SystemExit as ended:
        if ended.code or not hasattr(module, first):
            *_, line = (
                frame.lineno for frame in traceback.extract_tb(ended.__traceback__) if frame.filename == str(file)
            )
            raise failure(
                f"{file.name} called exit({ended.code!r}) from line {line}. It is run with no arguments.\n"
                'Give its arguments defaults, or parse them under `if __name__ == "__main__":`.'
            ) from None
    if not hasattr(module, first):
        found = [key for key, value in vars(module).items() if is_data(value)]
        raise BatchscopeError(
            f'{file.name} has no "{first}" once it is imported. Code under `if __name__ == "__main__":` is not run.\n'
            + (
                f"Use one of: {', '.join(found)}."
                if found
                else "Add a function that returns the Dataset or DataLoader."
            ),
            "USAGE",
        )
    return module


def resolve(file: str, name: str) -> Any:
    """The Dataset or DataLoader that `file:name` names. Each call runs the file again."""
    label = f"{Path(file).name}:{name}"
    try:
        # Training is stopped at its first backward pass, before it can write over a checkpoint.
        with mock.patch("torch.autograd.backward", stop_training):
            return follow(run_script(Path(file), parts_of(name)[0]), file, name)
    except BatchscopeError:
        raise
    except TrainingBegan:
        raise failure(f"{label} began to train.\nName a function that only returns the loader.") from None
    except BaseException as error:
        where = f"\nRelative paths start from {os.getcwd()}." if isinstance(error, FileNotFoundError) else ""
        raise failure(f"Running {label} raised {type(error).__name__}.\n{user_traceback(error)}{where}") from None
