"""Compares a job's two runs. It knows only the drawn job, and what the ranks printed."""

import re
from collections import Counter
from typing import NamedTuple

MOST_ADDED_STACK = 24 * 1024

RANK_LINE = re.compile(
    r"^rank=(\d+) result=(\S+) host=(\S+) device=(\S+) cpu=(\S+) stack=(\d+) seconds=(\S+)$",
    re.MULTILINE,
)
FINDING = re.compile(r"runup: (\w+) \[([\w-]+)\].*(?:\n  Where: ranks? (\d+))?|runup: .*")


class Rank(NamedTuple):
    result: str
    host: str
    device: int  # the node's number, beneath any mask; -1 for none
    cpu: int  # -1 unless the rank is pinned to one
    stack: int
    seconds: float

    @property
    def is_far(self):
        """two-domains.xml has devices 0 and 1 at CPU 0, and devices 2 and 3 at CPU 1."""
        return self.device >= 0 and self.cpu >= 0 and self.device // 2 != self.cpu


def read_ranks(output):
    return {
        int(rank): Rank(result, host, int(device), int(cpu), int(stack), float(seconds))
        for rank, result, host, device, cpu, stack, seconds in RANK_LINE.findall(output)
    }


def departures_from_draw(job, ranks):
    """The other verdicts rest on the ranks being where they were drawn."""
    if sorted(ranks) != list(job.ranks):
        yield f"only ranks {sorted(ranks)} printed a result"
        return
    for number, rank in ranks.items():
        if len(set(job.nodes)) > 1 and rank.host[0] != job.nodes[number]:
            yield f"rank {number} ran on {rank.host}"
        if job.cpus and str(rank.cpu) != job.cpus[number].replace("0-1", "-1"):
            yield f"rank {number} is not on CPUs {job.cpus[number]}"


def changed_results(job, alone, helped):
    for number in alone:
        for name in ["result", "host", "cpu"] + ["device"] * (job.way == "stage"):
            before, after = getattr(alone[number], name), getattr(helped[number], name)
            if before != after:
                yield f"rank {number} has the {name} {after}, and without runup {before}"
    added = max(r.stack for r in helped.values()) - max(r.stack for r in alone.values())
    if added > MOST_ADDED_STACK:
        yield f"runup adds {added // 1024} KiB of stack"


def worse_devices(job, alone, helped):
    def cost(ranks):
        loads = Counter(rank.device for rank in ranks if rank.device >= 0)
        return max(loads.values(), default=0), sum(rank.is_far for rank in ranks)

    for node in sorted(set(job.nodes)):
        before = cost([alone[number] for number in job.ranks_on(node)])
        after = cost([helped[number] for number in job.ranks_on(node)])
        if after > before:
            yield (
                f"node {node} has {after[0]} ranks on a device and {after[1]} far from theirs, "
                f"and without runup {before[0]} and {before[1]}"
            )


def true_findings(job, ranks, number):
    """The severities and ids that would be true of this rank."""
    if job.way == "stage":
        return set()
    rank = ranks[number]
    others = [ranks[other] for other in job.neighbours(number) if other != number]
    truths = {
        "warning device-shared": rank.device >= 0 and rank.device in [o.device for o in others],
        "warning device-far": rank.is_far,
        "warning core-shared": rank.cpu >= 0 and rank.cpu in [o.cpu for o in others],
        "warning device-mpi-broken": job.mpi == "plain" and not (job.under_exec or job.stages),
        "note device-mpi-staged": job.stages,
        "warning bound-late": job.launcher == "none" and job.is_divided,
        "note bound-late": job.launcher == "none",
        "note host-ranks": job.off,
        "note meeting-failed": job.namespace == "net" and job.cpus and others,
    }
    return {finding for finding, holds in truths.items() if holds}


def false_findings(job, ranks, output):
    for match in FINDING.finditer(output):
        severity, name, first_rank = match.groups()
        if job.is_divided or not first_rank:  # a part of the world has its own rank numbers
            suspects = job.ranks
        elif job.under_exec:  # one rank speaks for its node
            suspects = job.neighbours(int(first_rank))
        else:
            suspects = [int(first_rank)]
        if not any(f"{severity} {name}" in true_findings(job, ranks, n) for n in suspects):
            yield f"false or unknown: {match.group().splitlines()[0]}"


def added_seconds(alone_output, helped_output):
    """How much later the last rank could begin its work."""
    before, after = (
        max(rank.seconds for rank in read_ranks(output).values())
        for output in (alone_output, helped_output)
    )
    return after - before


def harms(job, alone_output, helped_output):
    alone, helped = read_ranks(alone_output), read_ranks(helped_output)
    return list(departures_from_draw(job, helped)) or [
        *changed_results(job, alone, helped),
        *worse_devices(job, alone, helped),
        *false_findings(job, helped, helped_output),
    ]
