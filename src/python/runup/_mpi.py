"""The MPI that librunup is linked with, and mpi4py's view of it. mpi4py is optional."""

import ctypes
import importlib
import sys
from typing import Any

from ._library import library
from ._types import Error


def is_linked() -> bool:
    return hasattr(library(), "runup_init_comm") and hasattr(library(), "MPI_Initialized")


def ask(function: str) -> bool:
    answer = ctypes.c_int()
    if is_linked():
        library()[function](ctypes.byref(answer))
    return bool(answer)


def has_started() -> bool:
    return ask("MPI_Initialized")


def has_ended() -> bool:
    return ask("MPI_Finalized")


def refuse_other_mpi() -> None:
    """Two MPI libraries cannot both join the job: one would fail, or make each rank a world."""
    module = sys.modules.get("mpi4py.MPI")
    if module is None or not is_linked():
        return
    own = library().PMPI_Initialized
    other = getattr(ctypes.CDLL(module.__file__), "PMPI_Initialized", own)
    if ctypes.cast(own, ctypes.c_void_p).value != ctypes.cast(other, ctypes.c_void_p).value:
        raise Error(
            "mpi",
            f"mpi4py uses {module.get_vendor()[0]}, which is not the MPI library that runup was "
            "built with. Build both with one MPI, or use `runup exec`, which needs none. conda "
            "uses the site's MPI with its `external_*` build of openmpi or mpich.",
        )


def raise_errors_in_mpi4py() -> None:
    """mpi4py does this itself only if MPI runs by the end of its import."""
    module = sys.modules.get("mpi4py.MPI")
    if module and module.Is_initialized() and sys.modules["mpi4py"].rc.errors == "exception":
        module.COMM_WORLD.Set_errhandler(module.ERRORS_RETURN)
        module.COMM_SELF.Set_errhandler(module.ERRORS_RETURN)


def mpi4py() -> Any:
    if not is_linked():
        raise Error("mpi", "This runup has no communicators: it has no shared MPI library.")
    module = importlib.import_module("mpi4py.MPI")
    refuse_other_mpi()
    return module


def handle_in(comm: object) -> Any:
    """The MPI_Comm inside an mpi4py communicator, as a ctypes number that can also be set."""
    module = mpi4py()
    if not isinstance(comm, module.Comm):
        raise TypeError(f"comm: an mpi4py communicator is needed, not {comm!r}")
    is_int = module._sizeof(comm) == ctypes.sizeof(ctypes.c_uint)
    return (ctypes.c_uint if is_int else ctypes.c_void_p).from_address(module._addressof(comm))
