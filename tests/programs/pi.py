"""Integrates pi over the ranks, with mpi4py."""

from mpi4py import MPI

STEPS = 10000
world = MPI.COMM_WORLD
part = sum(4 / (1 + ((i + 0.5) / STEPS) ** 2) for i in range(world.rank, STEPS, world.size))
pi = world.allreduce(part) / STEPS
if world.rank == 0:
    print("result", repr(pi), world.size, MPI.Query_thread())
