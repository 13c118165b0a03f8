"""Loads librunup, and declares its functions."""

import ctypes
import os
import threading
from ctypes import POINTER, c_char_p, c_int, c_uint, c_void_p
from functools import cache
from pathlib import Path
from typing import Any, get_args

from ._answers import c_type, text
from ._build import LIBRARY
from ._options import CheckOptionsStruct, LogFunction, OptionsStruct
from ._types import Error, Info, Network, Plan, Rank, Setting, Speed, Status

# Each has its result, and then its arguments. An MPI_Comm is an int or a pointer, and 64-bit
# machines pass both in the same register.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "runup_init": (c_uint, c_void_p, c_void_p, POINTER(OptionsStruct)),
    "runup_finalize": (c_uint,),
    "runup_last_error": (c_char_p,),
    "runup_bind_thread": (c_uint,),
    "runup_has": (c_int, c_uint),
    "runup_query": (c_type(Info),),
    "runup_verdict_of": (c_uint, c_uint, c_uint, c_uint),
    "runup_setting_at": (c_type(Setting), c_int),
    "runup_gather_ranks": (c_uint, POINTER(c_type(tuple[Rank, ...]))),
    "runup_report": (c_uint, c_uint, LogFunction, c_void_p),
    "runup_survey_network": (c_uint, POINTER(c_type(Network))),
    "runup_plan_create": (c_uint, c_char_p, c_int, POINTER(c_char_p), POINTER(c_type(Plan))),
    "runup_plan_destroy": (None, c_type(Plan)),
    "runup_check": (c_uint, POINTER(CheckOptionsStruct)),
    "runup_measure": (c_uint, c_uint, c_type(Speed)),
    "runup_tool_abort": (None, c_int),
    "runup_tool_end_together": (None,),
    "runup_tool_limit_exit": (None, c_int, c_void_p),
}
MPI_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "runup_init_comm": (c_uint, c_void_p, c_void_p, c_void_p, POINTER(OptionsStruct)),
    "runup_node_comm": (c_void_p,),
    "runup_device_comm_create": (c_uint, c_void_p),
    "runup_level_comm_create": (c_uint, c_int, c_void_p),
}

# The last finalize frees the answers, so it must wait for any thread that is reading them.
answers_lock = threading.RLock()
os.register_at_fork(
    before=answers_lock.acquire,
    after_in_parent=answers_lock.release,
    after_in_child=answers_lock.release,
)


def locate() -> str:
    """The library is in the prefix that holds this package, however deep; so both can be moved."""
    for folder in Path(os.path.abspath(__file__)).parents:
        if (folder / LIBRARY).exists():
            return str(folder / LIBRARY)
    return Path(LIBRARY).name


@cache
def library() -> ctypes.CDLL:
    """Loading waits for the first call, so the order of a program's imports changes nothing."""
    try:
        loaded = ctypes.CDLL(locate())
    except OSError as error:
        raise Error("state", f"librunup cannot be loaded: {error}") from None
    functions = {**FUNCTIONS, **(MPI_FUNCTIONS if hasattr(loaded, "runup_init_comm") else {})}
    for name, (result, *arguments) in functions.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def require(status: int) -> None:
    if status != 0:
        raise Error(get_args(Status)[status], text(library().runup_last_error()))
