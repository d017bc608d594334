"""A stand-in for `python` that starts in milliseconds, because it is a fork of a process with the libraries loaded.

Most of a workflow test's time would otherwise go on importing Snakemake, pandas and torch again for each job. The
server never imports gridmedal, so each fork loads the project's own copy, as a new process would. A run that is killed
or limited, a download and a notebook's kernel use the real Python.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import contextmanager
from pathlib import Path

LIBRARIES = """snakemake.cli snakemake.workflow snakemake.dag snakemake.executors.local snakemake.scheduling.greedy
    snakemake_executor_plugin_slurm pydantic.main yaml msgspec psutil tqdm jinja2 PIL.Image pandas pyarrow.parquet
    pyarrow.dataset scipy.stats scipy.ndimage sklearn.ensemble skops.io matplotlib.figure torch torch._dynamo
    safetensors.numpy nbformat nbconvert.nbconvertapp nbconvert.preprocessors filelock snakemake.report
    snakemake.storage snakemake.profiles smart_open requests"""
CLIENT = """#!{python} -IS
import _socket, marshal, os, sys
arguments = [argument for argument in sys.argv[1:] if argument not in ("-P", "-I")]
if not (arguments[0].endswith("launch.py") or arguments[1:2] in (["snakemake"], ["gridmedal.cli"], ["nbconvert"])):
    os.execv({python!r}, [{python!r}, *sys.argv[1:]])
connection = _socket.socket(_socket.AF_UNIX)
connection.connect({address!r})
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
connection.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ), os.getppid())))
connection.shutdown(_socket.SHUT_WR)
os._exit((connection.recv(1) or [1])[0])
"""
REAL = sys.executable


@contextmanager
def serving():
    """Yield the path of the stand-in. A command that comes before the libraries are loaded just waits."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        client, address = Path(folder, "python"), os.path.join(folder, "socket")
        client.write_text(CLIENT.format(python=REAL, address=address))
        client.chmod(0o755)
        listener.bind(address)
        listener.listen(64)
        command = [REAL, "-P", __file__, json.dumps([listener.fileno(), str(client)])]
        with subprocess.Popen(command, pass_fds=[listener.fileno()], stdin=subprocess.DEVNULL) as server:
            try:
                yield str(client)
            finally:
                server.kill()


def _become(connection, client):
    import marshal

    for number, stream in enumerate(socket.recv_fds(connection, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    arguments, folder, environment, parent = marshal.loads(connection.makefile("rb").read())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    own, real_parent = os.getpid(), os.getppid
    os.getppid, sys.executable = lambda: parent if os.getpid() == own else real_parent(), client
    os.execv = lambda _, command: sys.exit(subprocess.call(command))  # The client must still get its exit status.
    importlib.invalidate_caches()
    if added := os.environ.get("PYTHONPATH"):
        sys.path.insert(0, added)
        if Path(added, "sitecustomize.py").exists():
            runpy.run_path(os.path.join(added, "sitecustomize.py"))
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")


def _run(connection, client):
    status = 1
    try:
        _become(connection, client)
        status = 0
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            status = stop.code or 0
        else:
            print(stop.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os.closerange(0, 3)
        connection.send(bytes([status]))
        os._exit(0)


def _load_libraries():
    for library in LIBRARIES.split():
        importlib.import_module(library)
    # These load their plugins or their parts on the first use.
    sys.modules["snakemake.cli"].get_argument_parser()
    sys.modules["PIL.Image"].init()
    sys.modules["pydantic"].validate_call(lambda out: out)(0)
    gc.freeze()


if __name__ == "__main__":
    import signal

    descriptor, client = json.loads(sys.argv[1])
    _load_libraries()
    listener = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        connection = listener.accept()[0]
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            _run(connection, client)
        connection.close()
