/* No MPI: a job of one rank, which can always start again. */
#include "comm/comm.h"

#include "util/text.h"

#include <string.h>

const ru_comm_gpus ru_comm_built_for = {0};

static const ru_group alone = {.size = 1};

ru_comm_state ru_comm_state_now(void) {
  return RU_COMM_NOT_STARTED;
}

void ru_comm_library_text(char *text, size_t capacity) {
  ru_format(text, capacity, "%s", "");
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's twin changes them.
bool ru_comm_start(int *argc, char ***argv, runup_thread_level wanted) {
  (void)argc, (void)argv, (void)wanted;
  return true;
}

runup_thread_level ru_comm_thread_level(void) {
  return RUNUP_THREAD_MULTIPLE;
}

int ru_comm_world_size(void) {
  return 1;
}

ru_group ru_comm_open(const int *parent) {
  (void)parent;
  return alone;
}

void ru_comm_close(ru_group *job) {
  ru_comm_free(job);
}

void ru_comm_end(void) {}

void ru_comm_set_distress(ru_comm_distress plan) {
  (void)plan;
}

const char *ru_comm_failure(void) {
  return NULL;
}

ru_group ru_comm_split(ru_group group, int colour) {
  return colour < 0 ? (ru_group){0} : group;
}

ru_group ru_comm_split_shared(ru_group group) {
  return group;
}

void ru_comm_free(ru_group *group) {
  *group = (ru_group){0};
}

void ru_comm_hand_over(ru_group group) {
  (void)group;
}

void ru_comm_reduce(ru_group group, void *record, size_t bytes, ru_merge_fn merge) {
  (void)group, (void)record, (void)bytes, (void)merge;
}

void ru_comm_broadcast(ru_group group, void *record, size_t bytes) {
  (void)group, (void)record, (void)bytes;
}

void ru_comm_gather(ru_group group, const void *record, void *all_at_rank_0, size_t bytes) {
  ru_comm_allgather(group, record, all_at_rank_0, bytes);
}

void ru_comm_allgather(ru_group group, const void *record, void *all, size_t bytes) {
  (void)group;
  memcpy(all, record, bytes);
}

void ru_comm_shift(ru_group group, int distance, const int *sent, int sent_count, int *received,
                   int received_count) {
  (void)group, (void)distance, (void)received_count;
  memcpy(received, sent, (size_t)sent_count * sizeof *sent);
}

static bool refuse(char *error) {
  ru_format(error, RU_COMM_ERROR_SIZE, "this build has no MPI");
  return false;
}

bool ru_comm_exchange(ru_link link, const ru_message *messages, int count,
                      char error[RU_COMM_ERROR_SIZE]) {
  (void)link, (void)messages, (void)count;
  return refuse(error);
}

bool ru_comm_transfer(runup_operation operation, ru_link link, ru_message message,
                      void (*arrived)(void *context), void *context,
                      char error[RU_COMM_ERROR_SIZE]) {
  (void)operation, (void)link, (void)message, (void)arrived, (void)context;
  return refuse(error);
}
