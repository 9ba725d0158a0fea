"""This process's memory, in bytes, and its wait for a core."""

import os
import sys

from ..events import harmless


@harmless
def allocated() -> int | None:
    """Cheap to read. It leaves out mapped files and shared batches, and counts all that a fork inherited."""
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as file:
            _, resident, shared = map(int, file.read().split()[:3])
        return (resident - shared) * os.sysconf("SC_PAGE_SIZE")
    elif sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    else:
        return None


def owned() -> int | None:
    """Takes milliseconds. Inherited pages count by their share, so this grows as a fork copies them."""
    try:
        with open("/proc/self/smaps_rollup", "rb") as file:
            return next((1024 * int(line.split()[1]) for line in file if line.startswith(b"Pss_Anon:")), None)
    except OSError:
        return None


def starved() -> float:
    """The seconds for which this thread could have run, but had no core. Only Linux tells."""
    try:
        with open("/proc/thread-self/schedstat", "rb") as file:
            return int(file.read().split()[1]) / 1e9
    except OSError:
        return 0.0
