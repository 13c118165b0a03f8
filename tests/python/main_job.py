"""The manual's first program."""

import sys

import runup

with runup.init() as job:
    pci = job.device.pci if job.device else "the host"
    sys.stdout.write(f"rank {job.rank} of {job.size} on {pci}: {job.has('device-mpi')}\n")
    sys.stdout.write(f"from {runup.__file__}\n")
