#include "made_up_node.hpp"
#include "plans.hpp"

#include <gmock/gmock.h>

namespace plan_test {

using namespace made_up;
using namespace plans;
using testing::ContainsRegex;
using testing::HasSubstr;

Lists cpu_lists(const std::string &topology, const Lists &lists) {
  return each(topology, lists, [](const runup_rank &rank) { return std::string(rank.cpus); });
}

TEST_F(PlanTest, GivesTheMapsOfFrontierAndLumi) {
  expect_frontier_and_lumi(frontier().path());
}

TEST_F(PlanTest, GivesTheMapOfPolaris) {
  const File polaris = node("pack:1 group:4 [numa] l3:1 core:8 pu:2(indexes=2*32:1*2)",
                            {bridge(gpu("c7") + card("c8", "mlx5_0")), bridge(gpu("85")),
                             bridge(gpu("46") + card("47", "mlx5_1")), bridge(gpu("07"))});
  const Lists lists{"0-7,32-39", "8-15,40-47", "16-23,48-55", "24-31,56-63"};
  EXPECT_EQ(devices(polaris.path(), lists), (Devices{3, 2, 1, 0}));
  const Lists cards = each(polaris.path(), lists,
                           [](const runup_rank &rank) { return std::string(rank.network_card); });
  EXPECT_EQ(cards.at(0), "mlx5_0");
  EXPECT_EQ(cards.at(2), "mlx5_1");
}

TEST_F(PlanTest, NamesAnOnlyDeviceAsALiveJobDoes) {
  const File file = node("pack:1 group:1 [numa] l3:1 core:4 pu:1", {bridge(gpu("07"))});
  EXPECT_EQ(
      each(file.path(), Lists(2), [](const runup_rank &rank) { return std::string(rank.binding); }),
      Lists(2, "only-device"));
}

TEST_F(PlanTest, ListsAllOfARanksScatteredCores) {
  const File file = node("pack:1 group:1 [numa] l3:1 core:128 pu:1", {bridge(gpu("07"))});
  std::string even = "0";
  for (int cpu = 2; cpu < 128; cpu += 2)
    even += "," + std::to_string(cpu);
  EXPECT_EQ(
      each(file.path(), {even}, [](const runup_rank &rank) { return std::string(rank.cores); }),
      Lists{even});
}

TEST_F(PlanTest, AskingForMoreDevicesThanThereAreIsAskingForAll) {
  setenv("RUNUP_DEVICE_MAP", "3,2,1,0", 1);
  setenv("RUNUP_DEVICES_PER_RANK", "5", 1);
  EXPECT_EQ(devices(perlmutter().path(), Lists(2)), (Devices{3, 3}));
}

TEST_F(PlanTest, GivesTheMapOfPerlmutter) {
  const File file = perlmutter();
  EXPECT_EQ(
      devices(file.path(), {"0-7", "8-15", "16-23", "24-31", "32-39", "40-47", "48-55", "56-63"}),
      (Devices{3, 3, 2, 2, 1, 1, 0, 0}));
  EXPECT_EQ(devices(file.path(), {"0-15,64-79", "16-31,80-95", "32-47,96-111", "48-63,112-127"}),
            (Devices{3, 2, 1, 0}));
}

TEST_F(PlanTest, AMapIsObeyedAndItsFarPairsAreMarked) {
  setenv("RUNUP_DEVICE_MAP", "3,1", 1);
  const File file = perlmutter();
  EXPECT_EQ(devices(file.path(), {"0", "16", "32"}), (Devices{3, 1, 3}));
  EXPECT_EQ(each(file.path(), {"0", "16", "32"}, [](const runup_rank &rank) { return rank.far; }),
            (std::vector<int>{0, 1, 1}));
  setenv("RUNUP_DEVICE_MAP", "4", 1);
  EXPECT_THAT(refusal(file.path(), Lists(1)), ContainsRegex("4[^0-9]+RUNUP_DEVICE_MAP[^0-9]+4"));
}

TEST_F(PlanTest, NearDeviceMovesTheRanks) {
  setenv("RUNUP_CPU_BIND", " Near-Device\r", 1);
  EXPECT_EQ(cpu_lists(perlmutter().path(), Lists(4)),
            (Lists{"48-63,112-127", "32-47,96-111", "16-31,80-95", "0-15,64-79"}));
  EXPECT_THAT(refusal(perlmutter().path(), {"5", "5"}),
              ContainsRegex("RUNUP_CPU_BIND[^0-9]+2[^0-9]"));
}

TEST_F(PlanTest, NearDeviceTakesDevicesWhereTheCoresAre) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  const File file = node("pack:2 [numa] l3:1 core:1 pu:1",
                         {bridge(gpu("01") + gpu("02")), bridge(gpu("81") + gpu("82"))});
  EXPECT_EQ(devices(file.path(), Lists(2)), (Devices{0, 2}));
}

// ---- Spread ----

TEST_F(PlanTest, NearDeviceUsesEveryPackageAndCore) {
  const File file = two_sockets_of_four_gpus();
  EXPECT_EQ(devices(file.path(), Lists(4)), (Devices{0, 1, 2, 3}))
      << "unpinned ranks do not spread";
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  EXPECT_EQ(devices(file.path(), Lists(4)), (Devices{0, 1, 4, 5}));
  EXPECT_EQ(cpu_lists(file.path(), Lists(4)), (Lists{"0-3", "4-7", "8-11", "12-15"}));
  EXPECT_EQ(cpu_lists(partitioned().path(), Lists(4)), (Lists{"0-23", "24-47", "48-71", "72-95"}));
}

TEST_F(PlanTest, NearDeviceGivesWholeCachesBesideAFullerPackage) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  EXPECT_EQ(cpu_lists(partitioned().path(), Lists(13)),
            (Lists{"0-5", "6-11", "12-17", "18-23", "24-31", "32-39", "40-47", "48-55", "56-63",
                   "64-71", "72-79", "80-87", "88-95"}));
}

TEST_F(PlanTest, NearDeviceUsesEveryDomainOfUnequalPackages) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  const File file = node("pack:2 group:3 [numa] l3:1 core:2 pu:1",
                         {bridge(gpu("01") + gpu("02")), "", "", bridge(gpu("81")),
                          bridge(gpu("91")), bridge(gpu("a1"))});
  EXPECT_EQ(devices(file.path(), Lists(4)), (Devices{0, 2, 3, 4}));
}

TEST_F(PlanTest, NearDeviceSpreadsOnlyAsFarAsThePoolHasCores) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  const File file = two_sockets_of_four_gpus();
  EXPECT_EQ(devices(file.path(), Lists(4, "1-15")), (Devices{0, 1, 4, 5}));
  EXPECT_EQ(devices(file.path(), Lists(4, "7-15")), (Devices{0, 4, 5, 6}));
  EXPECT_EQ(devices(file.path(), Lists(2, "8-15")), (Devices{4, 5}));
  EXPECT_EQ(devices(frontier().path(), Lists(3, "0,32,33")), (Devices{4, 6, 7}));
}

TEST_F(PlanTest, NearDeviceLeavesWellPinnedRanksWhereTheyAre) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  const Lists pinned{"1-7", "9-15", "17-23", "25-31", "33-39", "41-47", "49-55", "57-63"};
  EXPECT_EQ(cpu_lists(frontier().path(), pinned), pinned);
}

// ---- Several devices for each rank ----

using DeviceSets = std::vector<Devices>;

DeviceSets device_sets(const std::string &topology, const Lists &lists, size_t per_rank) {
  setenv("RUNUP_DEVICES_PER_RANK", std::to_string(per_rank).c_str(), 1);
  return each(topology, lists, [](const runup_rank &rank) {
    EXPECT_EQ(rank.device, rank.devices[0]);
    Devices set;
    for (const runup_device *const *device = rank.devices; *device != nullptr; device++)
      set.push_back((*device)->index);
    return set;
  });
}

TEST_F(PlanTest, ARanksDevicesAreNearEachOther) {
  const File file = two_sockets_of_four_gpus();
  EXPECT_EQ(device_sets(file.path(), Lists(2), 2), (DeviceSets{{0, 1}, {2, 3}}));
  EXPECT_EQ(device_sets(file.path(), Lists(2), 3), (DeviceSets{{0, 1, 2}, {4, 5, 6}}));
  EXPECT_EQ(device_sets(file.path(), Lists(4), 3),
            (DeviceSets{{0, 1, 2}, {4, 5, 6}, {6, 7, 4}, {1, 0, 3}}));
  const File crossed =
      node("l3:1 core:2 pu:1", {bridge(gpu("01") + gpu("03")) + bridge(gpu("02") + gpu("04"))});
  EXPECT_EQ(device_sets(crossed.path(), Lists(2), 2), (DeviceSets{{0, 2}, {3, 1}}));
}

TEST_F(PlanTest, ARanksDevicesAreNearItWithTheNearestFirst) {
  EXPECT_EQ(device_sets(frontier().path(), {"8", "16", "40", "48"}, 2),
            (DeviceSets{{5, 4}, {2, 3}, {7, 6}, {0, 1}}));
  const File file = two_sockets_of_four_gpus();
  EXPECT_EQ(device_sets(file.path(), {"", "0"}, 4), (DeviceSets{{4, 5, 6, 7}, {0, 1, 2, 3}}));
}

TEST_F(PlanTest, SetsOfDevicesSpreadUnderNearDevice) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  const File file = two_sockets_of_four_gpus();
  EXPECT_EQ(device_sets(file.path(), Lists(2), 2), (DeviceSets{{0, 1}, {4, 5}}));
  EXPECT_EQ(cpu_lists(file.path(), Lists(2)), (Lists{"0-7", "8-15"}));
  EXPECT_EQ(cpu_lists(file.path(), Lists(1)), Lists{"0-7"});
  EXPECT_EQ(device_sets(file.path(), Lists(1), 8).at(0).size(), 8U);
  EXPECT_EQ(cpu_lists(file.path(), Lists(1)), Lists{"0-15"});
}

TEST_F(PlanTest, AMapGivesEachRankItsNextEntries) {
  setenv("RUNUP_DEVICE_MAP", "3,1,0,2", 1);
  EXPECT_EQ(device_sets(perlmutter().path(), Lists(3), 2), (DeviceSets{{3, 1}, {0, 2}, {3, 1}}));
}

TEST_F(PlanTest, TooManyPairsOfRankAndDeviceAreRefused) {
  setenv("RUNUP_DEVICES_PER_RANK", "4", 1);
  EXPECT_THAT(refusal(perlmutter().path(), Lists(1025)), ContainsRegex("1024[^0-9]+4[^0-9]+1025"));
}

// ---- Refusals and limits ----

TEST_F(PlanTest, SharingCanBeRefused) {
  setenv("RUNUP_SHARING", "refuse", 1);
  const File file = perlmutter();
  EXPECT_EQ(devices(file.path(), Lists(4)), (Devices{0, 1, 2, 3}));
  EXPECT_THAT(refusal(file.path(), Lists(5)),
              ContainsRegex("RUNUP_SHARING[^0-9]+0[^0-9]+4[^0-9]+device 0"));
  setenv("RUNUP_DEVICE_MAP", "1,1", 1);
  EXPECT_THAT(refusal(file.path(), Lists(2)), ContainsRegex("RUNUP_SHARING.*RUNUP_DEVICE_MAP"));
  unsetenv("RUNUP_DEVICE_MAP");
  setenv("RUNUP_DEVICES_PER_RANK", "3", 1);
  EXPECT_THAT(refusal(file.path(), Lists(2)), ContainsRegex("RUNUP_SHARING.* 6[^0-9]+4[^0-9]"));
}

TEST_F(PlanTest, ALongCpuListIsNotCutShort) {
  std::string even = "0";
  for (int cpu = 2; cpu < 256; cpu += 2)
    even += "," + std::to_string(cpu);
  const File file = node("l3:1 core:256 pu:1", {bridge(gpu("01"))});
  EXPECT_EQ(cpu_lists(file.path(), {even}), Lists{even});
}

TEST_F(PlanTest, BadInputIsExplained) {
  const File file = perlmutter();
  EXPECT_THAT(refusal(file.path(), {"0", "7-3"}), ContainsRegex("\"7-3\".*rank 1.*backwards"));
  EXPECT_THAT(refusal(file.path(), {"120-130"}), ContainsRegex("CPU 128[^0-9]+0-127"));
  EXPECT_THAT(refusal(file.path(), {"\033[2J"}), HasSubstr("\"?[2J\""));
  EXPECT_THAT(refusal(file.path(), {}), ContainsRegex(" 1[^0-9]+4096[^0-9]+0"));
  EXPECT_THAT(refusal(file.path(), Lists(4097)), ContainsRegex(" 1[^0-9]+4096[^0-9]+4097"));
  EXPECT_THAT(refusal(node("l3:1 core:2 pu:1", {}).path(), Lists(1)),
              ContainsRegex("NVIDIA.*AMD.*Intel"));
  EXPECT_EQ(runup_plan_create(nullptr, 1, nullptr, nullptr), RUNUP_ERR_ARGUMENT);
  setenv("RUNUP_CPU_BIND", "near", 1);
  EXPECT_THAT(refusal(file.path(), Lists(1)), HasSubstr("keep, near-device"));
}

} // namespace plan_test
