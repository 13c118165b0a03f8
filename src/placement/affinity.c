#include "placement/affinity.h"

#include "base/env.h"
#include "base/symbol.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* GNU's runtime reads the CPUs before main, and under OMP_PROC_BIND pins the main thread then.
 * LLVM's and Intel's do that at their first use, and any question to them would be that use. */
static bool gnu_openmp_is_loaded(void) {
  return dlsym(RTLD_DEFAULT, "GOMP_parallel") && !dlsym(RTLD_DEFAULT, "__kmpc_fork_call");
}

static ru_cpus openmp_places(void) {
  int (*place_count)(void);
  int (*place_size)(int);
  void (*place_cpus)(int, int *);
  ru_cpus cpus = {0};
  if (!gnu_openmp_is_loaded() ||
      !RU_FIND_FUNCTION(place_count, RTLD_DEFAULT, "omp_get_num_places") ||
      !RU_FIND_FUNCTION(place_size, RTLD_DEFAULT, "omp_get_place_num_procs") ||
      !RU_FIND_FUNCTION(place_cpus, RTLD_DEFAULT, "omp_get_place_proc_ids"))
    return cpus;
  for (int place = 0; place < place_count(); place++) {
    int size = place_size(place);
    int *ids = calloc((size_t)size + 1, sizeof *ids);
    if (ids)
      place_cpus(place, ids);
    for (int i = 0; ids && i < size; i++)
      ru_cpus_add(&cpus, ids[i]);
    free(ids);
  }
  return cpus;
}

ru_affinity ru_affinity_read(void) {
  ru_affinity affinity = {.given = openmp_places()};
  affinity.openmp_has_places = ru_cpus_count(&affinity.given) > 0;
  (void)sched_getaffinity(getpid(), sizeof affinity.running, affinity.running.mask);
  ru_cpus_add_all(&affinity.given, &affinity.running);
  return affinity;
}

/* By default GNU's runtime would still start a thread for each CPU that the process began with. */
static void resize_openmp_team(int cpus_before, int cpus_now) {
  int (*team_size)(void);
  void (*set_team_size)(int);
  if (gnu_openmp_is_loaded() && !ru_env_value(ru_environ(), "OMP_NUM_THREADS") &&
      RU_FIND_FUNCTION(team_size, RTLD_DEFAULT, "omp_get_max_threads") &&
      RU_FIND_FUNCTION(set_team_size, RTLD_DEFAULT, "omp_set_num_threads") &&
      team_size() == cpus_before)
    set_team_size(cpus_now);
}

int ru_affinity_set(const ru_cpus *cpus) {
  ru_affinity before = ru_affinity_read();
  if (sched_setaffinity(0, sizeof *cpus, cpus->mask) != 0)
    return errno;
  resize_openmp_team(ru_cpus_count(&before.given), ru_cpus_count(cpus));
  DIR *threads = opendir("/proc/self/task");
  if (!threads)
    return errno;
  for (struct dirent *entry = readdir(threads); entry; entry = readdir(threads)) {
    int thread = 0;
    if (ru_parse_count(ru_trim(entry->d_name), &thread))
      (void)sched_setaffinity(thread, sizeof *cpus, cpus->mask); /* it may have ended */
  }
  closedir(threads);
  return 0;
}
