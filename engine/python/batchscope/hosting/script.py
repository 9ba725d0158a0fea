"""Runs the user's file as `python FILE` would, short of its training, and finds NAME in it."""

import ast
import inspect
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


def run_script(file: Path, name: str) -> Any:
    """A script with no main guard is stopped at its first backward pass, before it can write over a checkpoint."""
    tree = compile(file.read_bytes(), str(file), "exec", ast.PyCF_ONLY_AST)
    code = compile(WithoutMainGuard().visit(tree), str(file), "exec")
    module = as_main(file)
    first, *attributes = name.split(".")
    try:
        with mock.patch("torch.autograd.backward", stop_training):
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
    value = getattr(module, first)
    for attribute in attributes:
        value = getattr(value, attribute)
    return value


def is_data(value: Any) -> bool:
    """Whether it is a DataLoader, or what a DataLoader takes. Hugging Face's datasets have no base class of torch's."""
    from torch.utils.data import DataLoader, Dataset

    if isinstance(value, DataLoader | Dataset):
        return True
    kind = type(value)
    is_plain = kind.__module__.split(".")[0] in ("builtins", "torch", "numpy", "pandas") or isinstance(value, dict)
    return not is_plain and not isinstance(value, type) and hasattr(kind, "__getitem__") and hasattr(kind, "__len__")


def resolve(file: str, name: str) -> Any:
    """The Dataset or DataLoader that `file:name` names. Each call runs the file again."""
    label = f"{Path(file).name}:{name}"
    try:
        value = run_script(Path(file), name)
        if callable(value) and not is_data(value):
            try:
                inspect.signature(value).bind()
            except TypeError as needs:
                message = f"{label} cannot be called: {needs}.\nAdd a function with no arguments that calls it."
                raise BatchscopeError(message, "USAGE") from None
            value = value()
    except BatchscopeError:
        raise
    except BaseException as error:
        raise failure(f"Running {label} raised {type(error).__name__}.\n{user_traceback(error)}") from None
    if is_data(value) or (isinstance(value, list) and not any(map(is_data, value))):
        return value
    raise BatchscopeError(
        f"{label} gives a {type(value).__name__}, which is no Dataset or DataLoader.\n"
        "Name one of those, or a function with no arguments that returns one.",
        "USAGE",
    )
