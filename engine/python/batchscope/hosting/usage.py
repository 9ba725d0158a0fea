"""The memory and CPU time of a loader's workers, where the system tells."""

import multiprocessing
import os
import time
from pathlib import Path


def live_workers() -> list[int]:
    return [child.pid for child in multiprocessing.active_children() if child.pid]


def read_proc(process: int, name: str) -> str:
    try:
        return Path(f"/proc/{process}/{name}").read_text()
    except OSError:
        return ""


def memory_bytes(process: int) -> int:
    """The proportional set size, which counts pages that forked workers share only once. 0 where unknown."""
    sizes = [line.split()[1] for line in read_proc(process, "smaps_rollup").splitlines() if line.startswith("Pss:")]
    return 1024 * int(sizes[0]) if sizes else 0


def cpu_times() -> dict[int, tuple[float, float]]:
    """The milliseconds that each live worker ran and waited for a core."""
    stats = {process: read_proc(process, "schedstat").split() for process in live_workers()}
    return {process: (int(stat[0]) / 1e6, int(stat[1]) / 1e6) for process, stat in stats.items() if stat}


class Usage:
    """From its making on. Workers end with their epoch, so it must `look` before each does."""

    def __init__(self) -> None:
        self.before, self.own_before = cpu_times(), time.process_time()
        self.latest = dict(self.before)
        self.looked_at = time.perf_counter()

    def look(self, every_seconds: float = 0) -> None:
        if time.perf_counter() - self.looked_at >= every_seconds:
            self.latest.update(cpu_times())
            self.looked_at = time.perf_counter()

    def totals(self) -> dict[str, float | None]:
        self.look()
        ran, starved = (
            sum(now[kind] - self.before.get(process, (0, 0))[kind] for process, now in self.latest.items())
            for kind in (0, 1)
        )
        known = read_proc(os.getpid(), "schedstat")
        return {"cpuMs": 1000 * (time.process_time() - self.own_before) + ran if known else None, "starvedMs": starved}
