"""Usage: server.py SOCKET MODULE... Imports the modules once, and runs the command of each client.py in a fork."""

import atexit
import contextlib
import fcntl
import gc
import importlib
import marshal
import multiprocessing
import os
import runpy
import select
import signal
import site
import socket
import sys
import tempfile
import threading

MOST_FILES = 250


def serve(address, *modules):
    """Returns only in a fork, with its client's connection. The server ends when its stdin does."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(address)
    listener.listen()
    print("listening")
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        for module in modules:
            importlib.import_module(module)
        gc.freeze()
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            return connection
        connection.close()
        reap()
    reap()
    os._exit(0)


def reap():
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def keep(child, connection):
    """Tells the client how the child ended. If the client is killed first, so is the child."""

    def end_with_client():
        connection.recv(1)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)

    os.setpgid(child, child)
    threading.Thread(target=end_with_client).start()
    with contextlib.suppress(BrokenPipeError):
        connection.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def take_files(received, numbers):
    aside = [fcntl.fcntl(file, fcntl.F_DUPFD, max(numbers) + 1) for file in received]
    for file in received:
        os.close(file)
    for file, number in zip(aside, numbers, strict=True):
        os.dup2(file, number)
        os.close(file)


def start_anew(folder, variables):
    """Sets again what Python and the modules take from their surroundings as they start."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    multiprocessing.process.ORIGINAL_DIR, tempfile.tempdir = folder, None
    sys.modules["numpy"].random.seed()
    sys.modules["torch"].default_generator.seed()
    sys.path[:1] = [os.path.abspath(entry) for entry in variables.get("PYTHONPATH", "").split(os.pathsep) if entry]
    site.execsitecustomize()


def run(first, *rest):
    main = vars(sys.modules["__main__"])
    if first == "-c":
        sys.argv, sys.path = [first, *rest[1:]], ["", *sys.path]
        exec(rest[0], main)
    elif first == "-m":
        sys.argv, sys.path = [first, *rest[1:]], [os.getcwd(), *sys.path]
        runpy._run_module_as_main(rest[0])
    else:
        sys.argv, sys.path = [first, *rest], [os.path.dirname(os.path.realpath(first)), *sys.path]
        main["__file__"] = os.path.abspath(first)
        with open(first, "rb") as script:
            code = compile(script.read(), main["__file__"], "exec")
        exec(code, main)


def status_of(arguments):
    try:
        run(*arguments)
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


@atexit.register
def leave():
    """Runs after every other handler. It closes the program's files, and saves half a second of taking torch apart."""
    vars(sys.modules["__main__"]).clear()
    os._exit(status)


status = 1
connection = serve(*sys.argv[1:])
_, files, _, _ = socket.recv_fds(connection, 1, MOST_FILES)
with connection.makefile("rb") as stream:
    numbers, folder, variables, sys.executable, arguments = marshal.load(stream)
if child := os.fork():
    for file in files:
        os.close(file)
    keep(child, connection)
os.setpgid(0, 0)
connection.close()
take_files(files, numbers)
start_anew(folder, variables)
status = status_of(arguments)
