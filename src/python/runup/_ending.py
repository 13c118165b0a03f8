"""Ending the job as Python exits. docs/python.md gives the rules."""

import atexit
import contextlib
import ctypes
import os
import sys
import time
from dataclasses import dataclass
from typing import NoReturn, Optional

from . import _mpi
from ._library import answers_lock, library


@dataclass
class Process:
    inits: int = 0  # that no finalize has matched yet
    abandoned: int = 0  # those of them whose block an exception has left
    pid: int = 0  # a forked child inherits the count, but is no rank
    exit_status: int = 0
    has_peers: bool = False


process = Process()


def note_init() -> None:
    if not process.inits:
        process.pid = os.getpid()
    process.inits += 1
    process.exit_status = 0
    info = library().runup_query().contents
    process.has_peers |= bool(info.started and info.size > 1)


def finalize() -> int:
    if os.getpid() != process.pid:
        return 0
    with answers_lock:
        process.inits -= 1
        return int(library().runup_finalize())


def finalize_abandoned() -> None:
    """The other ranks have closed those jobs, and will start anew in their next init."""
    while process.abandoned:
        process.abandoned -= 1
        finalize()


def note_exit(error: Optional[BaseException]) -> None:
    """An exit handler can see an uncaught exception, but not the status of sys.exit."""
    if isinstance(error, SystemExit) and error.code is not None:
        process.exit_status = error.code if isinstance(error.code, int) else 1


def others_may_wait() -> bool:
    is_rank = process.has_peers and os.getpid() == process.pid
    return is_rank and _mpi.is_linked() and not _mpi.has_ended()


def abort(status: int = 1) -> NoReturn:
    """Ends every rank of the job, with this exit status."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):  # missing, or closed
            stream.flush()
    if others_may_wait():
        time.sleep(1)  # a launcher drops the output that it has not yet passed on
        library().runup_tool_abort(status)
    os._exit(status)


def died_of_exception() -> bool:
    """The prompt and test runners record exceptions too, but those have not ended the program."""
    trace = getattr(sys, "last_traceback", None)
    return trace is not None and trace.tb_frame.f_back is None and not hasattr(sys, "ps1")


@atexit.register
def end() -> None:
    if died_of_exception() and others_may_wait():
        abort()
    if not process.inits or os.getpid() != process.pid:
        return
    # C's exit handlers come after Python's, its destructors and mpi4py's, which may all use MPI.
    libc = ctypes.CDLL(None)
    for _ in range(process.inits):
        libc["__cxa_atexit"](library().runup_finalize, None, None)
    if others_may_wait():
        libc.on_exit(library().runup_tool_limit_exit, None)
        if process.abandoned:  # mpi4py ends MPI, and does so before C learns the status
            library().runup_tool_limit_exit(process.exit_status, None)
