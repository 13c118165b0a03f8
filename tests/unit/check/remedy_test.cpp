extern "C" {
#include "check/remedies/remedy.h"
}

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace remedy_test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// By default: an MPI that claims CUDA support, and read the very first buffer on the CPU.
struct Remedy : testing::Test {
  ru_evidence seen = {};
  ru_failure failure = {RUNUP_MEMORY_PLAIN, RU_PATH_SELF, RU_CAUSE_CPU_TOUCH, false, false};

  Remedy() {
    seen.vendor = &ru_nvidia;
    seen.claim = RUNUP_CLAIM_YES;
  }

  std::string under(const char *library, std::vector<const char *> env = {}) {
    env.push_back(nullptr);
    seen.env = env.data();
    seen.mpi = ru_mpi_identify(library);
    char text[2048] = "";
    ru_append_remedies(&seen, &failure, text, sizeof text);
    return text;
  }
};

constexpr const char *open_mpi = "Open MPI v5.0.8", *mpich = "MPICH Version: 4.2.1",
                     *cray = "CRAY MPICH version 8.1", *intel = "Intel(R) MPI Library 2021.13",
                     *mvapich2 = "MVAPICH2 Version : 2.3.6", *mvapich = "MVAPICH Version: 3.0";
constexpr const char *cray_on = "MPICH_GPU_SUPPORT_ENABLED=1";

TEST_F(Remedy, NoneWithoutEvidence) {
  seen.gtl = &ru_nvidia;
  EXPECT_EQ(under(open_mpi), "");
  EXPECT_EQ(under(mpich), "");
  EXPECT_EQ(under(cray, {cray_on}), "");
  EXPECT_EQ(under(intel, {"I_MPI_OFFLOAD=2"}), "");
  EXPECT_EQ(under(mvapich2, {"MV2_USE_CUDA= 1\r"}), "");
  EXPECT_EQ(under(mvapich, {"MVP_ENABLE_GPU=1"}), "");
}

TEST_F(Remedy, EachLibraryGetsItsOwnSwitchAlone) {
  seen.gtl = &ru_nvidia;
  const std::vector<const char *> off = {"MPIR_CVAR_ENABLE_GPU=0",
                                         "OMPI_MCA_opal_cuda_support=False"};
  const std::pair<const char *, const char *> switches[] = {
      {open_mpi, "opal_cuda_support"},
      {mpich, "MPIR_CVAR_ENABLE_GPU"},
      {cray, "MPICH_GPU_SUPPORT_ENABLED"},
      {intel, "I_MPI_OFFLOAD"},
      {mvapich2, "MV2_USE_CUDA"},
      {mvapich, "MVP_ENABLE_GPU"},
      {"Open MPI v10.4, package: IBM Spectrum MPI", "--smpiargs=-gpu"}};
  for (const auto &own : switches)
    for (const auto &other : switches)
      EXPECT_EQ(under(own.first, off).find(other.second) != std::string::npos, &own == &other)
          << own.first << ", " << other.second;
}

TEST_F(Remedy, OpenMpiThatSaysNo) {
  seen.claim = RUNUP_CLAIM_NO;
  EXPECT_THAT(under(open_mpi), AllOf(HasSubstr("--with-cuda"), Not(HasSubstr("opal_cuda"))));
  seen.mpi_built_for_gpu = true;
  EXPECT_THAT(under(open_mpi), AllOf(HasSubstr("opal_cuda_support 1"), Not(HasSubstr("--with"))));
  EXPECT_THAT(under(open_mpi, {"OMPI_MCA_opal_cuda_support=1"}),
              AllOf(HasSubstr("show_load_errors"), Not(HasSubstr("opal_cuda"))));
}

TEST_F(Remedy, AmdGetsNoAdviceAboutCuda) {
  seen.vendor = &ru_amd;
  seen.claim = RUNUP_CLAIM_NO;
  EXPECT_THAT(under(open_mpi, {"OMPI_MCA_opal_cuda_support=0"}), HasSubstr("--with-rocm"));
  EXPECT_THAT(under(open_mpi, {"UCX_TLS=rc,cuda"}), HasSubstr("rocm_copy"));
  EXPECT_THAT(under(mpich), HasSubstr("--with-hip"));
  EXPECT_THAT(under(mvapich2), HasSubstr("MV2_USE_ROCM"));
  EXPECT_THAT(under(cray), AllOf(HasSubstr("-lmpi_gtl_hsa"), Not(HasSubstr("cuda"))));
}

TEST_F(Remedy, CrayLibraryMissingOrOfTheOtherVendor) {
  EXPECT_THAT(under(cray), AllOf(HasSubstr("craype-accel-nvidia"), HasSubstr("-lmpi_gtl_cuda")));
  seen.gtl = &ru_amd;
  EXPECT_THAT(under(cray, {cray_on}), AllOf(HasSubstr("AMD"), HasSubstr("-lmpi_gtl_cuda")));
}

TEST_F(Remedy, UcxTransportList) {
  for (const char *without : {"UCX_TLS=rc,sm", "UCX_TLS=rc,cuda_ipc", "UCX_TLS=^cuda",
                              "UCX_TLS= ^cuda_ipc, CUDA_COPY", "UCX_TLS=^cuda_ipc,cuda"})
    EXPECT_THAT(under(open_mpi, {without}), HasSubstr("UCX_TLS")) << without;
  for (const char *with : {"UCX_TLS=rc,cuda", "UCX_TLS=sm, cuda_copy\r", "UCX_TLS=all",
                           "UCX_TLS=^cuda_ipc", "UCX_TLS=^tcp", "UCX_TLS="})
    EXPECT_EQ(under(open_mpi, {with}), "") << with;
}

TEST_F(Remedy, UcxExclusionsAreToBeRemovedAndNotAddedTo) {
  for (const char *exclusion : {"UCX_TLS=^cuda", "UCX_TLS= ^tcp,cuda_copy"})
    EXPECT_THAT(under(open_mpi, {exclusion}), AllOf(HasSubstr("^"), Not(HasSubstr("cuda_ipc"))));
  EXPECT_THAT(under(open_mpi, {"UCX_TLS=rc"}), AllOf(HasSubstr("cuda_ipc"), Not(HasSubstr("^"))));
  seen.ucx_loaded = true;
  EXPECT_THAT(under(open_mpi, {"UCX_MODULES=^cuda"}),
              AllOf(HasSubstr("UCX_MODULES"), Not(HasSubstr("ucx_info"))));
}

TEST_F(Remedy, UcxIsBlamedOnlyWhereItMayBeInUse) {
  EXPECT_EQ(under(open_mpi, {"UCX_TLS=rc", "OMPI_MCA_pml=ob1"}), "");
  EXPECT_EQ(under(open_mpi, {"UCX_TLS=rc", "OMPI_MCA_pml=^ucx"}), "");
  EXPECT_EQ(under(mpich, {"UCX_TLS=rc"}), "");
  seen.ucx_loaded = true;
  EXPECT_THAT(under(mpich, {"UCX_TLS=rc"}), HasSubstr("UCX_TLS"));
  EXPECT_THAT(under(mpich), HasSubstr("ucx_info"));
  seen.ucx_gpu_module_loaded = true;
  EXPECT_EQ(under(mpich), "");
}

TEST_F(Remedy, IsolationIsBlamedOnlyForWhatIpcCanCause) {
  const std::vector<const char *> per_task = {"SLURM_GPUS_PER_TASK=1"};
  seen.peers_hidden = true;
  failure.path = RU_PATH_ON_NODE;
  EXPECT_EQ(under(open_mpi, per_task), "");
  failure.cause = RU_CAUSE_MPI_ERROR;
  EXPECT_THAT(under(open_mpi, per_task), HasSubstr("--gres-flags"));
  failure.path = RU_PATH_BETWEEN_NODES;
  EXPECT_EQ(under(open_mpi, per_task), "");
}

TEST_F(Remedy, KokkosOptionOnlyWhereItsMemoryAloneFails) {
  seen.kokkos_uses_pool = true;
  failure.memory = RUNUP_MEMORY_PROGRAM;
  EXPECT_EQ(under(open_mpi), "");
  failure.some_works = failure.plain_works = true;
  EXPECT_THAT(under(open_mpi), HasSubstr("IMPL_CUDA_MALLOC_ASYNC=OFF"));
  seen.vendor = &ru_amd;
  EXPECT_THAT(under(open_mpi), HasSubstr("IMPL_HIP_MALLOC_ASYNC=OFF"));
  failure.memory = RUNUP_MEMORY_MANAGED;
  EXPECT_THAT(under(open_mpi), Not(HasSubstr("Kokkos")));
}

TEST_F(Remedy, PoolMemoryGetsTheSwitchOfTheProcessesLanguage) {
  failure = {RUNUP_MEMORY_POOL, RU_PATH_ON_NODE, RU_CAUSE_MPI_ERROR, true, true};
  const auto kokkos = HasSubstr("Kokkos"), julia = HasSubstr("JULIA_CUDA_MEMORY_POOL=none"),
             python = HasSubstr("PYTORCH_CUDA_ALLOC_CONF");
  EXPECT_THAT(under(open_mpi), AllOf(kokkos, Not(julia), Not(python)));
  seen.is_julia = true;
  EXPECT_THAT(under(open_mpi), AllOf(Not(kokkos), julia, Not(python)));
  std::swap(seen.is_julia, seen.is_python);
  EXPECT_THAT(under(open_mpi), AllOf(Not(kokkos), Not(julia), python));
  failure.memory = RUNUP_MEMORY_PROGRAM;
  EXPECT_THAT(under(open_mpi), python);
  failure.memory = RUNUP_MEMORY_MANAGED;
  EXPECT_THAT(under(open_mpi), Not(python));
}

} // namespace remedy_test
