"""Start the GPU and MPI with one call, and ask what works.

    with runup.init() as job:
        print(job.rank, job.device.pci, job.has("device-mpi"))

docs/python.md is the manual.
"""

from ._build import VERSION as __version__
from ._ending import abort
from ._job import Job, init
from ._queries import has, plan, query, settings, verdict_of
from ._types import (
    Allocator,
    Capability,
    CheckOptions,
    Device,
    Domain,
    Error,
    Finding,
    Hardware,
    Info,
    Level,
    Network,
    Options,
    Part,
    Plan,
    Rank,
    Result,
    Setting,
    Speed,
    Step,
)

__all__ = [
    "Allocator",
    "Capability",
    "CheckOptions",
    "Device",
    "Domain",
    "Error",
    "Finding",
    "Hardware",
    "Info",
    "Job",
    "Level",
    "Network",
    "Options",
    "Part",
    "Plan",
    "Rank",
    "Result",
    "Setting",
    "Speed",
    "Step",
    "__version__",
    "abort",
    "has",
    "init",
    "plan",
    "query",
    "settings",
    "verdict_of",
]
