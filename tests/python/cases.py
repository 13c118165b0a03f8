"""cases.py CASE [ARGUMENT]: runs the function of that name on each rank."""

import atexit
import contextlib
import ctypes
import dataclasses
import itertools
import os
import pickle
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

import runup

expect = unittest.TestCase()


def say(line):
    os.write(1, f"{line}\n".encode())


def gpu_call(name, *arguments):
    """Calls the simulated runtime."""
    prefix = runup.query().backend.replace("level-zero", "sim")
    assert getattr(ctypes.CDLL(None), prefix + name)(*arguments) == 0


def current_device():
    index = ctypes.c_int(-1)
    gpu_call("GetDevice", ctypes.byref(index))
    return index.value


def mpi4py():
    from mpi4py import MPI

    return MPI


def before_init():
    info = runup.query()
    assert (info.started, info.self.rank, info.self.device, info.findings) == (False, -1, None, ())
    assert info.version == runup.__version__
    assert runup.has(" Device_MPI ") is False
    assert runup.verdict_of("plain", "p2p", "self") == "untested"
    variables = {setting.name.removeprefix("RUNUP_").lower() for setting in runup.settings()}
    variables -= {"hook", "watch", "claim"}  # these are for programs that do not call runup
    assert "gpu" in variables and variables <= set(runup.Options.__annotations__)
    with expect.assertRaises(dataclasses.FrozenInstanceError):
        info.size = 3


def bad_keywords():
    for keywords, kind, words in [
        ({"cpubind": "keep"}, TypeError, "'cpubind'.*cpu_bind"),
        ({"reserved": 1}, TypeError, "'reserved'.*cpu_bind"),
        ({"cpu_bind": "near"}, runup.Error, "cpu_bind.*'near'.*keep, near-device"),
        ({"check_ops": ["p2p", "all"]}, runup.Error, "check_ops.*'all'"),
        ({"devices_per_rank": 2**32 + 1}, runup.Error, "devices_per_rank.*4294967297"),
        ({"devices_per_rank": 1.5}, TypeError, "devices_per_rank"),
        ({"falls_back": "no"}, TypeError, "falls_back"),
        ({"timeout": "soon"}, TypeError, "timeout"),
        ({"device_map": "0\0,1"}, runup.Error, "device_map.*null"),
        ({"remedy": 7}, TypeError, "remedy"),
        ({"log": "job.log"}, TypeError, "log"),
    ]:
        with expect.assertRaisesRegex(kind, words):
            runup.init(**keywords)
    assert runup.query().steps == ()


def failed_init():
    with expect.assertRaisesRegex(runup.Error, "RUNUP_TIMEOUT") as caught:
        runup.init(timeout=-1, report="off")
    error = pickle.loads(pickle.dumps(caught.exception))
    assert (error.status, str(error)) == ("setting", str(caught.exception))
    assert [(each.id, each.severity) for each in error.findings] == [("bad-setting", "error")]


def plan(topology):
    ranks = runup.plan(topology, cpus=["1", "0"]).ranks
    assert [(rank.cpus, rank.device.numa) for rank in ranks] == [("1", 1), ("0", 0)]
    assert ranks[0].hardware is ranks[1].hardware and len(ranks[0].hardware.gpus) == 4
    assert len({rank.device.pci for rank in runup.plan(topology, ranks=4).ranks}) == 4
    with expect.assertRaisesRegex(runup.Error, "no-such.xml"):
        runup.plan("no-such.xml", ranks=1)
    with expect.assertRaisesRegex(runup.Error, "ranks.*cpus"):
        runup.plan(topology, cpus="0-7")


def options_and_threads():
    lines = []
    options = {"device_map": [3, 2], "report": " Summary", "decoy": True, "remedy": None}
    with runup.init(log=lambda *line: lines.append(line), **options) as job:
        assert job.device.index == current_device() == 3 - job.rank
        assert (job.info.self.binding, job.devices) == ("map", (job.device,))
        assert (job.local_rank, job.local_size) == (job.rank, job.size)
        assert job.device.memory_bytes == 16384 << 20
        assert ("info" in dict(lines)) == (job.rank == 0)
        with (
            ThreadPoolExecutor() as plain,
            ThreadPoolExecutor(initializer=job.bind_thread) as bound,
        ):
            assert plain.submit(current_device).result() == 0
            assert bound.submit(current_device).result() == job.device.index
    assert job.device.index == 3 - job.rank
    with expect.assertRaisesRegex(runup.Error, "closed"):
        job.bind_thread()


def several_devices():
    with runup.init(devices_per_rank=2, device_mpi="off") as job:
        assert job.devices[0] == job.device and job.device.index == current_device()
        say(f"rank {job.rank} has {sorted(device.index for device in job.devices)}")


def collectives():
    live = set()

    def allocate(size):
        address = ctypes.c_void_p()
        gpu_call("Malloc", ctypes.byref(address), ctypes.c_size_t(size))
        live.add(address.value)
        return address.value

    def release(address):
        live.remove(address)
        gpu_call("Free", ctypes.c_void_p(address))

    with runup.init(device_mpi="later") as job:
        assert (job.has("device-mpi"), job.info.device_mpi) == (False, "untested")
        job.check(check_ops=["collectives"], allocator=runup.Allocator("mine", allocate, release))
        assert job.has("device-mpi") and job.has("device-collectives") and not live
        assert not job.has("device-one-sided")
        assert (job.info.device_mpi, job.info.claim) == ("works", "yes")
        assert {"p2p", "bcast"} <= {result.operation for result in job.info.results}
        assert runup.verdict_of("program", "p2p", "on-node") == "works"
        assert job.measure("on-node").staged_bandwidth > 0
        assert [rank.rank for rank in job.gather_ranks()] == ([0, 1] if job.rank == 0 else [])
        assert job.survey_network() == runup.Network("unknown", ())
        job.report("ranks", lambda _, line: say(line))
        job.check(allocator=runup.Allocator("faulty", lambda size: 1 // 0, release))
        assert not job.has("device-mpi")


def use_mpi_to_the_end():
    world = mpi4py().COMM_WORLD
    assert world.Get_errhandler() == mpi4py().ERRORS_RETURN
    assert mpi4py().Query_thread() == mpi4py().THREAD_MULTIPLE
    say(f"rank {world.rank} has the sum {world.allreduce(1)} at exit")


def start_in_order(order):
    if order == "mpi4py-waits":
        os.environ["MPI4PY_RC_INITIALIZE"] = "no"
    if order.startswith("mpi4py"):
        mpi4py()
    return runup.init(device_mpi="off")


def with_mpi4py(order):
    atexit.register(use_mpi_to_the_end)
    with start_in_order(order) as job:
        assert job.info.self.bound_before_mpi == (order != "mpi4py-first")
        assert (mpi4py().COMM_WORLD.rank, job.device.index) == (job.rank, job.rank)
        node = job.node_comm()
        assert job.device_comm().size == 1
        with expect.assertRaisesRegex(runup.Error, r"runup_level_comm_create\D+0\D"):
            job.level_comm(0)
    assert node.allreduce(1) == 2
    assert runup.query().started == (order != "mpi4py-first")
    with runup.init(device_mpi="off") as again:
        assert again.device == job.device


def part_of_the_world():
    alone = mpi4py().COMM_WORLD.Split(mpi4py().COMM_WORLD.rank)
    with expect.assertRaisesRegex(runup.Error, "MPI_COMM_NULL"):
        runup.init(comm=mpi4py().COMM_NULL)
    with runup.init(comm=alone, device_mpi="off") as job:
        assert (job.rank, job.size) == (0, 1)


def query_while_closing():
    """Finalize frees the answers that another thread is copying."""
    calls = itertools.count()
    halfway = threading.Event()

    def pause_halfway(*_):
        if next(calls) == 200:
            halfway.set()
            time.sleep(0.5)

    with ThreadPoolExecutor(initializer=sys.setprofile, initargs=[pause_halfway]) as pool:
        with start_in_order("mpi4py-first") as job:
            copied = pool.submit(runup.query)
            assert halfway.wait(30)
        assert copied.result() == job.info and not runup.query().started


def other_mpi():
    mpi4py()
    with expect.assertRaisesRegex(runup.Error, "mpi4py.*Open MPI"):
        runup.init()


def one_rank_raises(order, error=None):
    with start_in_order(order) as job:
        if job.rank == 1:
            print("not flushed yet")
            raise error or ValueError("rank 1 alone")
        job.survey_network()
    say("rank 0 went on")


def one_rank_exits(order):
    one_rank_raises(order, SystemExit(7))


def one_rank_exits_without_block(order):
    job = start_in_order(order)
    if job.rank == 1:
        print("not flushed yet")
        sys.exit(7)
    job.survey_network()
    say("rank 0 went on")


def one_rank_raises_after_block(order):
    with start_in_order(order) as job:
        pass
    if job.rank == 1:
        print("not flushed yet")
        raise ValueError("rank 1 alone")
    mpi4py().COMM_WORLD.Barrier()
    say("rank 0 went on")


def exit_is_caught_early(order):
    with expect.assertRaises(SystemExit), start_in_order(order) as job:
        sys.exit(2)
    time.sleep(5 if job.rank == 0 else 0)


def all_ranks_exit(order):
    with start_in_order(order) as job:
        if job.rank == 0:
            time.sleep(3)
            say("rank 0 has written its results")
        sys.exit(3)


def exit_is_caught(order):
    with expect.assertRaises(SystemExit), start_in_order(order):
        sys.exit(2)


def all_ranks_recover(order):
    with expect.assertRaises(ValueError), start_in_order(order):
        raise ValueError("all ranks")


def one_rank_recovers(order):
    with contextlib.suppress(ValueError), start_in_order(order) as job:
        if job.rank == 1:
            raise ValueError("rank 1 alone")
    with runup.init(device_mpi="off") as job:
        assert len(job.gather_ranks()) == (2 if job.rank == 0 else 0)


def never_closed():
    runup.init(device_mpi="off")
    runup.init()
    if os.fork() == 0:
        runup.init()
        sys.exit(0)  # a child that finalized would take the rank's MPI with it
    assert os.wait()[1] == 0
    assert len(runup.init().gather_ranks()) in (0, 2)


globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
say("the case has ended")
