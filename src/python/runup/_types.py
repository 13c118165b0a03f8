"""What a program gives to runup and gets from it. runup.h says what each field means.

The words of an enumeration, and the fields of an answer, are in the order of runup.h: _answers.py
lays out the C structs from them. tests/python/mirror.py holds both to the header.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Callable, Literal, Optional, TypedDict, Union

Status = Literal[
    "ok",
    "argument",
    "setting",
    "state",
    "device",
    "placement",
    "mpi",
    "kokkos",
    "device-mpi",
    "memory",
]
Capability = Literal[
    "device",
    "mpi",
    "kokkos",
    "device-mpi",
    "device-collectives",
    "device-nonblocking-collectives",
    "device-one-sided",
    "thread-multiple",
    "peers-visible",
    "kokkos-device-mpi",
    "device-staging",
]
ThreadLevel = Literal["default", "single", "funneled", "serialized", "multiple"]
Order = Literal["default", "gpu-first", "mpi-first"]
ReportLevel = Literal["findings", "off", "summary", "ranks"]
Severity = Literal["trace", "info", "note", "warning", "error"]
Claim = Literal["none", "no", "yes"]
Verdict = Literal["untested", "works", "broken"]
Memory = Literal["plain", "program", "managed", "pool"]
Operation = Literal[
    "p2p", "allreduce", "bcast", "alltoall", "iallreduce", "ireduce", "ibcast", "put", "get"
]
Route = Literal["self", "on-node", "between-nodes", "group"]
CheckOp = Literal["p2p", "collectives", "nonblocking-collectives", "one-sided"]

Size = Annotated[int, "size_t"]
Log = Callable[[Severity, str], object]


@dataclass(frozen=True)
class Allocator:
    """Where the program's communication buffers come from. Both functions deal in addresses."""

    name: str
    allocate: Callable[[int], int]
    release: Callable[[int], object]


class CheckOptions(TypedDict, total=False):
    """The keywords of Job.check."""

    check_ops: Union[str, Iterable[CheckOp]]
    deep: bool
    allocator: Allocator


class Options(TypedDict, total=False):
    """The keywords of init. docs/settings.md explains each."""

    gpu: Literal["default", "require", "optional", "off"]
    sharing: Literal["warn", "allow", "refuse"]
    device_map: Union[str, Sequence[int]]
    local_rank_var: str
    order: Order
    cpu_bind: Literal["keep", "near-device"]
    thread_level: ThreadLevel
    device_mpi: Literal["auto", "require", "later", "assume", "off"]
    check_ops: Union[str, Iterable[CheckOp]]
    timeout: float
    decoy: Literal["on", "off"]
    report: ReportLevel
    trace: Literal["off", "on"]
    required_thread_level: ThreadLevel
    kokkos: Literal["start", "leave"]
    needs_host_access: bool
    waive_self: bool
    falls_back: bool
    remedy: str
    allocator: Allocator
    log: Log
    check_pool: Literal["off", "self", "all-routes"]
    meeting: Literal["on", "off"]
    exits_if_slow: bool
    architectures: str
    devices_per_rank: int
    memory_bind: Literal["keep", "near-device"]
    nic_bind: Literal["keep", "near-device"]


@dataclass(frozen=True)
class Device:
    index: int
    count: int
    name: str
    uuid: str
    pci: str
    architecture: str
    major: int
    minor: int
    memory_bytes: Size
    ranks: int
    numa: int
    xnack: str
    path: str
    offload_index: int


@dataclass(frozen=True)
class Domain:
    number: int
    cpus: str
    first_core: int
    core_count: int


@dataclass(frozen=True)
class Part:
    name: str
    pci: str
    numa: int


@dataclass(frozen=True)
class Hardware:
    domains: tuple[Domain, ...]
    gpus: tuple[Part, ...]
    cards: tuple[Part, ...]


@dataclass(frozen=True)
class Rank:
    rank: int
    local_rank: int
    local_size: int
    node: int
    host: str
    cpus: str
    local_rank_source: str
    binding: str
    bound_before_mpi: bool
    device: Optional[Device]
    planning: str
    numa: int
    cores: str
    network_card: str
    far: bool
    hardware: Optional[Hardware]
    devices: tuple[Device, ...]
    memory_domains: str
    card_variables: str


@dataclass(frozen=True)
class Result:
    memory: Memory
    operation: Operation
    route: Route
    verdict: Verdict
    bytes: Size
    cause: str
    memory_name: str
    operation_name: str
    route_name: str
    verdict_name: str


@dataclass(frozen=True)
class Finding:
    id: str
    severity: Severity
    severity_name: str
    step: str
    ranks: str
    rank_count: int
    host: str
    seen: str
    remedy: str
    hosts: str


@dataclass(frozen=True)
class Step:
    name: str
    seconds: float


@dataclass(frozen=True)
class Info:
    started: bool
    version: str
    backend: str
    compiler: str
    gpu_runtime: str
    kokkos_version: str
    mpi_library: str
    mpi_version: str
    thread_level: ThreadLevel
    thread_level_name: str
    order: Order
    order_name: str
    size: int
    node_count: int
    self: Rank
    claim: Claim
    device_mpi: Verdict
    claim_name: str
    device_mpi_name: str
    device_mpi_reason: str
    results: tuple[Result, ...]
    findings: tuple[Finding, ...]
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Setting:
    name: str
    values: str
    default_value: str
    help: str


@dataclass(frozen=True)
class Level:
    name: str
    count: int


@dataclass(frozen=True)
class Network:
    source: str
    levels: tuple[Level, ...]


@dataclass(frozen=True)
class Plan:
    ranks: tuple[Rank, ...]


@dataclass(frozen=True)
class Speed:
    size: Size
    direct_latency: float
    direct_bandwidth: float
    staged_latency: float
    staged_bandwidth: float


class Error(RuntimeError):
    """A call has failed. After a failed init, `findings` has what led to that."""

    def __init__(self, status: Status, message: str, findings: tuple[Finding, ...] = ()) -> None:
        super().__init__(status, message)  # both, so that it can be pickled and sent to a rank
        self.status = status
        self.findings = findings

    def __str__(self) -> str:
        return str(self.args[1])
