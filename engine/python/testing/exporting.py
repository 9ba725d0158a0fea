"""Exports through the engine of the process that runs pytest, which is already loaded. See pytest.ts."""

import json
import os
import socket


class ExportError(Exception):
    pass


def export_config(config, target, out):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["BATCHSCOPE_TEST_EXPORTS"])
        connection.sendall(json.dumps([os.path.abspath(config), target, os.path.abspath(out)]).encode() + b"\n")
        with connection.makefile(encoding="utf-8") as reply:
            if error := reply.read():
                raise ExportError(error)
