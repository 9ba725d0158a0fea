"""`python start.py MODULE SCRATCH` answers the engine's requests with `MODULE.answer`, until the engine ends."""

import faulthandler
import importlib
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

# The engine never writes to it, so a read returns only when the engine has ended, even by a kill.
LIFELINE = 3


def end_with_engine(scratch: str) -> None:
    host = os.getpid()
    if sys.platform == "win32":

        def watch() -> None:
            os.read(LIFELINE, 1)
            shutil.rmtree(scratch, ignore_errors=True)
            subprocess.run(["taskkill", "/pid", str(host), "/t", "/f"], check=False)

        threading.Thread(target=watch, daemon=True).start()
    elif os.fork() == 0:
        # A process, because a thread cannot run while the user's code hangs with the interpreter's lock.
        try:
            os.close(1)
            os.read(LIFELINE, 1)
            os.setsid()
            os.killpg(host, signal.SIGKILL)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(0)


def main(module: str, scratch: str) -> None:
    end_with_engine(scratch)
    faulthandler.enable()
    # Where a DataLoader's workers put their sockets, which a kill would leave behind.
    multiprocessing.current_process()._config["tempdir"] = scratch  # type: ignore[attr-defined]
    # This file's own folder has modules that would hide others of the same names.
    here = Path(__file__).resolve()
    sys.path[:] = [str(here.parents[2]), *(entry for entry in sys.path if Path(entry).resolve() != here.parent)]
    channel = importlib.import_module("batchscope.hosting.channel").Channel()
    # The package is loaded. Spawned workers still need to find it, but nothing beside it may hide the user's modules.
    sys.path.append(sys.path.pop(0))
    channel.serve(module)


if __name__ == "__main__":
    main(*sys.argv[1:])
