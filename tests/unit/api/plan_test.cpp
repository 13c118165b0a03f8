#include "made_up_node.hpp"

#include <runup/runup.h>

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>

namespace {

using namespace made_up;
using testing::HasSubstr;
using Lists = std::vector<std::string>;
using Devices = std::vector<int>;
using Plan = std::unique_ptr<runup_plan, decltype(&runup_plan_destroy)>;

// An empty list stands for an unpinned rank.
Plan try_plan(const std::string &topology, const Lists &lists) {
  std::vector<const char *> pointers;
  for (const std::string &list : lists)
    pointers.push_back(list.empty() ? nullptr : list.c_str());
  runup_plan *plan = nullptr;
  const runup_status status =
      runup_plan_create(topology.c_str(), static_cast<int>(lists.size()), pointers.data(), &plan);
  EXPECT_EQ(status == RUNUP_OK, plan != nullptr);
  return {plan, runup_plan_destroy};
}

template <typename Field> auto each(const std::string &topology, const Lists &lists, Field field) {
  std::vector<decltype(field(runup_rank{}))> values;
  const Plan plan = try_plan(topology, lists);
  EXPECT_TRUE(plan) << runup_last_error();
  for (size_t rank = 0; plan && plan->ranks[rank] != nullptr; rank++)
    values.push_back(field(*plan->ranks[rank]));
  return values;
}

Devices devices(const std::string &topology, const Lists &lists) {
  return each(topology, lists, [](const runup_rank &rank) { return rank.device->index; });
}

std::string refusal(const std::string &topology, const Lists &lists) {
  EXPECT_FALSE(try_plan(topology, lists));
  return runup_last_error();
}

class PlanTest : public testing::Test {
protected:
  void SetUp() override {
    TearDown();
  }
  void TearDown() override {
    unsetenv("RUNUP_CPU_BIND");
    unsetenv("RUNUP_DEVICE_MAP");
  }
};

// The maps in the user guides of OLCF and LUMI.
void expect_frontier_and_lumi(const std::string &topology) {
  const Lists frontier_order{"1-7", "9-15", "17-23", "25-31", "33-39", "41-47", "49-55", "57-63"};
  EXPECT_EQ(devices(topology, frontier_order), (Devices{4, 5, 2, 3, 6, 7, 0, 1}));
  EXPECT_EQ(devices(topology, {"49", "57", "17", "25", "1", "9", "33", "41"}),
            (Devices{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(
      devices(topology, {"0-15", "0-15", "16-31", "16-31", "32-47", "32-47", "48-63", "48-63"}),
      (Devices{4, 5, 2, 3, 6, 7, 0, 1}));
  EXPECT_EQ(devices(topology, Lists(8)), (Devices{0, 1, 2, 3, 4, 5, 6, 7}));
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
  EXPECT_THAT(refusal(file.path(), Lists(1)), HasSubstr("the node has only 4"));
}

TEST_F(PlanTest, NearDeviceMovesTheRanks) {
  setenv("RUNUP_CPU_BIND", " Near-Device\r", 1);
  const auto cpus_of = [](const runup_rank &rank) { return std::string(rank.cpus); };
  EXPECT_EQ(each(perlmutter().path(), Lists(4), cpus_of),
            (Lists{"48-63,112-127", "32-47,96-111", "16-31,80-95", "0-15,64-79"}));
  EXPECT_THAT(refusal(perlmutter().path(), {"5", "5"}), HasSubstr("too few CPUs"));
}

TEST_F(PlanTest, NearDeviceTakesDevicesWhereTheCoresAre) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  const File file = node("pack:2 [numa] l3:1 core:1 pu:1",
                         {bridge(gpu("01") + gpu("02")), bridge(gpu("81") + gpu("82"))});
  EXPECT_EQ(devices(file.path(), Lists(2)), (Devices{0, 2}));
}

TEST_F(PlanTest, BadInputIsExplained) {
  const File file = perlmutter();
  EXPECT_THAT(refusal(file.path(), {"0", "7-3"}),
              HasSubstr("\"7-3\" of rank 1 is bad: a range runs backwards"));
  EXPECT_THAT(refusal(file.path(), {"120-130"}), HasSubstr("no CPU 128, only 0-127"));
  EXPECT_THAT(refusal(file.path(), {"\033[2J"}), HasSubstr("\"?[2J\""));
  EXPECT_THAT(refusal(file.path(), {}), HasSubstr("1 to 4096 ranks"));
  EXPECT_THAT(refusal(file.path(), Lists(4097)), HasSubstr("1 to 4096 ranks"));
  EXPECT_THAT(refusal(node("l3:1 core:2 pu:1", {}).path(), Lists(1)),
              HasSubstr("no NVIDIA or AMD"));
  EXPECT_EQ(runup_plan_create(nullptr, 1, nullptr, nullptr), RUNUP_ERR_ARGUMENT);
  setenv("RUNUP_CPU_BIND", "near", 1);
  EXPECT_THAT(refusal(file.path(), Lists(1)), HasSubstr("keep, near-device"));
}

// ---- Recordings of real nodes ----

// The CPUs next to each PCI device, straight from hwloc.
std::map<std::string, ru_cpus> localities(const std::string &path) {
  std::map<std::string, ru_cpus> found;
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  hwloc_topology_set_xml(topology, path.c_str());
  hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
  hwloc_topology_load(topology);
  const Plan plan = try_plan(path, Lists(1));
  for (const runup_part *const *gpu = plan->ranks[0]->hardware->gpus; *gpu != nullptr; gpu++) {
    std::vector<char> list(RU_MAX_CPUS);
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology, (*gpu)->pci);
    hwloc_bitmap_list_snprintf(list.data(), list.size(),
                               hwloc_get_non_io_ancestor_obj(topology, device)->cpuset);
    found[(*gpu)->pci] = cpus(list.data());
  }
  hwloc_topology_destroy(topology);
  return found;
}

std::string one_of(const ru_cpus &set, std::mt19937 &random) {
  int cpu = ru_cpus_next(&set, -1);
  for (size_t skip = random() % ru_cpus_count(&set); skip > 0; skip--)
    cpu = ru_cpus_next(&set, cpu);
  return std::to_string(cpu);
}

void expect_balanced_and_nearest(const std::string &path, std::mt19937 &random) {
  const std::map<std::string, ru_cpus> near = localities(path);
  const size_t device_count = try_plan(path, Lists(1))->ranks[0]->device->count;
  const ru_cpus all = load(path)->cpus;

  // Where every rank can have a device next to it, in any order of ranks, it has.
  for (const size_t per_device : {1, 3}) {
    Lists lists;
    for (const auto &[pci_id, set] : near)
      for (size_t i = 0; i < per_device * device_count / near.size(); i++)
        lists.push_back(one_of(set, random));
    std::shuffle(lists.begin(), lists.end(), random);
    each(path, lists, [&](const runup_rank &rank) {
      EXPECT_TRUE(ru_cpus_has(&near.at(rank.device->pci), std::stoi(rank.cpus)));
      EXPECT_EQ(rank.device->ranks, static_cast<int>(per_device));
      return 0;
    });
  }
  for (const size_t rank_count : {device_count - 1, device_count + 1, (5 * device_count) / 2}) {
    Lists lists(rank_count);
    for (std::string &list : lists)
      list = one_of(all, random);
    EXPECT_THAT(
        each(path, lists, [](const runup_rank &rank) { return rank.device->ranks; }),
        testing::Each(testing::Le(static_cast<int>(((rank_count - 1) / device_count) + 1))));
  }
}

TEST_F(PlanTest, IsBalancedAndNearestOnEveryNode) {
  std::mt19937 random(1);
  expect_balanced_and_nearest(frontier().path(), random);
  expect_balanced_and_nearest(perlmutter().path(), random);
  const std::filesystem::path folder = std::filesystem::path(RUNUP_SHARED_DIR) / "topologies";
  if (std::string(RUNUP_SHARED_DIR).empty())
    return;
  expect_frontier_and_lumi(folder / "tioga-mi250x.xml");
  for (const auto &entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".xml") {
      SCOPED_TRACE(entry.path());
      expect_balanced_and_nearest(entry.path(), random);
    }
}

} // namespace
