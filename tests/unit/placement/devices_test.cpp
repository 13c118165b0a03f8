#include "support.hpp"

extern "C" {
#include "placement/devices/devices.h"
}

#include <memory>
#include <string>
#include <vector>

namespace devices_test {

using Ordinals = std::vector<int>;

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

using Devices = std::vector<ru_device>;

Devices identified(Devices devices, const Env &env = {}) {
  const bool is_amd = ru_starts_with(devices[0].architecture, "gfx");
  ru_identify_devices(is_amd ? &ru_amd : &ru_nvidia, env, devices.data(),
                      static_cast<int>(devices.size()));
  return devices;
}

Ordinals usable(const Devices &listed, const ru_ordinals &allowed = {}) {
  const Devices devices = identified(listed);
  ru_ordinals list;
  ru_list_usable(devices.data(), static_cast<int>(devices.size()), &allowed, &list);
  return {list.at, list.at + list.count};
}

TEST(Devices, ADesktopApuYieldsOnlyToARealGpu) {
  EXPECT_EQ(usable({device("gfx90c:xnack-"), device("gfx90a:sramecc+:xnack-")}), Ordinals{1});
  EXPECT_EQ(usable({device("gfx1100"), integrated("gfx1299")}), Ordinals{0});
  EXPECT_EQ(usable({integrated("gfx1036")}), Ordinals{0});
  EXPECT_EQ(usable({integrated("gfx942"), device("gfx942")}), (Ordinals{0, 1}));
  EXPECT_EQ(usable({integrated("sm_87"), device("sm_80")}), (Ordinals{0, 1}));
  EXPECT_EQ(usable({device("gfx1036"), device("gfx1100")}, {1, {0}}), Ordinals{0});
}

// The devices that local ranks 0, 1 and so on take in turn, where there is no plan.
Ordinals in_turn(const std::vector<size_t> &gib, int ranks, int integrated_one = -1) {
  const auto devices = std::make_unique<ru_devices>();
  for (const size_t size : gib) {
    devices->at[devices->count].integrated = devices->count == integrated_one;
    devices->at[devices->count++].memory_bytes = size << 30U;
  }
  const ru_ordinals all{};
  ru_list_usable(devices->at, devices->count, &all, &devices->usable);
  ru_set_small_devices_aside(devices.get(), ranks);
  return {devices->usable.at, devices->usable.at + devices->usable.count - devices->spare_count};
}

TEST(Devices, ASmallOneIsTakenLastAndOnlyToSpareTheBusiest) {
  EXPECT_EQ(in_turn({2, 48, 48}, 2), (Ordinals{1, 2}));
  EXPECT_EQ(in_turn({2, 48, 48}, 3), (Ordinals{0, 1, 2}));
  EXPECT_EQ(in_turn({2, 48, 48}, 4), (Ordinals{1, 2}));
  EXPECT_EQ(in_turn({2, 48, 48}, 5), (Ordinals{1, 2, 0}));
  EXPECT_EQ(in_turn({2, 48, 48}, -1), (Ordinals{1, 2, 0}));
  EXPECT_EQ(in_turn({4, 2, 11}, 1), Ordinals{2});
}

TEST(Devices, NoneIsSmallBesideTwiceItsSizeOrBesideTheHostsMemory) {
  EXPECT_EQ(in_turn({40, 80}, 1), (Ordinals{0, 1}));
  EXPECT_EQ(in_turn({16, 128}, 1, 1), (Ordinals{0, 1}));
}

TEST(Devices, DifferByPciIdUuidOrPlace) {
  const Devices seen =
      identified({device("sm_80", "MIG-1"), device("sm_80", "MIG-2"),
                  device("sm_80", "MIG-2", "0000:02:00.0"), device("sm_80", "MIG-1")});
  for (int a = 0; a < 4; a++)
    for (int b = 0; b < a; b++)
      EXPECT_NE(seen[a].identity, seen[b].identity);
  EXPECT_EQ(seen[1].identity, identified({seen[1]}, {"CUDA_VISIBLE_DEVICES=1"})[0].identity);
}

TEST(Devices, PartitionsWithoutAUuidAreToldApartBeneathBothMasks) {
  const Devices alike(4, device("gfx942", "GPU-0000000000000000"));
  const uint64_t third = identified(alike)[2].identity;
  EXPECT_EQ(identified(alike, {"ROCR_VISIBLE_DEVICES=2"})[0].identity, third);
  EXPECT_EQ(identified(alike, {"ROCR_VISIBLE_DEVICES=3,2", "HIP_VISIBLE_DEVICES=1"})[0].identity,
            third);
  EXPECT_NE(identified(alike, {"ROCR_VISIBLE_DEVICES=1"})[0].identity, third);
  EXPECT_EQ(identified(alike, {"HIP_VISIBLE_DEVICES=3,3,2"})[1].identity, third)
      << "HIP skips a repeated entry";
}

TEST(Devices, TheRuntimeKnowsXnackBetterThanTheVariable) {
  EXPECT_STREQ(identified({device("gfx90a:sramecc+:xnack-")}, {"HSA_XNACK=1"})[0].xnack, "off");
  EXPECT_STREQ(identified({device("gfx942:xnack+")})[0].xnack, "on");
  EXPECT_STREQ(identified({device("sm_90")}, {"HSA_XNACK=1"})[0].xnack, "");
}

} // namespace devices_test
