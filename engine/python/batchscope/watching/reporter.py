"""Follows a run's events, and keeps its report up to date in the user's data folder, where the app finds it."""

import contextlib
import json
import os
import select
import socket
import sys
import time
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from .events import Event, Reader, clock, harmless
from .report import Report
from .text import as_text

_VERSION = 1
_KEPT_RUNS = 50


def _watched_folder() -> Path:
    """The twin of `defaultDataFolder` and `WATCH_FOLDER` in the engine."""
    if sys.platform == "darwin":
        base = Path.home() / "Library/Application Support"
    else:
        named = os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME")
        base = Path(named) if named else Path.home() / ".config"
    return base / "Batchscope/watched"


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_rounded(inner) for inner in value]
    return round(value, 5) if isinstance(value, float) else value


class Reporter:
    def __init__(self, folder: str, command: list[str], pid: int, started_at: float) -> None:
        self._reader = Reader(folder)
        self._started = clock() - (time.time() - started_at)
        self._report = Report(self._started)
        moment = datetime.fromtimestamp(started_at, timezone.utc)
        self._head = {
            "format": "batchscope-watch",
            "version": _VERSION,
            "id": f"{moment:%Y%m%d-%H%M%S-%f}-{pid}",
            "pid": pid,
            "host": socket.gethostname(),
            "command": command,
            "cwd": os.getcwd(),
            "startedAt": f"{moment:%Y-%m-%dT%H:%M:%S}Z",
        }
        self._next_update = 0.0
        self._published = False

    def seconds_until_due(self) -> float:
        return max(0.0, self._next_update - clock())

    def update(self, state: str) -> Event:
        began = time.thread_time()
        for event in self._reader.read():
            self._report.add(event)
        body = {"state": state, "python": self._report.python, "seconds": clock() - self._started}
        report: Event = _rounded({**self._head, **body, "loaders": self._report.loaders()})
        if report["loaders"]:
            self._publish(report)
        # The script may need every core.
        self._next_update = clock() + min(10, max(1, 600 * (time.thread_time() - began)))
        return report

    @harmless
    def _publish(self, report: Event) -> None:
        """The home folder may be read-only, which costs only the app's view."""
        folder = _watched_folder()
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{report['id']}.draft"
        draft.write_text(json.dumps(report, separators=(",", ":")))
        draft.replace(draft.with_suffix(".json"))
        for old in [] if self._published else sorted(folder.glob("*.json"))[:-_KEPT_RUNS]:
            old.unlink(missing_ok=True)
        self._published = True


def main() -> None:
    """For the command line: follows until its input ends, and then prints the report and its text."""
    folder = sys.argv[-1]
    settings = json.loads(Path(folder, "settings.json").read_text(encoding="utf-8"))
    reporter = Reporter(folder, settings["command"], settings["pid"], settings["startedAt"])
    while not select.select([sys.stdin], [], [], reporter.seconds_until_due())[0]:
        reporter.update("running")
    report = reporter.update("finished")
    with contextlib.suppress(BrokenPipeError):
        json.dump({"report": report, "text": as_text(report)}, sys.stdout)
