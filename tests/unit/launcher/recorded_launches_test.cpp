// Environments recorded under real launchers, beside the local ranks that MPI then reported.
#include "support.hpp"

#include <jansson.h>

#include <set>

extern "C" {
#include "launcher/launcher.h"
}

namespace recorded_launches_test {

int number(json_t *rank, const char *key) {
  return static_cast<int>(json_integer_value(json_object_get(rank, key)));
}

ru_launch launch_of(json_t *rank) {
  Variables variables;
  const char *name = nullptr;
  json_t *value = nullptr;
  json_object_foreach(json_object_get(rank, "env"), name, value)
      variables.push_back(std::string(name) + "=" + json_string_value(value));
  return ru_launch_read(Env(variables), nullptr);
}

void expect_right(const std::string &name, json_t *rank) {
  static const std::set<std::string> untrusted = {
      "ompi-singleton", "mpich-singleton",          "hydra-cliques",
      "hydra-nolocal",  "sbatch-no-launcher-mpich", "sbatch-no-launcher-ompi"};
  // The environment cannot tell that this MPI will not join this launcher. The audit does, by the
  // launcher's size.
  static const std::set<std::string> separate_worlds = {"mismatch-mpich-under-mpirun",
                                                        "mismatch-ompi-under-hydra",
                                                        "srun-pmix-mpich", "srun-none-mpich"};
  const ru_launch launch = launch_of(rank);
  EXPECT_STREQ(launch.garbled, "");
  if (untrusted.count(name) != 0) {
    EXPECT_EQ(launch.local_rank, -1);
  } else if (separate_worlds.count(name) != 0) {
    EXPECT_GT(launch.size, number(rank, "world_size"));
  } else {
    EXPECT_EQ(launch.local_rank, number(rank, "true_local_rank"));
    EXPECT_EQ(launch.local_size, number(rank, "true_local_size"));
    EXPECT_EQ(launch.rank, number(rank, "world_rank"));
    EXPECT_EQ(launch.size, number(rank, "world_size"));
  }
}

TEST(RecordedLaunches, AreRightOrUntrusted) {
  json_t *launches =
      json_load_file(SOURCE_DIR "/tests/unit/launcher/recorded_launches.json", 0, nullptr);
  EXPECT_GT(json_array_size(launches), 0U);
  for (size_t i = 0; i < json_array_size(launches); i++) {
    json_t *launch = json_array_get(launches, i);
    const std::string name = json_string_value(json_object_get(launch, "name"));
    SCOPED_TRACE(name);
    json_t *ranks = json_object_get(launch, "ranks");
    for (size_t rank = 0; rank < json_array_size(ranks); rank++)
      expect_right(name, json_array_get(ranks, rank));
  }
  json_decref(launches);
}

} // namespace recorded_launches_test
