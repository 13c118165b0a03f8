"""Copies the library's structs into the frozen objects of _types.py."""

import ctypes
import dataclasses
from functools import cache
from itertools import takewhile
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from ._types import Size

Answer = TypeVar("Answer")

SCALARS: dict[object, Any] = {
    bool: ctypes.c_int,
    int: ctypes.c_int,
    float: ctypes.c_double,
    str: ctypes.c_char_p,
    Size: ctypes.c_size_t,
}


def c_type(hint: Any) -> Any:
    """An object, optional or not, is a pointer in C. A tuple is a list of those that NULL ends."""
    if get_origin(hint) is Literal:
        return ctypes.c_uint
    if get_origin(hint) is Union:
        return c_type(get_args(hint)[0])
    if get_origin(hint) is tuple:
        return ctypes.POINTER(c_type(get_args(hint)[0]))
    return SCALARS.get(hint) or ctypes.POINTER(struct_of(hint))


@cache
def struct_of(answer: Any) -> Any:
    fields = [(field.name, c_type(field.type)) for field in dataclasses.fields(answer)]
    return type(answer.__name__, (ctypes.Structure,), {"_fields_": fields})


def text(raw: Any) -> str:
    return cast(bytes, raw or b"").decode(errors="replace")


def copy(hint: type[Answer], value: Any) -> Answer:
    """`value` has the type c_type(hint)."""
    return cast(Answer, _copy(hint, value, {}))


def _copy(hint: Any, value: Any, done: dict[tuple[object, int], object]) -> object:
    if get_origin(hint) is Literal:
        return get_args(hint)[value]
    if get_origin(hint) is Union:
        return _copy(get_args(hint)[0], value, done) if value else None
    if get_origin(hint) is tuple:
        return tuple(_copy(get_args(hint)[0], item, done) for item in takewhile(bool, value))
    if hint in SCALARS:
        return text(value) if hint is str else hint(value)
    # Thousands of ranks may point to one node's hardware, which is copied once.
    struct = value.contents
    key = (hint, ctypes.addressof(struct))
    if key not in done:
        fields = dataclasses.fields(hint)
        done[key] = hint(*(_copy(each.type, getattr(struct, each.name), done) for each in fields))
    return done[key]
