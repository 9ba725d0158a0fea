"""Tells the user's own code from that of libraries."""

import functools
import os
import sys
from types import FrameType

_OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_STANDARD = os.path.dirname(os.__file__)
_SCRIPTS = os.path.dirname(sys.executable or _STANDARD)


@functools.cache
def is_users(file: str) -> bool:
    installed = "site-packages" in file or "dist-packages" in file or os.path.dirname(file) == _SCRIPTS
    return not installed and not file.startswith((_OURS, _STANDARD, "<frozen"))


def callers() -> list[FrameType]:
    """The frames that led here, the innermost first, without our own."""
    frames: list[FrameType] = []
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if not frame.f_code.co_filename.startswith(_OURS):
            frames.append(frame)
        frame = frame.f_back
    return frames


def users_callers() -> list[FrameType]:
    return [frame for frame in callers() if is_users(frame.f_code.co_filename)]
