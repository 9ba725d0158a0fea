"""Usage: client.py SOCKET LAUNCHER ARGUMENT... Has server.py run `python ARGUMENT...`, and ends as that does."""

import marshal
import os
import socket
import sys

address, launcher, *arguments = sys.argv[1:]
while arguments[0] in ("-B", "-u"):  # The server has both.
    del arguments[0]
if arguments[0].startswith("-") and arguments[0] not in ("-c", "-m"):
    os.execv(sys.executable, [sys.executable, *sys.argv[3:]])

files = [int(name) for name in os.listdir("/proc/self/fd") if os.path.lexists(f"/proc/self/fd/{name}")]
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(address)
    socket.send_fds(connection, [b"."], files)
    connection.sendall(marshal.dumps((files, os.getcwd(), dict(os.environ), launcher, arguments)))
    status = int(connection.recv(16))
if status < 0:
    os.kill(os.getpid(), -status)
sys.exit(abs(status))
