#include "made_up_node.hpp"

extern "C" {
#include "planner/core_split.h"
}

#include <ctime>
#include <random>

namespace core_split_test {

using namespace made_up;
using Lists = std::vector<std::string>;

// `devices` holds indexes into the topology's GPUs, or -1. An empty result is a refusal.
std::vector<ru_cpus> shares_of(const Topology &topology, const ru_cpus &pool,
                               const std::vector<int> &devices) {
  std::vector<ru_cpus> next_to_devices(devices.size());
  for (size_t rank = 0; rank < devices.size(); rank++)
    if (devices[rank] >= 0)
      next_to_devices[rank] = topology->gpus[devices[rank]].cpus;
  std::vector<ru_cpus> shares(devices.size());
  if (!ru_split_cpus(topology.get(), &pool, next_to_devices.data(),
                     static_cast<int>(devices.size()), shares.data()))
    shares.clear();
  return shares;
}

Lists split(const Topology &topology, const char *pool, const std::vector<int> &devices) {
  Lists lists;
  for (const ru_cpus &share : shares_of(topology, cpus(pool), devices))
    lists.push_back(text(share));
  return lists;
}

Topology two_sockets() {
  return load(node("pack:2 [numa] l3:1 core:4 pu:2(indexes=2*8:1*2)",
                   {bridge(gpu("01") + gpu("02")), bridge(gpu("81") + gpu("82"))})
                  .path());
}

TEST(Split, GivesTheMaskThatLumiPublishes) {
  EXPECT_EQ(split(load(frontier().path()), "1-7,9-15,17-23,25-31,33-39,41-47,49-55,57-63",
                  {0, 1, 2, 3, 4, 5, 6, 7}),
            (Lists{"49-55", "57-63", "17-23", "25-31", "1-7", "9-15", "33-39", "41-47"}));
}

TEST(Split, SharesAreRunsOfWholeCores) {
  EXPECT_EQ(split(two_sockets(), "0-15", {2, 0, 3, 1}),
            (Lists{"4-5,12-13", "0-1,8-9", "6-7,14-15", "2-3,10-11"}));
}

TEST(Split, FarCoresAreLeftOver) {
  EXPECT_EQ(split(two_sockets(), "0-7", {3}), (Lists{"4-7"}));
}

TEST(Split, ARankWithNoNearCoreInThePoolStillGetsItsPart) {
  EXPECT_EQ(split(two_sockets(), "0-3", {2, 0}), (Lists{"2-3", "0-1"}));
}

TEST(Split, ARankWithoutADeviceChoosesLast) {
  EXPECT_EQ(split(two_sockets(), "0-7", {-1, 0}), (Lists{"4-7", "0-3"}));
}

TEST(Split, HardwareThreadsAreSplitOnlyWhenCoresRunOut) {
  EXPECT_EQ(split(two_sockets(), "0,4,8,12", {0, 2, 1, 3}), (Lists{"0", "4", "8", "12"}));
  EXPECT_EQ(split(two_sockets(), "0,4", {0, 1, 2}), Lists{});
}

// One domain of `caches` L3 caches with `cores` each, and one GPU that is next to all of them.
Lists split_caches(int caches, int cores, const char *pool, size_t ranks) {
  const Topology topology = load(node("pack:1 [numa] l3:" + std::to_string(caches) +
                                          " core:" + std::to_string(cores) + " pu:1",
                                      {bridge(gpu("01"))}, "Package")
                                     .path());
  return split(topology, pool, std::vector<int>(ranks, 0));
}

TEST(Split, SharesFollowTheCaches) {
  EXPECT_EQ(split_caches(3, 8, "2-23", 3), (Lists{"2-7", "8-15", "16-23"}));
  EXPECT_EQ(split_caches(10, 2, "0-19", 3), (Lists{"0-7", "8-13", "14-19"}));
  EXPECT_EQ(split_caches(3, 8, "0-23", 5), (Lists{"0-3", "4-7", "8-11", "12-15", "16-23"}));
}

TEST(Split, CachesDoNotStarveARank) {
  EXPECT_EQ(split_caches(3, 8, "0-23", 2), (Lists{"0-11", "12-23"}));
  EXPECT_EQ(split_caches(2, 8, "7-15", 2), (Lists{"7-11", "12-15"}));
}

TEST(Split, NoNearCoreIsIdle) {
  EXPECT_EQ(split(two_sockets(), "0-7", {0, 1, 2}), (Lists{"0-1", "2-3", "4-7"}));
  EXPECT_EQ(split(two_sockets(), "0-3", {0, 1, 0}), (Lists{"0-1", "2", "3"}));
  EXPECT_EQ(split(load(frontier().path()), "0-63", {4, 2, 3, 3}),
            (Lists{"0-15", "16-23", "24-27", "28-31"}));
}

TEST(Split, ARankWithoutADeviceLeavesNearCoresToTheOthers) {
  EXPECT_EQ(split(two_sockets(), "0-7", {-1, 0, 1, -1, -1}), (Lists{"4", "0-1", "2-3", "5", "6"}));
}

// The other ranks wait only 10 s for the one that plans.
TEST(Split, IsQuickOnTheLargestNode) {
  std::vector<std::string> gpus;
  for (int bus = 10; bus < 26; bus++)
    gpus.push_back(bridge(gpu(std::to_string(bus))));
  const Topology topology = load(node("pack:2 group:8 [numa] l3:1 core:256 pu:1", gpus).path());
  std::vector<int> devices(RU_MAX_CPUS);
  for (size_t rank = 0; rank < devices.size(); rank++)
    devices[rank] = static_cast<int>(rank % gpus.size());
  const std::clock_t start = std::clock();
  EXPECT_EQ(split(topology, "0-4095", devices).at(17), "257");
  EXPECT_LT(std::clock() - start, 5 * CLOCKS_PER_SEC);
}

TEST(Split, RandomSharesAreDisjointInThePoolAndAsNearAsIsLeft) {
  const Topology topology = load(frontier().path());
  for (unsigned seed = 0; seed < 200; seed++) {
    std::mt19937 random(seed);
    ru_cpus pool{};
    for (unsigned i = random() % 200; i < 200; i++)
      ru_cpus_add(&pool, static_cast<int>(random() % 128));
    std::vector<int> devices(1 + (random() % 40));
    for (int &device : devices)
      device = static_cast<int>(random() % 8);

    const std::vector<ru_cpus> shares = shares_of(topology, pool, devices);
    ASSERT_EQ(shares.empty(), ru_cpus_count(&pool) < static_cast<int>(devices.size()));
    ru_cpus used{};
    for (const ru_cpus &share : shares) {
      ASSERT_GT(ru_cpus_count(&share), 0) << "seed " << seed;
      ASSERT_TRUE(ru_cpus_within(&share, &pool)) << "seed " << seed;
      ASSERT_FALSE(ru_cpus_overlap(&share, &used)) << "seed " << seed;
      ru_cpus_add_all(&used, &share);
    }
    for (size_t rank = 0; rank < shares.size(); rank++) {
      const auto distance_of = [&](int cpu) {
        ru_cpus one{};
        ru_cpus_add(&one, cpu);
        return ru_topology_least_distance(topology.get(), &one,
                                          &topology->gpus[devices[rank]].cpus);
      };
      const int own = distance_of(ru_cpus_next(&shares[rank], -1));
      RU_EACH_CPU(cpu, &pool) {
        const int distance = distance_of(cpu);
        const bool is_in_its_domain = distance <= 1;
        ASSERT_TRUE(ru_cpus_has(&used, cpu) || (own <= distance && !is_in_its_domain))
            << "seed " << seed;
      }
    }
  }
}

} // namespace core_split_test
