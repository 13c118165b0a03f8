"""Draws a healthy job from a seed: one that works without runup."""

import random
from dataclasses import dataclass, field, fields

LAUNCHERS = ["own", "own", "own", "srun", "srun", "cray-pmi", "pals", "flux"]
WAYS = (
    ["linked", "stage"] * 4 + ["hooked", "preloaded", "exec", "exec-staging"] * 2 + ["keep-peers"]
)
CHOICES = ["modulo", "local-rank", "world-rank", "mask", "none"]
# The manual says that these ways do not suit a program that chooses its device so.
UNSUITED = {
    "hooked": {"mask"},
    "preloaded": {"mask"},
    "exec": {"local-rank"},
    "exec-staging": {"local-rank"},
    "keep-peers": {"world-rank", "none"},
}


@dataclass
class Job:
    """Lists have an entry for each world rank, and are empty where a feature is not drawn."""

    way: str = ""  # see compare.py for the command of each
    choice: str = ""  # see WORK_CHOICE in work.c; if there is none, the program takes runup's
    mpi: str = ""  # aware, plain or none
    launcher: str = ""  # whose variables the ranks see
    nodes: list = field(default_factory=list)
    cyclic: bool = False
    devices: int = 0  # on each node
    masks: list = field(default_factory=list)
    cpus: list = field(default_factory=list)
    namespace: str = ""  # uts or net, of each rank's own
    late: tuple = ()  # a rank, and milliseconds
    level: int = 0
    faults: bool = False
    small_stack: bool = False
    parts: list = field(default_factory=list)  # see WORK_PART in work.c
    off: list = field(default_factory=list)  # the ranks with RUNUP_GPU=off

    def __str__(self):
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return " ".join(f"{name}={as_text(value)}" for name, value in values if value)

    @property
    def ranks(self):
        return range(len(self.nodes))

    @property
    def under_exec(self):
        return self.way in ("exec", "exec-staging", "keep-peers")

    @property
    def stages(self):
        return self.way in ("stage", "exec-staging", "preloaded")

    @property
    def is_divided(self):
        return len(set(self.parts)) > 1

    def ranks_on(self, node):
        return [rank for rank in self.ranks if self.nodes[rank] == node]

    def neighbours(self, rank):
        """The ranks of this rank's node, itself among them."""
        return self.ranks_on(self.nodes[rank])

    def local_rank(self, rank):
        return self.neighbours(rank).index(rank)


def as_text(value):
    if isinstance(value, (list, tuple)):
        return ":".join(map(str, value))
    return "yes" if value is True else str(value)


def draw_layout(dice, job):
    count = dice.choice([1, 2, 2, 3, 3, 4, 4, 5, 6])
    names = "ABC"[: min(count, dice.choice([1, 1, 1, 2, 2, 3]))]
    # Hydra deals ranks out in turn only to nodes with equal counts.
    job.cyclic = 1 < len(names) < count and count % len(names) == 0 and dice.random() < 0.6
    if job.cyclic:
        job.nodes = list(names * (count // len(names)))
    else:
        job.nodes = sorted([*names, *dice.choices(names, k=count - len(names))])


def draw_devices(dice, job):
    job.devices = dice.choice([1, 2, 3, 4, 4, 4])

    def some_devices():
        return ",".join(map(str, dice.sample(range(job.devices), dice.randint(1, job.devices))))

    kind = dice.choice(["none", "none", "none", "common", "one each", "alternating"])
    if kind == "common":
        turns = [some_devices()]
    elif kind == "one each":
        turns = dice.sample(range(job.devices), job.devices)
    elif kind == "alternating":
        turns = [some_devices(), some_devices()]
    else:
        return
    job.masks = [str(turns[job.local_rank(rank) % len(turns)]) for rank in job.ranks]


def draw_choice(dice, job):
    def has_own_device(rank):
        visible = job.masks[rank].count(",") + 1 if job.masks else job.devices
        return job.local_rank(rank) < visible

    unsuited = UNSUITED.get(job.way, set())
    if not all(map(has_own_device, job.ranks)):
        unsuited = unsuited | {"local-rank"}
    if job.masks:  # a program's own mask would replace these
        unsuited = unsuited | {"mask"}
    choices = [choice for choice in CHOICES if choice not in unsuited]
    if job.way != "linked":
        job.choice = dice.choice(choices + ["", ""] * (job.way in ("hooked", "preloaded")))


def draw_roles(dice, job):
    """Which ranks call runup together, and which use no GPU. At least one uses a GPU."""
    count = len(job.ranks)
    kind = dice.choice(["", "", "", "world", "all but one", "halves", "odd and even"])
    if job.way != "linked" or not kind:
        pass
    elif kind == "world" or count == 1:
        job.parts = ["world"] * count
    elif kind == "all but one":
        job.parts = ["0"] * count
        job.parts[dice.randrange(count)] = "outside"
    elif kind == "halves":
        job.parts = [str(2 * rank // count) for rank in job.ranks]
    else:
        job.parts = [str(rank % 2) for rank in job.ranks]
    inside = [rank for rank in job.ranks if not job.parts or job.parts[rank] != "outside"]
    if len(inside) > 1 and dice.random() < 0.2:
        job.off = sorted(dice.sample(inside, dice.randint(1, len(inside) // 2)))


def draw(seed, hydra):
    """A seed gives the same job under Hydra and Open MPI, but for the kind of namespace."""
    dice = random.Random(seed)
    job = Job(way=dice.choice(WAYS))
    may_lack_mpi = job.under_exec or job.way == "stage"
    job.mpi = dice.choice(
        ["aware", "plain", "plain" if job.stages else "aware"] + ["none"] * may_lack_mpi
    )
    # runup exec refuses to guess a local rank.
    job.launcher = dice.choice(LAUNCHERS + ["none"] * (not job.under_exec and job.mpi != "none"))
    draw_layout(dice, job)
    draw_devices(dice, job)
    draw_choice(dice, job)
    draw_roles(dice, job)
    choices = dice.choice([[], [], [], ["0", "1"], ["0", "1"], ["0", "1", "0-1"]])
    job.cpus = [dice.choice(choices) for _ in job.ranks if choices]
    job.namespace = dice.choice(["", "", "", "", "uts", "net"])
    if job.namespace == "net" and job.mpi != "none" and not hydra:
        job.namespace = "uts"  # Open MPI's ranks reach their launcher over TCP
    if dice.random() < 0.25:
        job.late = (dice.choice(job.ranks), dice.randrange(100, 1600, 100))
    job.faults = dice.random() < 0.2
    job.small_stack = dice.random() < 0.2
    job.level = dice.randint(int(job.faults or job.small_stack), 3)
    return job
