#!/usr/bin/env -S python3 -B
"""Draws a healthy job from each seed, runs it without and with runup, and fails if runup harms it.

The builds take turns. Each needs the target test_differential.
A job that fails even without runup is called unhealthy, and is a fault of this test."""

import argparse
import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import judge
from draw import draw

HERE = Path(__file__).resolve().parent
SUPPORT = HERE.parent / "support"
SKIPPED = 77

# With this setting a meeting's full deadline is an hour, so a job that waits for it hits its limit.
RUNUP_TIMEOUT = 21600
# A shorter wait is told from a busy machine by being there in every try.
MOST_ADDED_SECONDS = 5
TRIES = 3


def launcher_variables(job, rank):
    """What the drawn launcher would tell this rank, in place of the real one's variables."""
    node, size = job.nodes[rank], len(job.ranks)
    local_rank, local_size = job.local_rank(rank), len(job.neighbours(rank))
    names = sorted(set(job.nodes))
    srun = {
        "SLURM_JOB_ID": 7,
        "SLURM_STEP_ID": 0,
        "SLURM_STEP_NUM_TASKS": size,
        "SLURM_STEP_TASKS_PER_NODE": ",".join(str(job.nodes.count(name)) for name in names),
        "SLURM_GTIDS": ",".join(map(str, job.neighbours(rank))),
        "SLURM_NODEID": names.index(node),
        "SLURMD_NODENAME": node,
        "SLURM_PROCID": rank,
        "SLURM_LOCALID": local_rank,
    }
    pmi = {
        "PMI_RANK": rank,
        "PMI_SIZE": size,
        "PMI_LOCAL_RANK": local_rank,
        "PMI_LOCAL_SIZE": local_size,
    }
    pals = {
        "PALS_APID": 7,
        "PALS_NODEID": names.index(node),
        "PALS_RANKID": rank,
        "PALS_LOCAL_RANKID": local_rank,
        "PALS_LOCAL_SIZE": local_size,
    }
    flux = {"FLUX_JOB_SIZE": size, "FLUX_TASK_RANK": rank, "FLUX_TASK_LOCAL_ID": local_rank}
    launchers = {"srun": srun, "cray-pmi": {**srun, **pmi}, "pals": pals, "flux": flux}
    return launchers.get(job.launcher, {})


def rank_variables(job, rank):
    """See work.c and enclose.sh."""
    mpi = "aware" if job.stages and job.mpi == "plain" else job.mpi
    variables = {"WORK_RANK": rank, "WORK_MPI": mpi, "WORK_LEVEL": job.level}
    variables.update(launcher_variables(job, rank), SIM_DEVICES=job.devices)
    if job.masks:
        variables.update(CUDA_VISIBLE_DEVICES=job.masks[rank])
    if job.cpus:
        topology = SUPPORT / "two-domains.xml"
        variables.update(RANK_CPUS=job.cpus[rank], HWLOC_XMLFILE=topology, HWLOC_THISSYSTEM=1)
    if job.namespace == "uts":  # a device keeps its UUID under any host name
        variables.update(RANK_HOST_NAME=f"{job.nodes[rank]}-{rank}", SIM_UUID_BY_HOST=0)
    if job.namespace == "net":
        variables.update(RANK_OWN_NETWORK=1)
    if job.parts:
        variables.update(WORK_PART=job.parts[rank])
    if job.late and job.late[0] == rank:
        delay = job.late[1]
        variables.update({"WORK_LATE_MS": delay} if job.parts else {"RANK_DELAY": delay / 1000})
    elif job.late and job.mpi == "none" and len(set(job.masks)) > 1:
        # Without MPI it could end first, and the late rank may then rightly take its device.
        variables.update(WORK_STAYS_MS=job.late[1] + 500)
    if job.faults:
        variables.update(WORK_FAULTS=1)
    if job.small_stack:
        variables.update(WORK_SMALL_STACK=1)
    if rank in job.off:
        variables.update(WORK_ON_HOST=1, RUNUP_GPU="off")
    return variables


def run(files, job, with_runup, limit):
    """Launches the job through vary.sh, and returns the finished process."""
    way = job.way if with_runup else "by hand"
    words = {
        "exec": ["exec"],
        "keep-peers": ["exec", "--keep-peers"],
        "exec-staging": ["exec", "--staging"],
        "stage": ["stage"],
    }.get(way)
    command = [files["runup"], *words, "--"] if words else []
    command.append(files["linked" if way == "linked" else "by_hand"])
    # Without runup, a program that needs staging runs only on an MPI that carries device memory.
    is_aware = job.mpi == "aware" or (job.mpi == "plain" and job.stages and not with_runup)
    preload = {"hooked": ["hook"], "preloaded": ["staging"]}.get(way, [])
    preload += ["shim"] * is_aware + ["sim"]
    choice = job.choice or ("none" if with_runup else "modulo")
    lists = {
        "COMMAND": [str(HERE / "enclose.sh"), *command],
        "PRELOAD": [files[name] for name in preload],
        "UNSET": ["OMPI_COMM_WORLD_*", "MPI_LOCAL*"] * (job.launcher != "own"),
        "ENV": [f"RUNUP_TIMEOUT={RUNUP_TIMEOUT}", f"WORK_CHOICE={choice}"],
        "RANK_ENV": [
            f"{rank}:{name}={value}"
            for rank in job.ranks
            for name, value in rank_variables(job, rank).items()
        ],
        "EXPECT": [],
    }
    if way == "stage":  # the other program of an MPMD job needs no runup
        lists["RANK_ENV"] += [f"{rank}:RANK_WITHOUT_COMMAND=1" for rank in job.off]
    lines = [f"JOB_{key}=({shlex.join(words)})" for key, words in lists.items()]
    lines += [f"JOB_RANKS={len(job.ranks)}", f"JOB_TIMEOUT={limit}"]
    # job.sh skips a job with named nodes where namespaces are not allowed.
    names = sorted(set(job.nodes))
    if len(names) > 1 or job.namespace:
        lines.append("JOB_NODES=" + ",".join(f"{name}:{job.nodes.count(name)}" for name in names))
    if job.cyclic:
        lines.append("JOB_CYCLIC=yes")
    return subprocess.run(
        [SUPPORT / "vary.sh", files["job"], *lines],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )


def last_line(process):
    return process.stdout.rstrip().rpartition("\n")[2]


def compare(files, job, limit):
    """Returns the verdict, its reasons, and the runs that it rests on."""
    for _ in range(TRIES):
        alone = run(files, job, False, limit)
        if alone.returncode == SKIPPED:
            return "skipped", [last_line(alone)], []
        if alone.returncode:
            return "UNHEALTHY", [last_line(alone)], [alone]
        departures = list(judge.departures_from_draw(job, judge.read_ranks(alone.stdout)))
        if departures:
            return "UNHEALTHY", departures, [alone]
        helped = run(files, job, True, limit)
        if helped.returncode:
            return "HARMED", [last_line(helped)], [alone, helped]
        harms = judge.harms(job, alone.stdout, helped.stdout)
        if harms:
            return "HARMED", harms, [alone, helped]
        added = judge.added_seconds(alone.stdout, helped.stdout)
        if added <= MOST_ADDED_SECONDS:
            return "unharmed", [f"{added:+.1f} s"], [alone, helped]
    return "HARMED", [f"runup adds {added:.1f} s"], [alone, helped]


def read_files(build):
    for path in Path(build, "tests/differential/jobs").glob("**/files.json"):
        return json.loads(path.read_text())
    sys.exit(f"{build} is not a CUDA build with tests, for Open MPI 4 or MPICH")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("builds", nargs="+", metavar="build")
    parser.add_argument("--limit", type=int, default=40, help="seconds for one launch")
    parser.add_argument("--verbose", action="store_true", help="show the output of every job")
    arguments = parser.parse_args()

    verdicts = {"unharmed": [], "skipped": [], "HARMED": [], "UNHEALTHY": []}
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        build = arguments.builds[seed % len(arguments.builds)]
        files = read_files(build)
        job = draw(seed, hydra=files["mpi"] == "mpich")
        print(f"seed {seed}, {files['mpi']}: {job}", flush=True)
        began = time.monotonic()
        verdict, reasons, runs = compare(files, job, arguments.limit)
        verdicts[verdict].append(seed)
        print(f"  {verdict} after {time.monotonic() - began:.1f} s: " + "\n    ".join(reasons))
        if verdict.isupper() or arguments.verbose:
            for title, process in zip(("without", "with"), runs):
                print(f"-- {title} runup\n{process.stdout.rstrip()}")
            print("-- to repeat it:", shlex.join([sys.argv[0], str(seed), "1", build]))

    print(", ".join(f"{len(seeds)} {verdict.lower()}" for verdict, seeds in verdicts.items()))
    failed = sorted(verdicts["HARMED"] + verdicts["UNHEALTHY"])
    if failed:
        print("failed seeds:", *failed)
        return 1
    return 0 if verdicts["unharmed"] else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
