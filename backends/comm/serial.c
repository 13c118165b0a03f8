/* No MPI: a job of one rank, which can always start again. */
#include "comm/comm.h"

#include "base/text.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

ru_comm_state ru_comm_state_now(void) {
  return RU_COMM_NOT_STARTED;
}

void ru_comm_library_text(char *text, size_t capacity) {
  ru_format(text, capacity, "%s", "");
}

bool ru_comm_is_built_for(const char *component) {
  return false;
}

ru_mpi_clash ru_comm_find_clash(void) {
  return (ru_mpi_clash){0};
}

bool ru_comm_was_spawned(void) {
  return false;
}

bool ru_comm_start(int *argc, char ***argv, runup_thread_level wanted,
                   char error[RU_COMM_ERROR_SIZE]) {
  return true;
}

runup_thread_level ru_comm_thread_level(void) {
  return RUNUP_THREAD_MULTIPLE;
}

ru_comm ru_comm_open(const int *parent, ru_abort_policy policy, ru_comm_errors *errors,
                     int *world_size) {
  *world_size = 1;
  return (ru_comm){.size = 1};
}

void ru_comm_close(ru_comm *job) {
  ru_comm_free(job);
}

void ru_comm_end(void) {}

void ru_comm_abort(int status) {}

void ru_comm_add_final_barrier(ru_comm comm) {}

ru_comm ru_comm_split(ru_comm comm, int colour) {
  return colour < 0 ? (ru_comm){0} : comm;
}

ru_comm ru_comm_split_shared(ru_comm comm) {
  return comm;
}

void ru_comm_free(ru_comm *comm) {
  *comm = (ru_comm){0};
}

void ru_comm_restore_handler(ru_comm comm) {}

void ru_comm_reduce(ru_comm comm, void *values, size_t bytes, ru_reduction reduction) {}

void ru_comm_merge(ru_comm comm, void *record, size_t bytes, ru_merge_fn merge) {}

void ru_comm_broadcast(ru_comm comm, int root, void *record, size_t bytes) {}

void ru_comm_gather(ru_comm comm, const void *record, void *all_at_rank_0, size_t bytes) {
  ru_comm_allgather(comm, record, all_at_rank_0, bytes);
}

void ru_comm_allgather(ru_comm comm, const void *record, void *all, size_t bytes) {
  memcpy(all, record, bytes);
}

void ru_comm_shift(ru_comm comm, int distance, const int *sent, int sent_count, int *received,
                   int received_count) {
  memcpy(received, sent, (size_t)sent_count * sizeof *sent);
}

void ru_comm_pass(ru_link link, const void *sent, void *received, size_t bytes) {
  memcpy(received, sent, bytes);
}

bool ru_comm_await_peers(ru_link link, double seconds) {
  return true;
}

static bool refuse(char *error) {
  ru_format(error, RU_COMM_ERROR_SIZE, "this build has no MPI");
  return false;
}

bool ru_comm_exchange(ru_link link, const ru_message *messages, int count,
                      char error[RU_COMM_ERROR_SIZE]) {
  return refuse(error);
}

bool ru_comm_transfer(ru_operation operation, ru_link link, ru_message message,
                      void (*arrived)(void *context), void *context,
                      char error[RU_COMM_ERROR_SIZE]) {
  return refuse(error);
}
