"""init, and the job that it gives."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _ending, _mpi
from ._answers import c_type, copy, struct_of
from ._library import answers_lock, library, require
from ._options import CheckOptionsStruct, OptionsStruct, c_integer, c_log, fill, number_of
from ._queries import has, query
from ._types import (
    Capability,
    CheckOptions,
    Device,
    Error,
    Info,
    Log,
    Network,
    Options,
    Rank,
    ReportLevel,
    Route,
    Speed,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The library keeps the callbacks in these until its last finalize, which may follow any Job's end.
_options_in_use: list[object] = []


def init(*, comm: Any = None, **options: Unpack[Options]) -> Job:
    """Collective. Starts the GPU, binds the rank's device, and starts or adopts MPI.

    `comm` is an mpi4py communicator, for a part of the world. A RUNUP_* variable beats its option.
    """
    if options.get("thread_level") is None:
        options["thread_level"] = "multiple"  # mpi4py asks for this, so its programs count on it
    struct = fill(OptionsStruct, options)
    _mpi.refuse_other_mpi()
    handle = None if comm is None else _mpi.handle_in(comm).value
    _ending.finalize_abandoned()
    mpi_had_started = _mpi.has_started()
    _options_in_use.append(struct)
    library().runup_tool_end_together()
    if comm is None:
        status = library().runup_init(None, None, struct)
    else:
        status = library().runup_init_comm(handle, None, None, struct)
    _ending.note_init()
    job = Job(query(), started_mpi=_mpi.has_started() and not mpi_had_started)
    try:
        require(status)
    except Error as error:
        error.findings = job.info.findings
        job.close()
        raise
    return job


class Job:
    """This rank's part in a started job. `info` is a copy, so it outlasts the job."""

    def __init__(self, info: Info, started_mpi: bool) -> None:
        self.info = info
        self._started_mpi = started_mpi
        self._closed = False
        if started_mpi:
            _mpi.raise_errors_in_mpi4py()

    def __repr__(self) -> str:
        device = self.device.pci if self.device else "none"
        return f"<runup.Job: rank {self.rank} of {self.size}, device {device}>"

    def __enter__(self) -> Job:
        self._open_library()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        # The exception may be this rank's alone, and finalize would then wait for ever.
        if error is not None and self.size > 1:
            if not self._closed and not self._started_mpi:
                _ending.process.abandoned += 1
            self._closed = True
            _ending.note_exit(error)
        self.close()

    def close(self) -> None:
        """Collective. If this job started MPI, that and runup run on until Python exits."""
        was_closed, self._closed = self._closed, True
        if not was_closed and not self._started_mpi:
            require(_ending.finalize())

    def _open_library(self) -> ctypes.CDLL:
        if self._closed:
            raise Error("state", "The job is closed.")
        return library()

    @property
    def rank(self) -> int:
        return self.info.self.rank

    @property
    def size(self) -> int:
        return self.info.size

    @property
    def local_rank(self) -> int:
        return self.info.self.local_rank

    @property
    def local_size(self) -> int:
        return self.info.self.local_size

    @property
    def device(self) -> Device | None:
        return self.info.self.device

    @property
    def devices(self) -> tuple[Device, ...]:
        """All the rank's devices; the first is `device`."""
        return self.info.self.devices

    def has(self, capability: Capability) -> bool:
        """The answer is the same on every rank."""
        self._open_library()
        return has(capability)

    def bind_thread(self) -> None:
        """Makes the rank's device current in the calling thread, which starts on device 0."""
        with answers_lock:
            require(self._open_library().runup_bind_thread())

    def check(self, **options: Unpack[CheckOptions]) -> None:
        """Collective. Checks device buffers again, and renews `info`."""
        status = self._open_library().runup_check(fill(CheckOptionsStruct, options))
        self.info = query()
        require(status)

    def measure(self, route: Route) -> Speed:
        """Collective. Times direct and host-staged exchanges between devices."""
        speed = ctypes.pointer(struct_of(Speed)(size=ctypes.sizeof(struct_of(Speed))))
        require(self._open_library().runup_measure(number_of("route", route, Route), speed))
        return copy(Speed, speed)

    def report(self, level: ReportLevel = "summary", log: Log | None = None) -> None:
        """Collective. Rank 0 gives each line of the report to `log`, or writes it on stderr."""
        number = number_of("level", level, ReportLevel)
        require(self._open_library().runup_report(number, c_log(log), None))

    def gather_ranks(self) -> tuple[Rank, ...]:
        """Collective. Rank 0 gets every rank's record, and the others get none."""
        ranks = c_type(tuple[Rank, ...])()
        require(self._open_library().runup_gather_ranks(ctypes.byref(ranks)))
        return copy(tuple[Rank, ...], ranks)

    def survey_network(self) -> Network:
        """Collective. Where the job sits in the network."""
        network = c_type(Network)()
        require(self._open_library().runup_survey_network(ctypes.byref(network)))
        return copy(Network, network)

    def node_comm(self) -> Any:
        """Collective. A new mpi4py communicator for the ranks of this host."""
        comm = _mpi.mpi4py().Intracomm()
        _mpi.handle_in(comm).value = self._open_library().runup_node_comm()
        return comm.Dup()  # the original ends with the job, and Python could still reach it

    def device_comm(self) -> Any:
        """Collective. The same for the ranks that use this device; COMM_NULL without one."""
        return self._new_comm(lambda place: self._open_library().runup_device_comm_create(place))

    def level_comm(self, level: int) -> Any:
        """Collective. The same for this rank's part of one level of survey_network()."""
        index = c_integer("level", level)
        return self._new_comm(
            lambda place: self._open_library().runup_level_comm_create(index, place)
        )

    def _new_comm(self, create: Callable[[object], int]) -> Any:
        comm = _mpi.mpi4py().Intracomm()
        require(create(ctypes.byref(_mpi.handle_in(comm))))
        return comm
