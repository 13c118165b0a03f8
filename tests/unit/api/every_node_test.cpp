// What every plan must satisfy, on made-up nodes and on recordings of real ones.
#include "made_up_node.hpp"
#include "plans.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <set>

namespace every_node_test {

using namespace made_up;
using namespace plans;
using testing::HasSubstr;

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
      EXPECT_THAT(refusal(path, Lists(count)), HasSubstr("RUNUP_CPU_BIND"));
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

} // namespace every_node_test
