import inspect
from typing import Any


def calling_method(*names: str) -> dict[str, Any] | None:
    """The variables of the nearest running function with one of these names, which are `package.function`.

    Trainers tell a loader nothing of themselves, so this is the one way to reach the trainer that is using it.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if f"{package}.{frame.f_code.co_name}" in names:
            return dict(frame.f_locals)
    return None
