#include "support.hpp"

extern "C" {
#include "launcher/launcher.h"
}

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace launcher_test {

using testing::HasSubstr;

ru_launch launch_of(const Variables &variables, const char *user_variable = nullptr) {
  return ru_launch_read(Env(variables), user_variable);
}

std::vector<int> numbers_of(const Variables &variables) {
  const ru_launch launch = launch_of(variables);
  return {launch.local_rank, launch.local_size, launch.rank, launch.size};
}

struct Family {
  Variables variables;
  std::vector<int> numbers;
};

// Innermost first, each with its own local rank.
std::vector<Family> families() {
  return {{{"TORCHELASTIC_RUN_ID=x", "LOCAL_RANK=101", "LOCAL_WORLD_SIZE=128", "RANK=7",
            "WORLD_SIZE=900"},
           {101, 128, 7, 900}},
          {{"OMPI_COMM_WORLD_LOCAL_RANK=102", "OMPI_COMM_WORLD_LOCAL_SIZE=128",
            "OMPI_COMM_WORLD_RANK=7", "OMPI_COMM_WORLD_SIZE=900", "PMIX_RANK=7"},
           {102, 128, 7, 900}},
          {{"MV2_COMM_WORLD_LOCAL_RANK=103", "MV2_COMM_WORLD_LOCAL_SIZE=128",
            "MV2_COMM_WORLD_RANK=7", "MV2_COMM_WORLD_SIZE=900"},
           {103, 128, 7, 900}},
          {{"MVP_COMM_WORLD_LOCAL_RANK=104"}, {104, -1, -1, -1}},
          {{"MPI_LOCALRANKID=105", "MPI_LOCALNRANKS=128", "PMI_RANK=7", "PMI_SIZE=900"},
           {105, 128, 7, 900}},
          {{"JSM_NAMESPACE_LOCAL_RANK=106", "JSM_NAMESPACE_LOCAL_SIZE=128", "JSM_NAMESPACE_RANK=7",
            "JSM_NAMESPACE_SIZE=900", "OMPI_COMM_WORLD_RANK=7"},
           {106, 128, 7, 900}},
          {{"FLUX_TASK_LOCAL_ID=107", "FLUX_TASK_RANK=7", "FLUX_JOB_SIZE=900"}, {107, -1, 7, 900}},
          {{"PALS_LOCAL_RANKID=108", "PMI_LOCAL_SIZE=128", "PALS_RANKID=7", "PMI_SIZE=900"},
           {108, 128, 7, 900}},
          {{"PMI_LOCAL_RANK=109", "PMI_LOCAL_SIZE=128", "PMI_RANK=7", "PMI_SIZE=900"},
           {109, 128, 7, 900}},
          {{"ALPS_APP_PE=7"}, {-1, -1, 7, -1}},
          {{"SLURM_LOCALID=110", "SLURM_PROCID=7", "SLURM_STEP_NUM_TASKS=900", "SLURM_STEP_ID=0",
            "SLURM_NODEID=3", "SLURM_STEP_TASKS_PER_NODE=4(x3),128,2"},
           {110, 128, 7, 900}}};
}

TEST(Launcher, ReadsEachFamily) {
  for (const Family &family : families())
    EXPECT_EQ(numbers_of(family.variables), family.numbers) << family.variables[0];
}

TEST(Launcher, InnermostWins) {
  const std::vector<Family> all = families();
  for (size_t inner = 0; inner < all.size(); inner++) {
    for (size_t outer = inner + 1; outer < all.size(); outer++) {
      Variables both = all[outer].variables;
      both.insert(both.end(), all[inner].variables.begin(), all[inner].variables.end());
      EXPECT_EQ(numbers_of(both), all[inner].numbers) << inner << " inside " << outer;
    }
  }
}

TEST(Launcher, FluxLocalSizeFollowsOnlyFromOneNodeOrOneTaskEach) {
  for (const auto &[nodes, local_size] : {std::pair{"1", 8}, {"8", 1}, {"2", -1}, {"0", -1}})
    EXPECT_EQ(launch_of({"FLUX_TASK_LOCAL_ID=0", "FLUX_JOB_SIZE=8",
                         std::string("FLUX_JOB_NNODES=") + nodes})
                  .local_size,
              local_size);
}

TEST(Launcher, ReadsSlurmsGpusPerTask) {
  const auto gpus = [](Variables variables) {
    variables.insert(variables.end(), {"SLURM_LOCALID=0", "SLURM_STEP_NUM_TASKS=1"});
    EXPECT_EQ(launch_of(variables, "SLURM_LOCALID").gpus_per_rank,
              launch_of(variables).gpus_per_rank);
    return launch_of(variables).gpus_per_rank;
  };
  EXPECT_EQ(gpus({"SLURM_GPUS_PER_TASK=a100:2"}), 2);
  EXPECT_EQ(gpus({"SLURM_GPUS_PER_TASK=4", "SLURMD_TRES_BIND=gres/gpu:per_task:3+nic:none"}), 3);
  EXPECT_EQ(gpus({"SLURMD_TRES_BIND=gpu:map_gpu:2"}), 0);
}

TEST(Launcher, FluxInsideMpirunIsFlux) {
  EXPECT_EQ(
      launch_of({"OMPI_COMM_WORLD_LOCAL_RANK=0", "OMPI_COMM_WORLD_RANK=0", "FLUX_TASK_LOCAL_ID=3"})
          .local_rank,
      3);
}

TEST(Launcher, FluxInsideMpirunIsFluxWithItsOwnPmixToo) {
  EXPECT_EQ(launch_of({"OMPI_COMM_WORLD_LOCAL_RANK=0", "OMPI_COMM_WORLD_RANK=0",
                       "FLUX_TASK_LOCAL_ID=3", "PMIX_RANK=3"})
                .local_rank,
            3);
}

TEST(Launcher, TrustsNoStaleOrGenericVariable) {
  const std::string step = "SLURM_STEP_NUM_TASKS=4";
  for (const Variables &variables : std::vector<Variables>{
           {},
           {"LOCAL_RANK=1"},
           {"PMI_RANK=1", "PMI_SIZE=4"},
           {"SLURM_LOCALID=0", "SLURM_PROCID=0", "SLURM_NTASKS=4"},
           {"SLURM_LOCALID=0", step, "SLURM_STEP_ID=4294967290"},
           {"SLURM_LOCALID=0", step, "SLURM_STEP_ID=-6"},
           {"SLURM_LOCALID=0", step, "SLURM_PROCID=0", "PMIX_RANK=3"},
           {"SLURM_LOCALID=0", step, "SLURM_PROCID=0", "PMI_RANK=3"},
           {"SLURM_LOCALID=0", step, "SLURM_PROCID=0", "OMPI_COMM_WORLD_RANK=3"}}) {
    const ru_launch launch = launch_of(variables);
    EXPECT_EQ(launch.local_rank, -1) << testing::PrintToString(variables);
    EXPECT_EQ(launch.size, -1) << testing::PrintToString(variables);
    EXPECT_STREQ(launch.garbled, "");
  }
}

TEST(Launcher, DistrustsHydraWhereMpichCutsNodes) {
  EXPECT_EQ(launch_of({"MPI_LOCALRANKID=1", "MPIR_CVAR_NUM_CLIQUES=2"}).local_rank, -1);
  EXPECT_EQ(launch_of({"MPI_LOCALRANKID=1", "MPIR_CVAR_NOLOCAL=TRUE"}).local_rank, -1);
  EXPECT_EQ(launch_of({"MPI_LOCALRANKID=1", "MPIR_CVAR_NOLOCAL=0"}).local_rank, 1);
  EXPECT_EQ(launch_of({"MPI_LOCALRANKID=1", "MPIR_CVAR_NUM_CLIQUES=1"}).local_rank, 1);
  EXPECT_EQ(launch_of({"MPI_LOCALRANKID=1", "MPIR_CVAR_ODD_EVEN_CLIQUES=1"}).local_rank, -1);
}

TEST(Launcher, GarbledVariableIsNamedAndNeverReplacedByAnOuterOne) {
  for (const std::string value : {"x", "-1", "1.5", "0x1", "1 2", "99999999999"}) {
    const ru_launch launch =
        launch_of({"MPI_LOCALRANKID=" + value, "SLURM_LOCALID=0", "SLURM_STEP_NUM_TASKS=1"});
    EXPECT_EQ(launch.local_rank, -1) << value;
    EXPECT_THAT(launch.garbled,
                testing::AllOf(HasSubstr("MPI_LOCALRANKID"), HasSubstr("\"" + value + "\"")));
  }
  const ru_launch beyond = launch_of({"MPI_LOCALRANKID=4", "MPI_LOCALNRANKS=4"});
  EXPECT_EQ(beyond.local_rank, -1);
  EXPECT_THAT(beyond.garbled, testing::ContainsRegex("MPI_LOCALRANKID[^0-9]+4[^0-9]+4"));
}

TEST(Launcher, IgnoresBlanks) {
  EXPECT_EQ(launch_of({"MPI_LOCALRANKID= 012\r\n"}).local_rank, 12);
  EXPECT_EQ(launch_of({"OMPI_COMM_WORLD_LOCAL_RANK=", "MPI_LOCALRANKID=2"}).local_rank, 2);
}

TEST(Launcher, UsersVariableBeatsKnownOnes) {
  const Variables hydra = {"MPI_LOCALRANKID=1", "PMI_RANK=5", "PMI_SIZE=8", "SEAT=3"};
  const ru_launch launch = launch_of(hydra, "SEAT");
  EXPECT_EQ(launch.local_rank, 3);
  EXPECT_EQ(launch.size, 8);
  EXPECT_STREQ(launch.variable, "SEAT");
  const ru_launch unset = launch_of(hydra, "CHAIR");
  EXPECT_EQ(unset.local_rank, 1);
  EXPECT_THAT(unset.garbled, HasSubstr("CHAIR"));
}

TEST(Launcher, ALoneProcessNeedsNoUsersVariable) {
  EXPECT_STREQ(launch_of({}, "SEAT").garbled, "");
  EXPECT_STREQ(launch_of({"MPI_LOCALRANKID=0", "PMI_SIZE=1"}, "SEAT").garbled, "");
  EXPECT_THAT(launch_of({"MPI_LOCALRANKID=0", "PMI_SIZE=2"}, "SEAT").garbled, HasSubstr("SEAT"));
}

TEST(Launcher, ARankFromAnUnknownLauncherIsLoneOnlyInAWorldOfOne) {
  const auto is_lone = [](const Variables &variables) {
    const ru_launch launch = launch_of(variables);
    return ru_launch_is_lone(Env(variables), &launch);
  };
  EXPECT_TRUE(is_lone({}));
  for (const char *rank : {"PMI_RANK=0", "PMIX_RANK=0", "OMPI_COMM_WORLD_RANK=0"}) {
    EXPECT_FALSE(is_lone({rank})) << rank;
    for (const std::string size : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"}) {
      EXPECT_TRUE(is_lone({rank, size + "=1"})) << rank << ", " << size;
      EXPECT_FALSE(is_lone({rank, size + "=2"})) << rank << ", " << size;
    }
  }
}

TEST(Slurm, CountsItsRankListBeforeAnOffsetNodeId) {
  EXPECT_EQ(launch_of({"SLURM_LOCALID=1", "SLURM_STEP_NUM_TASKS=5", "SLURM_GTIDS=2,3,4",
                       "SLURM_NODEID=7", "SLURM_STEP_TASKS_PER_NODE=3"})
                .local_size,
            3);
}

TEST(Slurm, IndexesTasksPerNode) {
  const std::vector<int> expected = {2, 2, 2, 1, 16, 16, -1};
  for (size_t node = 0; node < expected.size(); node++)
    EXPECT_EQ(ru_slurm_tasks_on_node("2(x3),1,16(x2)", static_cast<int>(node)), expected[node]);
  for (const char *garbled : {"", "(", "2(", "2(x", "2(x)", "2(3)", "2(x3", "x", "(x2)"})
    EXPECT_EQ(ru_slurm_tasks_on_node(garbled, 0), -1) << garbled;
  EXPECT_EQ(ru_slurm_tasks_on_node(nullptr, 0), -1);
  EXPECT_EQ(ru_slurm_tasks_on_node("2", -1), -1);
}

// Each makes a process look as if that launcher had started it.
constexpr const char *srun = "SLURM_LOCALID=0", *mpirun = "OMPI_COMM_WORLD_LOCAL_RANK=0",
                     *hydra = "MPI_LOCALRANKID=0";

uint64_t key(const Env &env, const char *launcher, const char *host = "A", int local_size = 2) {
  ru_launch launch = launch_of({launcher, "SLURM_STEP_NUM_TASKS=2"});
  launch.local_size = local_size;
  return ru_meeting_key(env, &launch, host);
}

TEST(MeetingKey, DiffersByHostJobAndStep) {
  const Env step{"SLURM_JOB_ID=1", "SLURM_STEP_ID=11", "SLURM_LOCALID=0"};
  const uint64_t first = key(step, srun);
  EXPECT_EQ(first, key({"SLURM_JOB_ID=1", "SLURM_STEP_ID=11", "SLURM_LOCALID=1"}, srun));
  EXPECT_NE(first, key(step, srun, "B"));
  EXPECT_NE(first, key({"SLURM_JOB_ID=11", "SLURM_STEP_ID=1"}, srun));
  EXPECT_NE(key({"PMIX_NAMESPACE=7", "PMIX_SERVER_URI2=a:1"}, mpirun),
            key({"PMIX_NAMESPACE=7", "PMIX_SERVER_URI2=a:2"}, mpirun));
}

struct JobName {
  Variables launcher; // what makes a process look started by it
  Variables names;    // of the variables that identify the job; it has no name without the first
};

std::vector<JobName> job_names() {
  return {{{"TORCHELASTIC_RUN_ID=1", "LOCAL_RANK=0"},
           {"MASTER_PORT", "MASTER_ADDR", "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT"}},
          {{mpirun}, {"PMIX_NAMESPACE", "PMIX_SERVER_URI2", "PMIX_SERVER_URI4"}},
          {{hydra}, {"PMI_PORT"}},
          {{"MV2_COMM_WORLD_LOCAL_RANK=0"}, {"PMI_PORT"}},
          {{"MVP_COMM_WORLD_LOCAL_RANK=0"}, {"PMI_PORT"}},
          {{"FLUX_TASK_LOCAL_ID=0"}, {"FLUX_JOB_ID", "FLUX_URI", "FLUX_JOB_TMPDIR"}},
          {{"JSM_NAMESPACE_LOCAL_RANK=0"}, {"PMIX_NAMESPACE", "PMIX_SERVER_URI2", "LSB_JOBID"}},
          {{"PALS_LOCAL_RANKID=0"}, {"PALS_APID"}},
          {{srun, "SLURM_STEP_NUM_TASKS=2"},
           {"SLURM_STEP_ID", "SLURM_JOB_ID", "SLURM_RESTART_COUNT", "SLURM_CLUSTER_NAME",
            "SLURMD_NODENAME"}}};
}

// The variable `changed` has this value, and the others have 1.
uint64_t key_of(const JobName &job, const std::string &changed = "", const char *value = "") {
  Variables variables;
  for (const std::string &name : job.names)
    variables.push_back(name + "=" + (name == changed ? value : "1"));
  ru_launch launch = launch_of(job.launcher);
  launch.local_size = 2;
  return ru_meeting_key(Env(variables), &launch, "A");
}

TEST(MeetingKey, DiffersByEveryVariableThatIdentifiesTheJob) {
  for (const JobName &job : job_names())
    for (const std::string &name : job.names)
      EXPECT_NE(key_of(job, name, "2"), key_of(job)) << job.launcher[0] << ", " << name;
}

TEST(MeetingKey, NeedsOnlyTheFirstOfThoseVariables) {
  for (const JobName &job : job_names())
    for (const std::string &name : job.names)
      EXPECT_EQ(key_of(job, name, "") == 0, name == job.names[0])
          << job.launcher[0] << ", " << name;
}

// A socket pair's peer is the process that made it, so the caller stands for the launcher's proxy.
uint64_t key_under_own_proxy(const char *launcher) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    return 0;
  const Variables variables = {"PMI_FD=" + std::to_string(ends[0])};
  const uint64_t made = key(Env(variables), launcher);
  close(ends[0]);
  close(ends[1]);
  return made;
}

TEST(MeetingKey, DiffersByTheLaunchersProxy) {
  for (const char *launcher :
       {hydra, "MV2_COMM_WORLD_LOCAL_RANK=0", "MVP_COMM_WORLD_LOCAL_RANK=0"}) {
    const uint64_t ours = key_under_own_proxy(launcher);
    EXPECT_NE(ours, 0U) << launcher;
    EXPECT_EQ(ours, key_under_own_proxy(launcher)) << launcher;
    const pid_t other_proxy = fork();
    if (other_proxy == 0)
      _exit(key_under_own_proxy(launcher) == ours ? 1 : 0);
    int status = -1;
    waitpid(other_proxy, &status, 0);
    EXPECT_EQ(status, 0) << launcher;
  }
}

TEST(MeetingKey, NeverComesFromAnOuterLauncherOrWithoutASize) {
  const Env step{"SLURM_JOB_ID=1", "SLURM_STEP_ID=0", "PMI_FD=999"};
  EXPECT_EQ(key(step, mpirun), 0U);
  EXPECT_EQ(key(step, hydra), 0U);
  EXPECT_EQ(key(step, srun, "A", -1), 0U);
}

TEST(MeetingKey, GoesByTheLaunchersNameForTheNodeWhereThereIsOne) {
  const Env first{"SLURM_STEP_ID=0", "SLURMD_NODENAME=node1"};
  EXPECT_EQ(key(first, srun, "container1"), key(first, srun, "container2"));
  EXPECT_NE(key(first, srun), key({"SLURM_STEP_ID=0", "SLURMD_NODENAME=node2"}, srun));
}

uint64_t key_of(const Variables &variables) {
  const ru_launch launch = launch_of(variables);
  return ru_meeting_key(Env(variables), &launch, "A");
}

TEST(MeetingKey, IsSrunsWhereSrunSetsCraysVariables) {
  const Variables step{"SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=2", "SLURM_GTIDS=0,1",
                       "SLURM_LOCALID=1"};
  const auto with = [&step](Variables more) {
    more.insert(more.end(), step.begin(), step.end());
    return key_of(more);
  };
  EXPECT_NE(with({}), 0U);
  EXPECT_EQ(with({"PMI_LOCAL_RANK=1", "PMI_LOCAL_SIZE=2"}), with({}));
  EXPECT_EQ(with({"PALS_LOCAL_RANKID=1", "PMI_LOCAL_SIZE=2"}), with({}));
  // These are from a launcher inside the step.
  EXPECT_EQ(with({"PMI_LOCAL_RANK=0", "PMI_LOCAL_SIZE=2"}), 0U);
  EXPECT_EQ(with({"PMI_LOCAL_RANK=1", "PMI_LOCAL_SIZE=4"}), 0U);
}

TEST(Launcher, OnlyAChildOfSrunsShellIsInteractive) {
  const std::string tasks = "SLURM_STEP_NUM_TASKS=4";
  const std::string pty = "SLURM_PTY_PORT=4000";
  const std::string shell = "SLURM_TASK_PID=" + std::to_string(getpid() + 1);
  const std::string itself = "SLURM_TASK_PID=" + std::to_string(getpid());
  EXPECT_TRUE(launch_of({tasks, pty, shell, "SLURM_PROCID=0"}).is_interactive);
  EXPECT_FALSE(launch_of({tasks, pty, itself, "SLURM_PROCID=0"}).is_interactive);
  EXPECT_FALSE(launch_of({tasks, pty, shell, "SLURM_PROCID=1"}).is_interactive);
  EXPECT_FALSE(launch_of({tasks, shell, "SLURM_PROCID=0"}).is_interactive);
}

} // namespace launcher_test
