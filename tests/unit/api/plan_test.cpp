#include "made_up_node.hpp"

#include <runup/runup.h>

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <set>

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

Lists cpu_lists(const std::string &topology, const Lists &lists) {
  return each(topology, lists, [](const runup_rank &rank) { return std::string(rank.cpus); });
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
    for (const char *name :
         {"RUNUP_CPU_BIND", "RUNUP_DEVICE_MAP", "RUNUP_DEVICES_PER_RANK", "RUNUP_SHARING"})
      unsetenv(name);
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
  EXPECT_EQ(cpu_lists(perlmutter().path(), Lists(4)),
            (Lists{"48-63,112-127", "32-47,96-111", "16-31,80-95", "0-15,64-79"}));
  EXPECT_THAT(refusal(perlmutter().path(), {"5", "5"}), HasSubstr("too few CPUs"));
}

TEST_F(PlanTest, NearDeviceTakesDevicesWhereTheCoresAre) {
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  const File file = node("pack:2 [numa] l3:1 core:1 pu:1",
                         {bridge(gpu("01") + gpu("02")), bridge(gpu("81") + gpu("82"))});
  EXPECT_EQ(devices(file.path(), Lists(2)), (Devices{0, 2}));
}

// ---- Spread ----

File two_sockets_of_four_gpus() {
  return node("pack:2 [numa] l3:1 core:8 pu:1",
              {bridge(gpu("01") + gpu("02")) + bridge(gpu("11") + gpu("12")),
               bridge(gpu("81") + gpu("82")) + bridge(gpu("91") + gpu("92"))});
}

// Like an MI300A node in CPX mode: four packages of three caches, each with a GPU of six
// partitions.
File partitioned() {
  std::string partitions;
  for (int i = 0; i < 6; i++)
    partitions += child("rsmi" + std::to_string(i), HWLOC_OBJ_OSDEV_GPU);
  Lists devices;
  for (const char *bus : {"01", "11", "21", "31"})
    devices.push_back(bridge(pci(bus, "1200", "1002", partitions)));
  return node("pack:4 [numa] l3:3 core:8 pu:1", devices, "Package");
}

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
  EXPECT_THAT(refusal(perlmutter().path(), Lists(1025)),
              HasSubstr("up to 1024 ranks of 4 devices"));
}

// ---- Refusals and limits ----

TEST_F(PlanTest, SharingCanBeRefused) {
  setenv("RUNUP_SHARING", "refuse", 1);
  const File file = perlmutter();
  EXPECT_EQ(devices(file.path(), Lists(4)), (Devices{0, 1, 2, 3}));
  EXPECT_THAT(refusal(file.path(), Lists(5)), HasSubstr("ranks 0 and 4 would share device 0"));
  setenv("RUNUP_DEVICE_MAP", "1,1", 1);
  EXPECT_THAT(refusal(file.path(), Lists(2)), HasSubstr("RUNUP_DEVICE_MAP gives it to both"));
  unsetenv("RUNUP_DEVICE_MAP");
  setenv("RUNUP_DEVICES_PER_RANK", "3", 1);
  EXPECT_THAT(refusal(file.path(), Lists(2)), HasSubstr("want 6 devices, and the node has 4"));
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
  EXPECT_THAT(refusal(file.path(), {"0", "7-3"}),
              HasSubstr("\"7-3\" of rank 1 is bad: a range runs backwards"));
  EXPECT_THAT(refusal(file.path(), {"120-130"}), HasSubstr("no CPU 128, only 0-127"));
  EXPECT_THAT(refusal(file.path(), {"\033[2J"}), HasSubstr("\"?[2J\""));
  EXPECT_THAT(refusal(file.path(), {}), HasSubstr("1 to 4096 ranks"));
  EXPECT_THAT(refusal(file.path(), Lists(4097)), HasSubstr("1 to 4096 ranks"));
  EXPECT_THAT(refusal(node("l3:1 core:2 pu:1", {}).path(), Lists(1)),
              HasSubstr("no NVIDIA, AMD or Intel GPU"));
  EXPECT_EQ(runup_plan_create(nullptr, 1, nullptr, nullptr), RUNUP_ERR_ARGUMENT);
  setenv("RUNUP_CPU_BIND", "near", 1);
  EXPECT_THAT(refusal(file.path(), Lists(1)), HasSubstr("keep, near-device"));
}

// ---- Recordings of real nodes ----

// Where a GPU sits, and the node's caches, straight from hwloc.
struct Place {
  ru_cpus next, domain, package;
};
struct Layout {
  std::map<std::string, Place> gpus; // by PCI id
  std::vector<ru_cpus> caches;
};

ru_cpus cpus_of(hwloc_obj_t object) {
  std::vector<char> list(RU_MAX_CPUS);
  hwloc_bitmap_list_snprintf(list.data(), list.size(), object->cpuset);
  return cpus(list.data());
}

Layout layout_of(const std::string &path) {
  Layout layout;
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  hwloc_topology_set_xml(topology, path.c_str());
  hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
  hwloc_topology_load(topology);
  const Plan plan = try_plan(path, Lists(1));
  for (const runup_part *const *gpu = plan->ranks[0]->hardware->gpus; *gpu != nullptr; gpu++) {
    hwloc_obj_t above = hwloc_get_non_io_ancestor_obj(
        topology, hwloc_get_pcidev_by_busidstring(topology, (*gpu)->pci));
    const auto around = [&](hwloc_obj_type_t type) {
      return cpus_of(
          hwloc_get_next_obj_covering_cpuset_by_type(topology, above->cpuset, type, nullptr));
    };
    layout.gpus[(*gpu)->pci] = {cpus_of(above), around(HWLOC_OBJ_NUMANODE),
                                around(HWLOC_OBJ_PACKAGE)};
  }
  for (hwloc_obj_t cache = hwloc_get_obj_by_type(topology, HWLOC_OBJ_L3CACHE, 0); cache != nullptr;
       cache = cache->next_cousin)
    layout.caches.push_back(cpus_of(cache));
  hwloc_topology_destroy(topology);
  return layout;
}

std::string one_of(const ru_cpus &set, std::mt19937 &random) {
  int cpu = ru_cpus_next(&set, -1);
  for (size_t skip = random() % ru_cpus_count(&set); skip > 0; skip--)
    cpu = ru_cpus_next(&set, cpu);
  return std::to_string(cpu);
}

void expect_balanced_and_nearest(const std::string &path, std::mt19937 &random) {
  const std::map<std::string, Place> near = layout_of(path).gpus;
  const size_t device_count = try_plan(path, Lists(1))->ranks[0]->device->count;
  const ru_cpus all = load(path)->cpus;

  for (size_t count = 1; count <= 3 * device_count; count++) {
    SCOPED_TRACE(std::to_string(count) + " ranks");
    const size_t busiest = ((count - 1) / device_count) + 1;

    // Where every rank can have a device next to it, in any order of ranks, it has.
    Lists lists;
    for (const auto &[pci_id, place] : near)
      for (size_t i = 0; i < busiest * device_count / near.size(); i++)
        lists.push_back(one_of(place.next, random));
    std::shuffle(lists.begin(), lists.end(), random);
    lists.resize(count);
    each(path, lists, [&](const runup_rank &rank) {
      EXPECT_TRUE(ru_cpus_has(&near.at(rank.device->pci).next, std::stoi(rank.cpus)));
      EXPECT_LE(rank.device->ranks, static_cast<int>(busiest));
      return 0;
    });

    for (std::string &list : lists)
      list = one_of(all, random);
    EXPECT_THAT(each(path, lists, [](const runup_rank &rank) { return rank.device->ranks; }),
                testing::Each(testing::Le(static_cast<int>(busiest))));
  }
}

struct Placed {
  ru_cpus cpus;
  Place place;
  int device;
};

// The most less the fewest ranks on any of the node's packages, domains or such that have a GPU.
int imbalance(const Layout &layout, const std::vector<Placed> &ranks, ru_cpus Place::*part) {
  std::map<std::string, int> loads;
  for (const auto &[pci_id, place] : layout.gpus)
    loads[text(place.*part)] = 0;
  for (const Placed &rank : ranks)
    loads.at(text(rank.place.*part))++;
  std::set<int> counts;
  for (const auto &[name, load] : loads)
    counts.insert(load);
  return *counts.rbegin() - *counts.begin();
}

void expect_whole_caches_where_they_divide(const Layout &layout, const std::vector<Placed> &ranks) {
  for (const Placed &rank : ranks) {
    const auto neighbours = std::count_if(ranks.begin(), ranks.end(), [&](const Placed &other) {
      return ru_cpus_equal(&other.place.next, &rank.place.next);
    });
    const auto caches_in = [&](const ru_cpus &set, auto relation) {
      return std::count_if(layout.caches.begin(), layout.caches.end(),
                           [&](const ru_cpus &cache) { return relation(&cache, &set); });
    };
    const auto caches = caches_in(rank.place.next, ru_cpus_within);
    if (caches % neighbours == 0) {
      EXPECT_EQ(caches_in(rank.cpus, ru_cpus_overlap), caches_in(rank.cpus, ru_cpus_within));
    } else if (neighbours % caches == 0) {
      EXPECT_EQ(caches_in(rank.cpus, ru_cpus_overlap), 1);
    }
  }
}

void expect_spread(const Layout &layout, const std::vector<Placed> &ranks, size_t device_count) {
  std::vector<int> loads(device_count);
  ru_cpus used{};
  ru_cpus near{};
  for (const Placed &rank : ranks) {
    loads.at(rank.device)++;
    EXPECT_TRUE(ru_cpus_overlap(&rank.cpus, &rank.place.next)) << text(rank.cpus);
    EXPECT_TRUE(ru_cpus_within(&rank.cpus, &rank.place.domain)) << text(rank.cpus);
    EXPECT_FALSE(ru_cpus_overlap(&rank.cpus, &used)) << text(rank.cpus);
    ru_cpus_add_all(&used, &rank.cpus);
    ru_cpus_add_all(&near, &rank.place.domain);
  }
  EXPECT_EQ(text(used), text(near));
  const auto [fewest, most] = std::minmax_element(loads.begin(), loads.end());
  EXPECT_LE(*most - *fewest, 1);
  for (const auto part : {&Place::package, &Place::domain, &Place::next})
    EXPECT_LE(imbalance(layout, ranks, part), 1);
  expect_whole_caches_where_they_divide(layout, ranks);
}

void expect_spread_for_every_count(const std::string &path) {
  const Layout layout = layout_of(path);
  const size_t device_count = try_plan(path, Lists(1))->ranks[0]->device->count;
  const ru_cpus all = load(path)->cpus;
  for (size_t count = 1; count <= 2 * device_count; count++) {
    SCOPED_TRACE(std::to_string(count) + " ranks");
    unsetenv("RUNUP_CPU_BIND");
    const Devices unmoved = devices(path, Lists(count));
    for (size_t rank = 0; rank < count; rank++)
      EXPECT_EQ(unmoved.at(rank), static_cast<int>(rank % device_count));
    setenv("RUNUP_CPU_BIND", "near-device", 1);
    if (static_cast<int>(count) > ru_cpus_count(&all)) {
      EXPECT_THAT(refusal(path, Lists(count)), HasSubstr("too few CPUs"));
      continue;
    }
    const auto placed = [&](const runup_rank &rank) {
      return Placed{cpus(rank.cpus), layout.gpus.at(rank.device->pci), rank.device->index};
    };
    expect_spread(layout, each(path, Lists(count), placed), device_count);
  }
}

// Where a rank's devices fit into one package, they are in one, and the rank has cores near them.
void expect_even_and_close_sets(const std::string &path) {
  const Layout layout = layout_of(path);
  const size_t device_count = try_plan(path, Lists(1))->ranks[0]->device->count;
  const ru_cpus all = load(path)->cpus;
  std::set<std::string> packages;
  for (const auto &[pci_id, place] : layout.gpus)
    packages.insert(text(place.package));
  setenv("RUNUP_CPU_BIND", "near-device", 1);
  for (size_t size = 2; size <= 4; size++)
    for (size_t count = 1;
         count * size <= 2 * device_count && static_cast<int>(count) <= ru_cpus_count(&all);
         count++) {
      SCOPED_TRACE(std::to_string(count) + " ranks of " + std::to_string(size));
      setenv("RUNUP_DEVICES_PER_RANK", std::to_string(size).c_str(), 1);
      std::vector<int> loads(device_count);
      each(path, Lists(count), [&](const runup_rank &rank) {
        std::set<int> own;
        std::set<std::string> own_packages;
        for (const runup_device *const *device = rank.devices; *device != nullptr; device++) {
          loads.at((*device)->index)++;
          own.insert((*device)->index);
          own_packages.insert(text(layout.gpus.at((*device)->pci).package));
        }
        EXPECT_EQ(own.size(), size);
        EXPECT_TRUE(own_packages.size() == 1 || device_count / packages.size() % size != 0);
        EXPECT_EQ(rank.far, 0);
        return 0;
      });
      const auto [fewest, most] = std::minmax_element(loads.begin(), loads.end());
      EXPECT_LE(*most - *fewest, 1);
    }
}

class EveryNode : public PlanTest {
protected:
  // The made-up nodes, and the recorded ones if the build knows where they are.
  template <typename Check> void on_each(Check check) {
    const File made[] = {frontier(), perlmutter(), two_sockets_of_four_gpus(), partitioned()};
    Lists paths;
    for (const File &file : made)
      paths.push_back(file.path());
    if (!std::string(RUNUP_SHARED_DIR).empty())
      for (const auto &entry : std::filesystem::directory_iterator(recorded()))
        if (entry.path().extension() == ".xml")
          paths.push_back(entry.path());
    for (const std::string &path : paths) {
      SCOPED_TRACE(path);
      check(path);
      TearDown();
    }
  }

  static std::filesystem::path recorded() {
    return std::filesystem::path(RUNUP_SHARED_DIR) / "topologies";
  }
};

TEST_F(EveryNode, IsBalancedAndNearestForPinnedRanks) {
  std::mt19937 random(1);
  on_each([&](const std::string &path) { expect_balanced_and_nearest(path, random); });
  if (!std::string(RUNUP_SHARED_DIR).empty())
    expect_frontier_and_lumi(recorded() / "tioga-mi250x.xml");
}

TEST_F(EveryNode, IsBalancedNearestAndSpreadForEveryRankCount) {
  on_each(expect_spread_for_every_count);
}

TEST_F(EveryNode, GivesEvenAndCloseSetsOfDevices) {
  on_each(expect_even_and_close_sets);
}

} // namespace
