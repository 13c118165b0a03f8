"""Turns keyword arguments into the structs that the library reads."""

import ctypes
import operator
import traceback
from collections.abc import Mapping
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p
from typing import Any, Literal, Optional, get_args, get_origin

from . import _types
from ._answers import text
from ._types import Allocator, CheckOp, Error, Log, Severity

LogFunction = CFUNCTYPE(None, c_uint, c_char_p, c_void_p)
AllocateFunction = CFUNCTYPE(c_void_p, c_size_t, c_void_p)
ReleaseFunction = CFUNCTYPE(None, c_void_p, c_void_p)


class AllocatorStruct(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("name", c_char_p),
        ("allocate", AllocateFunction),
        ("release", ReleaseFunction),
        ("context", c_void_p),
    ]


class CheckOptionsStruct(ctypes.Structure):
    keywords = _types.CheckOptions.__annotations__
    _fields_ = [
        ("size", c_size_t),
        ("check_ops", c_uint),
        ("deep", c_int),
        ("allocator", POINTER(AllocatorStruct)),
    ]


class OptionsStruct(ctypes.Structure):
    keywords = _types.Options.__annotations__
    _fields_ = [
        ("size", c_size_t),
        ("gpu", c_uint),
        ("sharing", c_uint),
        ("device_map", c_char_p),
        ("local_rank_var", c_char_p),
        ("order", c_uint),
        ("cpu_bind", c_uint),
        ("thread_level", c_uint),
        ("device_mpi", c_uint),
        ("check_ops", c_uint),
        ("timeout", c_double),
        ("decoy", c_uint),
        ("report", c_uint),
        ("trace", c_uint),
        ("required_thread_level", c_uint),
        ("kokkos", c_uint),
        ("needs_host_access", c_int),
        ("waive_self", c_int),
        ("falls_back", c_int),
        ("remedy", c_char_p),
        ("allocator", POINTER(AllocatorStruct)),
        ("log", LogFunction),
        ("log_context", c_void_p),
        ("check_pool", c_uint),
        ("reserved", c_int),
        ("meeting", c_uint),
        ("exits_if_slow", c_int),
        ("architectures", c_char_p),
        ("devices_per_rank", c_int),
        ("memory_bind", c_uint),
        ("nic_bind", c_uint),
        ("reserved_2", c_int),
        ("own_kokkos", c_void_p),
    ]


def number_of(name: str, word: object, enumeration: Any) -> int:
    """Words are read as the RUNUP_* variables are, and _ may stand for -."""
    words = get_args(enumeration)
    if isinstance(word, bool) and set(words) == {"on", "off"}:
        word = "on" if word else "off"
    clean = str(word).strip().lower().replace("_", "-")
    if clean not in words:
        raise Error("argument", f"{name} is {word!r}; it must be one of: {', '.join(words)}.")
    return words.index(clean)


def c_integer(name: str, value: int) -> int:
    """ctypes would silently drop the high bits."""
    if c_int(operator.index(value)).value != value:
        raise Error("argument", f"{name} is {value}, which is out of range.")
    return operator.index(value)


def c_string(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"a string is needed, not {value!r}")
    if "\0" in value:
        raise Error("argument", f"{name} has a null character.")
    return value.encode(errors="surrogateescape")


def c_log(log: Optional[Log]) -> Any:
    if log is None:
        return LogFunction()
    if not callable(log):
        raise TypeError(f"a function is needed, not {log!r}")
    return LogFunction(lambda severity, line, _: log(get_args(Severity)[severity], text(line)))


def c_allocator(allocator: object) -> Any:
    if not isinstance(allocator, Allocator):
        raise TypeError(f"a runup.Allocator is needed, not {allocator!r}")

    def allocate(size: int, _: object) -> int:
        try:
            return operator.index(allocator.allocate(size))
        except BaseException:  # C cannot pass it on, and would get an undefined address
            traceback.print_exc()
            return 0

    return ctypes.pointer(
        AllocatorStruct(
            size=ctypes.sizeof(AllocatorStruct),
            name=c_string("The allocator's name", allocator.name),
            allocate=AllocateFunction(allocate),
            release=ReleaseFunction(lambda address, _: allocator.release(address)),
        )
    )


def c_value(name: str, hint: Any, value: Any) -> object:
    if get_origin(hint) is Literal:
        return number_of(name, value, hint)
    if name == "check_ops":
        words = value.split(",") if isinstance(value, str) else value
        return sum({1 << number_of(name, word, CheckOp) for word in words})
    if name == "device_map" and not isinstance(value, str):
        return ",".join(str(operator.index(ordinal)) for ordinal in value).encode()
    if name == "log":
        return c_log(value)
    if name == "allocator":
        return c_allocator(value)
    if hint in (bool, int):
        return c_integer(name, value)
    return value if hint is float else c_string(name, value)


def fill(struct_type: Any, keywords: Mapping[str, object]) -> Any:
    """The struct keeps its strings and callbacks alive. None leaves a field at its default."""
    struct = struct_type(size=ctypes.sizeof(struct_type))
    for name, value in keywords.items():
        if name not in struct.keywords:
            raise TypeError(f"There is no option {name!r}; there are: {', '.join(struct.keywords)}")
        try:
            if value is not None:
                setattr(struct, name, c_value(name, struct.keywords[name], value))
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
    return struct
