#include <runup/runup.h>

extern "C" {
#include "placement/meeting_key.h"
#include "placement/offers.h"
}

#include <gmock/gmock.h>

#include <array>
#include <string>
#include <vector>

namespace {

using testing::HasSubstr;
using Ordinals = std::vector<int>;

class Env {
public:
  Env(std::initializer_list<const char *> variables) : list(variables) {
    list.push_back(nullptr);
  }
  operator ru_env() const {
    return list.data();
  }

private:
  std::vector<const char *> list;
};

ru_device device(const char *architecture, const char *uuid = "",
                 const char *pci = "0000:01:00.0") {
  ru_device made{};
  RU_FORMAT(made.architecture, "%s", architecture);
  RU_FORMAT(made.uuid, "%s", uuid);
  RU_FORMAT(made.pci, "%s", pci);
  return made;
}

ru_device integrated(const char *architecture) {
  ru_device made = device(architecture);
  made.integrated = true;
  return made;
}

Ordinals usable(const std::vector<ru_device> &devices, const ru_ordinals &allowed = {}) {
  ru_ordinals list;
  ru_list_usable(devices.data(), static_cast<int>(devices.size()), &allowed, &list);
  return {list.at, list.at + list.count};
}

std::string explain(const Env &env, ru_vendor vendor) {
  std::array<char, 400> text{};
  ru_explain_masks(env, vendor, text.data(), text.size());
  return text.data();
}

TEST(Offers, ADesktopApuYieldsOnlyToARealGpu) {
  EXPECT_EQ(usable({device("gfx90c:xnack-"), device("gfx90a:sramecc+:xnack-")}), Ordinals{1});
  EXPECT_EQ(usable({device("gfx1100"), integrated("gfx1299")}), Ordinals{0});
  EXPECT_EQ(usable({integrated("gfx1036")}), Ordinals{0});
  EXPECT_EQ(usable({integrated("gfx942"), device("gfx942")}), (Ordinals{0, 1}));
  EXPECT_EQ(usable({integrated("sm_87"), device("sm_80")}), (Ordinals{0, 1}));
  EXPECT_EQ(usable({device("gfx1036"), device("gfx1100")}, {1, {0}}), Ordinals{0});
}

TEST(Offers, DevicesDifferByPciIdUuidOrPlace) {
  const std::array<ru_device, 4> seen{device("sm_80", "MIG-1"), device("sm_80", "MIG-2"),
                                      device("sm_80", "MIG-2", "0000:02:00.0"),
                                      device("sm_80", "MIG-1")};
  for (int a = 0; a < 4; a++)
    for (int b = 0; b < a; b++)
      EXPECT_NE(ru_device_identity(seen.data(), a, Env{}),
                ru_device_identity(seen.data(), b, Env{}));
  EXPECT_EQ(ru_device_identity(seen.data(), 1, Env{}),
            ru_device_identity(&seen[1], 0, Env{"CUDA_VISIBLE_DEVICES=1"}));
}

TEST(Offers, PartitionsWithoutAUuidAreToldApartBeneathBothMasks) {
  const std::vector<ru_device> alike(4, device("gfx942", "GPU-0000000000000000"));
  const uint64_t third = ru_device_identity(alike.data(), 2, Env{});
  EXPECT_EQ(ru_device_identity(alike.data(), 0, Env{"ROCR_VISIBLE_DEVICES=2"}), third);
  EXPECT_EQ(
      ru_device_identity(alike.data(), 0, Env{"ROCR_VISIBLE_DEVICES=3,2", "HIP_VISIBLE_DEVICES=1"}),
      third);
  EXPECT_NE(ru_device_identity(alike.data(), 0, Env{"ROCR_VISIBLE_DEVICES=1"}), third);
}

TEST(Offers, TheRuntimeKnowsXnackBetterThanTheVariable) {
  const ru_device off = device("gfx90a:sramecc+:xnack-");
  const ru_device on = device("gfx942:xnack+");
  const ru_device nvidia = device("sm_90");
  EXPECT_STREQ(ru_device_xnack(&off, Env{"HSA_XNACK=1"}), "off");
  EXPECT_STREQ(ru_device_xnack(&on, Env{}), "on");
  EXPECT_STREQ(ru_device_xnack(&nvidia, Env{"HSA_XNACK=1"}), "");
}

TEST(Offers, MasksAreExplainedOnlyWhereTheyMislead) {
  EXPECT_THAT(explain({"CUDA_VISIBLE_DEVICES="}, RU_VENDOR_NVIDIA), HasSubstr("is empty"));
  EXPECT_THAT(explain({"CUDA_VISIBLE_DEVICES=NoDevFiles"}, RU_VENDOR_AMD),
              HasSubstr("hides every"));
  EXPECT_THAT(explain({"ROCR_VISIBLE_DEVICES=1,2", "HIP_VISIBLE_DEVICES=1,2"}, RU_VENDOR_AMD),
              HasSubstr("stack: HIP_VISIBLE_DEVICES"));
  EXPECT_EQ(explain({"ROCR_VISIBLE_DEVICES=0,1", "CUDA_VISIBLE_DEVICES=0,1"}, RU_VENDOR_AMD), "");
  EXPECT_EQ(explain({"ROCR_VISIBLE_DEVICES=2", "CUDA_VISIBLE_DEVICES=2"}, RU_VENDOR_NVIDIA), "");
  EXPECT_EQ(explain({"CUDA_VISIBLE_DEVICES=GPU-8932f937"}, RU_VENDOR_NVIDIA), "");
  EXPECT_EQ(explain({}, RU_VENDOR_AMD), "");
}

uint64_t key(const Env &env, ru_launcher launcher, const char *host = "A", int local_size = 2) {
  ru_launch launch{};
  launch.launcher = launcher;
  launch.name = "launcher";
  launch.local_size = local_size;
  return ru_meeting_key(env, &launch, host);
}

TEST(MeetingKey, DiffersByHostJobAndStep) {
  const Env step{"SLURM_JOB_ID=1", "SLURM_STEP_ID=11", "SLURM_LOCALID=0"};
  const uint64_t first = key(step, RU_LAUNCHER_SLURM);
  EXPECT_EQ(first,
            key({"SLURM_JOB_ID=1", "SLURM_STEP_ID=11", "SLURM_LOCALID=1"}, RU_LAUNCHER_SLURM));
  EXPECT_NE(first, key(step, RU_LAUNCHER_SLURM, "B"));
  EXPECT_NE(first, key({"SLURM_JOB_ID=11", "SLURM_STEP_ID=1"}, RU_LAUNCHER_SLURM));
  EXPECT_NE(key({"PMIX_NAMESPACE=7", "PMIX_SERVER_URI2=a:1"}, RU_LAUNCHER_OPEN_MPI),
            key({"PMIX_NAMESPACE=7", "PMIX_SERVER_URI2=a:2"}, RU_LAUNCHER_OPEN_MPI));
}

TEST(MeetingKey, NeverComesFromAnOuterLauncherOrWithoutASize) {
  const Env step{"SLURM_JOB_ID=1", "SLURM_STEP_ID=0", "PMI_FD=999"};
  EXPECT_EQ(key(step, RU_LAUNCHER_OPEN_MPI), 0U);
  EXPECT_EQ(key(step, RU_LAUNCHER_HYDRA), 0U);
  EXPECT_EQ(key(step, RU_LAUNCHER_SLURM, "A", -1), 0U);
}

} // namespace
