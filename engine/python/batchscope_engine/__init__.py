"""The `batchscope` command. In the wheel, this folder is also an install of the engine, with Node.js beside it."""

import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path


def main() -> int:
    if find_spec("torch"):
        os.environ.setdefault("BATCHSCOPE_PYTHON", sys.executable)
    folder = Path(__file__).parent
    command = [str(folder / "node"), str(folder / "dist/engine/cli/main.js"), *sys.argv[1:]]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows has no exec. The console gives Ctrl+C to the child too, which decides how to end.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)
