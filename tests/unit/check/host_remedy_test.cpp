extern "C" {
#include "check/remedies/remedy.h"
}

#include <gmock/gmock.h>

#include <string>

namespace host_remedy_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr size_t kSmall = 8, kLarge = 12 << 10;

struct HostRemedy : testing::Test {
  ru_evidence seen = {};
  const char *no_variables = nullptr;

  HostRemedy() {
    seen.vendor = &ru_nvidia;
    seen.env = &no_variables;
  }

  std::string at(int path, size_t bytes, const char *library = "Open MPI v5.0.8") {
    seen.mpi = ru_mpi_identify(library);
    char text[2048] = "";
    ru_append_host_remedies(&seen, path, bytes, text, sizeof text);
    return text;
  }
};

TEST_F(HostRemedy, EachLibraryHasItsOwnWayRoundTheSingleCopy) {
  const std::pair<const char *, const char *> ways[] = {
      {"Open MPI v4.1.4", "btl_vader_single_copy_mechanism none"},
      {"Open MPI v5.0.8", "smsc ^cma"},
      {"MPICH Version: 4.2.1", "MPIR_CVAR_CH4_CMA_ENABLE=0"},
      {"CRAY MPICH version 8.1", "MPICH_SMP_SINGLE_COPY_MODE=NONE"},
      {"MVAPICH2 Version : 2.3.6", "MV2_SMP_USE_CMA=0"}};
  for (const auto &own : ways)
    for (const auto &other : ways)
      EXPECT_EQ(at(RU_PATH_ON_NODE, kLarge, own.first).find(other.second) != std::string::npos,
                &own == &other)
          << own.first << ", " << other.second;
  seen.ucx_loaded = seen.ucx_selected = true;
  EXPECT_THAT(at(RU_PATH_ON_NODE, kLarge),
              AllOf(HasSubstr("UCX_TLS=^cma"), Not(HasSubstr("smsc"))));
}

TEST_F(HostRemedy, AConfinementIsNamedOnlyWhereItIsSeenAndCanBeTheCause) {
  const struct {
    bool ru_confinement::*seen;
    int path;
    const char *words;
  } rows[] = {{&ru_confinement::filters_system_calls, RU_PATH_ON_NODE, "SYS_PTRACE"},
              {&ru_confinement::has_user_namespace, RU_PATH_ON_NODE, "--sharens"},
              {&ru_confinement::ptrace_restricted, RU_PATH_ON_NODE, "ptrace_scope"},
              {&ru_confinement::little_shared_memory, RU_PATH_ON_NODE, "--shm-size"},
              {&ru_confinement::little_locked_memory, RU_PATH_BETWEEN_NODES, "ulimit -l"},
              {&ru_confinement::has_container_bridge, RU_PATH_BETWEEN_NODES, "docker0"}};
  for (const auto &row : rows) {
    seen.confinement = {};
    EXPECT_THAT(at(row.path, kLarge), Not(HasSubstr(row.words)));
    seen.confinement.*row.seen = true;
    for (const int path : {RU_PATH_SELF, RU_PATH_ON_NODE, RU_PATH_BETWEEN_NODES})
      EXPECT_EQ(at(path, kLarge).find(row.words) != std::string::npos, path == row.path)
          << row.words;
  }
}

TEST_F(HostRemedy, SmallMessagesAreNotBlamedOnTheProtocolForLargeOnes) {
  const std::string general = at(RU_PATH_SELF, kSmall);
  EXPECT_NE(general, "");
  seen.confinement.filters_system_calls = seen.confinement.little_locked_memory = true;
  EXPECT_EQ(at(RU_PATH_ON_NODE, kSmall), general);
  EXPECT_EQ(at(RU_PATH_BETWEEN_NODES, kSmall), general);
}

TEST_F(HostRemedy, ADeathAtTheStartGetsOnlyWhatIsSeen) {
  const struct {
    bool ru_confinement::*seen;
    const char *words;
    bool has_variables;
  } rows[] = {{&ru_confinement::filters_system_calls, "SYS_PTRACE", true},
              {&ru_confinement::has_user_namespace, "UCX_POSIX_USE_PROC_LINK=n", true},
              {&ru_confinement::little_shared_memory, "--shm-size", true},
              {&ru_confinement::little_locked_memory, "ulimit -l", false},
              {&ru_confinement::little_address_space, "ulimit -v", false},
              {&ru_confinement::few_files, "ulimit -n", false}};
  seen.mpi = ru_mpi_identify("Open MPI v5.0.8");
  for (const auto &own : rows) {
    seen.confinement = {};
    seen.confinement.*own.seen = true;
    char text[2048] = "";
    EXPECT_EQ(ru_append_start_remedies(&seen, false, text, sizeof text) != 0, own.has_variables);
    for (const auto &other : rows)
      EXPECT_EQ(std::string(text).find(other.words) != std::string::npos, &own == &other)
          << other.words;
  }
}

} // namespace host_remedy_test
