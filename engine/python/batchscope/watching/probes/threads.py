"""A thread that prefetches waits for batches while the script trains, which is no loss to the script."""

import linecache
import sys
import threading


def is_background() -> bool:
    return threading.current_thread() is not threading.main_thread()


def script_is_blocked() -> bool:
    """Whether the main thread is waiting on a lock or a queue. A queue that is written in C makes no frame."""
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    if frame is None or frame.f_code.co_filename == threading.__file__:
        return True
    return ".get()" in linecache.getline(frame.f_code.co_filename, frame.f_lineno or 0)
