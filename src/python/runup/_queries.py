"""What can be asked at any time, from any thread, and without a job."""

import ctypes
import os
from collections.abc import Sequence
from itertools import count, takewhile
from typing import Optional, Union, cast, get_args

from ._answers import c_type, copy
from ._library import answers_lock, library, require
from ._options import c_integer, c_string, number_of
from ._types import Capability, Error, Info, Memory, Operation, Plan, Route, Setting, Verdict


def has(capability: Capability) -> bool:
    """The answer is the same on every rank, and False before init."""
    with answers_lock:
        return bool(library().runup_has(number_of("The capability", capability, Capability)))


def query() -> Info:
    """A copy of all that runup has learned."""
    with answers_lock:
        return copy(Info, library().runup_query())


def verdict_of(memory: Memory, operation: Operation, route: Route) -> Verdict:
    """The result of one kind of transfer."""
    with answers_lock:
        verdict = library().runup_verdict_of(
            number_of("memory", memory, Memory),
            number_of("operation", operation, Operation),
            number_of("route", route, Route),
        )
    return cast(Verdict, get_args(Verdict)[verdict])


def settings() -> tuple[Setting, ...]:
    """The table of RUNUP_* variables."""
    rows = takewhile(bool, map(library().runup_setting_at, count()))
    return tuple(copy(Setting, row) for row in rows)


def plan(
    topology: Union[str, "os.PathLike[str]"],
    *,
    ranks: Optional[int] = None,
    cpus: Optional[Sequence[str]] = None,
) -> Plan:
    """What init would choose on the node in an hwloc XML file.

    Give either the number of ranks, or each rank's CPUs as a list such as "0-7,64-71".
    """
    if isinstance(cpus, str) or (ranks is None) == (cpus is None):
        raise Error("argument", "plan needs either ranks, or cpus with a string for each rank.")
    lists = [c_string("cpus", each) for each in cpus or ()]
    made = c_type(Plan)()
    require(
        library().runup_plan_create(
            c_string("topology", os.fspath(topology)),
            len(lists) if ranks is None else c_integer("ranks", ranks),
            (ctypes.c_char_p * len(lists))(*lists) if lists else None,
            ctypes.byref(made),
        )
    )
    try:
        return copy(Plan, made)
    finally:
        library().runup_plan_destroy(made)
