extern "C" {
#include "check/remedies/remedy.h"
}

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace peer_copies_test {

using testing::HasSubstr;

constexpr const char *open_mpi = "Open MPI v5.0.8";

struct PeerCopies : testing::Test {
  ru_evidence seen = {};

  PeerCopies() {
    seen.vendor = &ru_nvidia;
  }

  // The remedy, or "" if the copies are on.
  std::string under(const char *library, std::vector<const char *> env = {}) {
    env.push_back(nullptr);
    seen.env = env.data();
    seen.mpi = ru_mpi_identify(library);
    ru_text cause;
    ru_text remedy;
    return ru_find_peer_copies_off(&seen, &cause, &remedy) ? remedy.text : "";
  }
};

TEST_F(PeerCopies, EachLibraryGoesByItsOwnSwitchAlone) {
  const struct {
    const char *library;
    std::string name, off, on;
  } switches[] = {
      {open_mpi, "OMPI_MCA_btl_smcuda_use_cuda_ipc", "=0", "=1"},
      {"CRAY MPICH version 8.1", "MPICH_GPU_IPC_ENABLED", "=0", "=1"},
      {"Intel(R) MPI Library 2021.13", "I_MPI_OFFLOAD_IPC", "=0", "=1"},
      {"MVAPICH2 Version : 2.3.6", "MV2_CUDA_IPC", "=0", "=1"},
      {"MPICH Version: 4.2.1", "MPIR_CVAR_CH4_IPC_GPU_P2P_THRESHOLD", "=-1", "=0"},
      {"MVAPICH Version: 4.1", "MPIR_CVAR_CH4_IPC_GPU_P2P_THRESHOLD", "=2147483647", "=1048576"}};
  for (const auto &own : switches) {
    seen.ob1_selected = &own == switches;
    EXPECT_EQ(under(own.library, {(own.name + own.on).c_str()}), "");
    for (const auto &other : switches)
      EXPECT_EQ(under(own.library, {(other.name + other.off).c_str()}).find(other.name) !=
                    std::string::npos,
                own.name == other.name)
          << own.library << ", " << other.name;
  }
}

TEST_F(PeerCopies, UcxNeedsItsTransportOnlyWhereItCarriesTheMessages) {
  EXPECT_EQ(under(open_mpi, {"UCX_TLS=sm,cuda_copy"}), "");
  seen.ucx_selected = true;
  for (const char *list : {"UCX_TLS=sm,cuda_copy", "UCX_TLS=^cuda_ipc"})
    EXPECT_THAT(under(open_mpi, {list}), HasSubstr("cuda_ipc")) << list;
  for (const char *list : {"UCX_TLS=sm,cuda", "UCX_TLS=all", "UCX_TLS=^tcp", "OMPI_MCA_btl=self"})
    EXPECT_EQ(under(open_mpi, {list}), "") << list;
  seen.vendor = &ru_amd;
  EXPECT_THAT(under(open_mpi, {"UCX_TLS=sm,rocm_copy,cuda_ipc"}), HasSubstr("rocm_ipc"));
}

TEST_F(PeerCopies, Ob1NeedsItsComponentOnlyWhereOneExists) {
  seen.ob1_selected = true;
  EXPECT_EQ(under(open_mpi, {"OMPI_MCA_btl=self,sm"}), "");
  seen.mpi_built_for_gpu = true;
  EXPECT_THAT(under(open_mpi, {"OMPI_MCA_btl=self,sm"}), HasSubstr("smcuda"));
  EXPECT_EQ(under(open_mpi, {"OMPI_MCA_btl=^uct"}), "");
  EXPECT_EQ(under(open_mpi, {"OMPI_MCA_btl=self,sm", "OMPI_MCA_smsc_accelerator_priority=80"}), "");
  seen.vendor = &ru_amd;
  EXPECT_EQ(under(open_mpi, {"OMPI_MCA_btl=self,sm"}), "");
}

TEST_F(PeerCopies, UcxReachesPastAMaskButNotPastSlurm) {
  EXPECT_EQ(under(open_mpi, {"SLURM_GPUS_PER_TASK=1"}), "");
  seen.peers_hidden = true;
  EXPECT_THAT(under(open_mpi), HasSubstr("--keep-peers"));
  seen.ucx_selected = true;
  EXPECT_EQ(under(open_mpi), "");
  EXPECT_EQ(under(open_mpi, {"SLURM_GPUS_PER_TASK=1", "SLURM_GPU_BIND=none"}), "");
  EXPECT_THAT(under(open_mpi, {"SLURM_GPUS_PER_TASK=1"}), HasSubstr("--gpu-bind=none"));
}

} // namespace peer_copies_test
