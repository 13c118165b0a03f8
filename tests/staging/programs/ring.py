"""The same with mpi4py, which finds device memory as it does in a CuPy array."""

import ctypes
import sys

from mpi4py import MPI

runtime = ctypes.CDLL(None)
ANY_DIRECTION = 4


def call(name, *arguments):
    assert getattr(runtime, sys.argv[1] + name)(*arguments) == 0


class DeviceInt:
    size = ctypes.c_size_t(4)

    def __init__(self, value):
        self.memory = ctypes.c_void_p()
        call("Malloc", ctypes.byref(self.memory), self.size)
        call("Memcpy", self.memory, ctypes.byref(ctypes.c_int(value)), self.size, ANY_DIRECTION)
        self.__cuda_array_interface__ = {
            "shape": (1,),
            "typestr": "<i4",
            "data": (self.memory.value, False),
            "version": 3,
        }

    def read(self):
        value = ctypes.c_int()
        call("Memcpy", ctypes.byref(value), self.memory, self.size, ANY_DIRECTION)
        return value.value


world = MPI.COMM_WORLD
own, got = DeviceInt(world.rank), DeviceInt(-1)
MPI.Request.Waitall([world.Irecv(got, 1 - world.rank), world.Isend(own, 1 - world.rank)])
world.Allreduce(MPI.IN_PLACE, own)
assert own.read() == 1
sys.stdout.write(f"rank {world.rank} got {got.read()}\n")
