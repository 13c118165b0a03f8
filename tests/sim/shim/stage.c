/* What each effect does to a buffer. A correct transfer hands MPI the backing bytes. */
#include "shim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, MAX_LATE = 64, MAX_HANDLES = 256 };

static _Thread_local shim_stage late[MAX_LATE];
static _Thread_local int late_count;

static void mark_once(const char *name) {
  if (sim_find(name, SIM_ANY_DEVICE) < 0)
    sim_mark(name);
}

static void mark_use(const shim_use *use, const shim_stage *stage) {
#define NAMES(prefix)                                                                              \
  {                                                                                                \
    prefix "p2p", prefix "allreduce", prefix "bcast", prefix "alltoall", prefix "iallreduce",      \
        prefix "ireduce", prefix "ibcast", prefix "put", prefix "get"                              \
  }
  static const char *const used[SHIM_OPERATIONS] = NAMES("device:");
  static const char *const faulted[SHIM_OPERATIONS] = NAMES("fault:");
  if (stage->memory.kind & ~SIM_PINNED)
    mark_once(used[use->operation]);
  if (stage->fault.effect != SHIM_CORRECT)
    mark_once(faulted[use->operation]);
}

static _Noreturn void segfault(void) {
  volatile char *page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (;;)
    *page = 1;
}

static bool cpu_can_read(const void *address) {
  int ends[2];
  if (pipe(ends) != 0)
    shim_die("no pipe", "pin");
  bool readable = write(ends[1], address, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

static void use_scratch(shim_stage *stage) {
  stage->scratch = malloc(stage->size);
  if (!stage->scratch)
    shim_die("out of memory", "scratch buffer");
  stage->wire = memcpy(stage->scratch, stage->bytes, stage->size);
}

/* Adding, unlike exclusive or, is not undone by the same fault on the other side. */
static void corrupt(const shim_stage *stage, char *bytes) {
  if (stage->fault.effect == SHIM_ZEROS)
    memset(bytes, 0, stage->size);
  else
    ((unsigned char *)
         bytes)[stage->fault.at < 0 ? stage->size - 1 : (size_t)stage->fault.at % stage->size]++;
}

/* Whether MPI has seen an earlier allocation at this address. */
static bool has_stale_handle(const sim_allocation *memory) {
  static sim_allocation seen[MAX_HANDLES];
  for (sim_allocation *each = seen; each < seen + MAX_HANDLES; each++) {
    if (!each->base)
      *each = *memory;
    if (each->base == memory->base)
      return each->event != memory->event;
  }
  shim_die("too many allocations", "stale");
}

void shim_apply(shim_stage *stage) {
  if (stage->fault.effect == SHIM_STALE)
    stage->fault.effect = has_stale_handle(&stage->memory) ? SHIM_ZEROS : SHIM_CORRECT;
  switch (stage->fault.effect) {
  case SHIM_HOST_COPY:
    stage->wire = (void *)stage->buffer;
    break;
  case SHIM_PIN:
    if (cpu_can_read(stage->buffer))
      stage->wire = (void *)stage->buffer;
    break;
  case SHIM_TOUCH:
    for (size_t i = 0; i < stage->size; i += PAGE)
      (void)((const volatile char *)stage->buffer)[i];
    break;
  case SHIM_SEGFAULT:
    segfault();
  case SHIM_ABORT:
    shim_die("injected fault", "abort");
  case SHIM_EXIT:
    exit((int)stage->fault.code);
  case SHIM_MPI_ABORT:
    PMPI_Abort(MPI_COMM_WORLD, (int)stage->fault.code);
    break;
  case SHIM_ZEROS:
  case SHIM_FLIP:
    if (stage->side == SHIM_SEND) {
      use_scratch(stage);
      corrupt(stage, stage->scratch);
    }
    break;
  case SHIM_NOTHING:
  case SHIM_LATE:
    use_scratch(stage);
    break;
  case SHIM_WRAP:
    if (stage->memory.size > 0)
      stage->wire = stage->memory.backing + (stage->bytes - stage->memory.backing) % PAGE;
    break;
  default:
    break;
  }
}

static bool can_apply(shim_effect effect, const shim_use *use) {
  if (effect == SHIM_OWN_BLOCK)
    return use->operation == SHIM_ALLTOALL;
  if (use->side == SHIM_RECEIVE)
    return true;
  if (effect == SHIM_NOTHING)
    return use->operation == SHIM_P2P || use->operation == SHIM_PUT;
  return effect != SHIM_LATE && effect != SHIM_OVERRUN;
}

shim_stage shim_begin(shim_use use) {
  shim_stage stage = {.buffer = use.buffer, .side = use.side, .use = use};
  stage.wire = stage.bytes = sim_backing(use.buffer);
  if (use.buffer == MPI_IN_PLACE || use.peer == MPI_PROC_NULL || use.count <= 0)
    return stage;
  int type_size = 0;
  PMPI_Type_size(use.type, &type_size);
  size_t message = (size_t)use.count * (size_t)type_size;
  stage.size = message * (size_t)(use.blocks ? use.blocks : 1);
  sim_lookup(use.buffer, &stage.memory);
  stage.fault = shim_match(&use, message, &stage.memory);
  if (!can_apply(stage.fault.effect, &use))
    stage.fault.effect = SHIM_CORRECT;
  mark_use(&use, &stage);
  shim_apply(&stage);
  return stage;
}

int shim_post_error(shim_stage *stages, int count) {
  for (int i = 0; i < count; i++)
    if (stages[i].fault.effect == SHIM_POST_ERROR)
      return shim_finish(stages, count, (int)stages[i].fault.code);
  return MPI_SUCCESS;
}

void shim_before_wait(const shim_stage *stages, int count) {
  for (int i = 0; i < count; i++) {
    if (stages[i].fault.effect == SHIM_SLOW)
      usleep((useconds_t)(stages[i].fault.milliseconds * 1000));
    if (stages[i].fault.effect == SHIM_HANG)
      for (;;)
        pause();
  }
}

static void apply_at_arrival(shim_stage *stage) {
  shim_effect effect = stage->fault.effect;
  if (effect == SHIM_ZEROS || effect == SHIM_FLIP)
    corrupt(stage, stage->bytes);
  if (effect == SHIM_OVERRUN && stage->memory.size > 0 &&
      stage->bytes + stage->size < stage->memory.backing + stage->memory.size)
    ((unsigned char *)stage->bytes)[stage->size]++;
  if (effect == SHIM_LATE && late_count < MAX_LATE) {
    late[late_count++] = *stage;
    stage->scratch = NULL;
  }
}

int shim_finish(shim_stage *stages, int count, int error) {
  int injected = MPI_SUCCESS;
  for (shim_stage *stage = stages; stage < stages + count; stage++) {
    if (error == MPI_SUCCESS && stage->side == SHIM_RECEIVE)
      apply_at_arrival(stage);
    if (stage->fault.effect == SHIM_WAIT_ERROR)
      injected = (int)stage->fault.code;
    free(stage->scratch);
    stage->scratch = NULL;
  }
  return error == MPI_SUCCESS ? injected : error;
}

/* Late data is dropped unless its buffer is known to be still allocated. */
void shim_land_late_data(void) {
  for (const shim_stage *stage = late; stage < late + late_count; stage++) {
    sim_allocation memory;
    if (sim_lookup(stage->buffer, &memory) && memory.event == stage->memory.event)
      memcpy(stage->bytes, stage->scratch, stage->size);
    free(stage->scratch);
  }
  late_count = 0;
}

int shim_raise(MPI_Comm comm, int error) {
  if (error != MPI_SUCCESS)
    PMPI_Comm_call_errhandler(comm, error);
  return error;
}
