#include "settings/table.h"

#include "base/text.h"

#include <string.h>

#define FIELD(name) offsetof(runup_options, name)
#define STORED(field, type, scope, ...)                                                            \
  RU_SETTING_##type, RU_SETTING_##scope, FIELD(field), {                                           \
    __VA_ARGS__                                                                                    \
  }

static const ru_setting table[] = {
    {{"RUNUP_GPU", "require, optional, off",
      "require in a GPU build, but optional in the hook; else off",
      "Whether trouble with a GPU is an error, or a warning after which the job uses the host. A "
      "rank with 'off' leaves the GPUs to the others."},
     STORED(gpu, CHOICE, PER_RANK, NULL, "require", "optional", "off")},
    {{"RUNUP_DEVICE_MAP", "up to 1024 device ordinals, such as 3,2,1,0", "unset",
      "The device of each local rank. A short list repeats."},
     STORED(device_map, MAP, PER_RANK, NULL)},
    {{"RUNUP_SHARING", "warn, allow, refuse", "warn", "What to do when ranks share a device."},
     STORED(sharing, CHOICE, FROM_RANK_0, "warn", "allow", "refuse")},
    {{"RUNUP_LOCAL_RANK_VAR", "the name of a variable", "unset",
      "Where a launcher that runup does not know gives the local rank."},
     STORED(local_rank_var, VARIABLE_NAME, PER_RANK, NULL)},
    {{"RUNUP_ORDER", "gpu-first, mpi-first", "gpu-first",
      "Whether the GPU is started and bound before MPI_Init or after it."},
     STORED(order, CHOICE, PER_RANK, NULL, "gpu-first", "mpi-first")},
    {{"RUNUP_CPU_BIND", "keep, near-device", "keep",
      "Whether ranks keep their CPUs, or share them out so that each has cores near its device."},
     STORED(cpu_bind, CHOICE, PER_RANK, "keep", "near-device")},
    {{"RUNUP_THREAD_LEVEL", "single, funneled, serialized, multiple", "funneled",
      "The thread level to ask MPI for. It cannot go below one that the program requires."},
     STORED(thread_level, CHOICE, PER_RANK, NULL, "single", "funneled", "serialized", "multiple")},
    {{"RUNUP_DEVICE_MPI", "auto, require, later, assume, off", "auto",
      "Whether runup_init checks device buffers. With 'auto' a failure is a warning, and with "
      "'require' an error. 'later' leaves the check to runup_check. 'assume' answers yes without a "
      "check, and 'off' answers no."},
     STORED(device_mpi, CHOICE, FROM_RANK_0, "auto", "require", "later", "assume", "off")},
    {{"RUNUP_CHECK_OPS", "a comma list of p2p, collectives, nonblocking-collectives, one-sided",
      "p2p", "The operations to check. Point-to-point is always among them."},
     STORED(check_ops, BITS, FROM_RANK_0, "p2p", "collectives", "nonblocking-collectives",
            "one-sided")},
    {{"RUNUP_TIMEOUT", "seconds, above 0 and up to 86400", "60",
      "How long a step may take before runup says so, and a transfer of the check before the job "
      "is ended. It also sets how long the ranks of a node wait for each other before MPI."},
     STORED(timeout, SECONDS, FROM_RANK_0, NULL)},
    {{"RUNUP_DECOY", "on, off", "on",
      "Whether the check puts host pages at its device buffer's addresses, so that an MPI without "
      "GPU support sends wrong bytes instead of crashing."},
     STORED(decoy, CHOICE, FROM_RANK_0, "on", "off")},
    {{"RUNUP_REPORT", "findings, off, summary, ranks", "findings",
      "What rank 0 prints. 'summary' adds an overview to the findings, and 'ranks' also adds a "
      "line for each rank."},
     STORED(report, CHOICE, FROM_RANK_0, "findings", "off", "summary", "ranks")},
    {{"RUNUP_TRACE", "off, on", "off",
      "Whether rank 0 announces each step and transfer, to find one in which MPI aborts."},
     STORED(trace, CHOICE, FROM_RANK_0, "off", "on")},
    {{"RUNUP_CHECK_POOL", "off, self, all-routes", "off, but all-routes in runup doctor",
      "The routes on which the check also tries memory from the GPU runtime's pool. Except in a "
      "deep check, this needs the decoy."},
     STORED(check_pool, CHOICE, PER_RANK, "off", "self", "all-routes")},
    {{"RUNUP_MEETING", "on, off", "on",
      "Whether the ranks of a node meet before MPI to plan their devices. With 'off' none waits "
      "for another, and each chooses by its local rank."},
     STORED(meeting, CHOICE, PER_RANK, "on", "off")},
    {{"RUNUP_DEVICES_PER_RANK", "a number from 1 to 64", "1",
      "How many devices each rank gets. The first is made current."},
     STORED(devices_per_rank, DEVICE_COUNT, PER_RANK, NULL)},
    {{"RUNUP_MEMORY_BIND", "keep, near-device", "keep",
      "Whether a rank keeps its memory policy, or takes host memory from near its device first."},
     STORED(memory_bind, CHOICE, PER_RANK, "keep", "near-device")},
    {{"RUNUP_NIC_BIND", "keep, near-device", "keep",
      "Whether MPI chooses a rank's network card, or is told of one near the rank's device."},
     STORED(nic_bind, CHOICE, PER_RANK, "keep", "near-device")},
    {{"RUNUP_HOOK", "on, off", "on",
      "Whether the hook or the staging library starts runup in MPI_Init. With 'off' the hook does "
      "nothing, and staging copies every device buffer."},
     RU_SETTING_HOOK,
     RU_SETTING_PER_RANK,
     0,
     {"on", "off"}},
    {{"RUNUP_WATCH", "off, summary, races", "off",
      "Whether the staging library says what the program has handed to MPI. With 'races' it also "
      "looks for kernels that are still writing those buffers."},
     RU_SETTING_HOOK,
     RU_SETTING_PER_RANK,
     0,
     {"off", "summary", "races"}},
    {{"RUNUP_CLAIM", "keep, yes", "keep, but yes with runup::gpu_aware_mpi",
      "Whether MPI's queries for GPU support keep their answer under the staging library, or say "
      "yes."},
     RU_SETTING_HOOK,
     RU_SETTING_PER_RANK,
     0,
     {"keep", "yes"}},
};

_Static_assert(sizeof(runup_order) == sizeof(unsigned), "choices are stored as unsigned");

const ru_setting *ru_setting_at(int index) {
  return index >= 0 && index < RU_COUNT(table) ? &table[index] : NULL;
}

const ru_setting *ru_setting_named(const char *name) {
  const ru_setting *setting = table;
  while (strcmp(setting->about.name, name) != 0)
    setting++;
  return setting;
}

static const char *word_of(size_t offset, unsigned value) {
  const ru_setting *setting = table;
  while (setting->offset != offset)
    setting++;
  return setting->words[value] ? setting->words[value] : "";
}

const char *ru_thread_level_name(runup_thread_level level) {
  return word_of(FIELD(thread_level), level);
}

const char *ru_order_name(runup_order order) {
  return word_of(FIELD(order), order);
}
