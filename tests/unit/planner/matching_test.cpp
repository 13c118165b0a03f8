extern "C" {
#include "planner/matching.h"
}

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

namespace matching_test {

using Choices = std::vector<ru_match_choice>;
using Node = std::vector<Choices>;
using Map = std::vector<int>;
using Score = std::array<long, 4>; // the planner's aims without groups and reluctance, in order

Map plan(const Node &node, int device_count) {
  std::vector<ru_match_rank> ranks;
  for (const Choices &choices : node)
    ranks.push_back({choices.data(), static_cast<int>(choices.size()), 0, 1, nullptr});
  Map chosen(node.size(), -2);
  EXPECT_TRUE(
      ru_match(ranks.data(), static_cast<int>(ranks.size()), nullptr, device_count, chosen.data()));
  return chosen;
}

Score score(const Node &node, int device_count, const Map &chosen) {
  std::vector<long> loads(device_count);
  Score result{};
  for (size_t rank = 0; rank < node.size(); rank++) {
    if (node[rank].empty())
      continue;
    const ru_match_choice &choice = node[rank].at(chosen[rank]);
    long departure = chosen[rank] - static_cast<long>(rank % node[rank].size());
    result[0] = std::max(result[0], ++loads[choice.device]);
    result[1] += choice.distance;
    result[3] += departure * departure;
  }
  result[2] = std::inner_product(loads.begin(), loads.end(), loads.begin(), 0L);
  return result;
}

bool advance(const Node &node, Map &chosen) {
  for (size_t rank = 0; rank < node.size(); rank++) {
    if (++chosen[rank] < static_cast<int>(node[rank].size()))
      return true;
    chosen[rank] = 0;
  }
  return false;
}

Score best_by_brute_force(const Node &node, int device_count) {
  Map chosen(node.size());
  Score best = score(node, device_count, chosen);
  while (advance(node, chosen))
    best = std::min(best, score(node, device_count, chosen));
  return best;
}

// Any order, any visibility (none too), and distances with many ties or with few.
Node random_node(std::mt19937 &random, size_t rank_count, int device_count) {
  const unsigned spread = std::array<unsigned, 4>{1, 2, 4, 1000}[random() % 4];
  const bool masked = random() % 3 != 0;
  Node node(rank_count);
  for (Choices &choices : node) {
    for (int device = 0; device < device_count; device++)
      choices.push_back({device, static_cast<int>(random() % spread)});
    if (masked) {
      std::shuffle(choices.begin(), choices.end(), random);
      choices.resize(random() % (choices.size() + 1));
    }
  }
  return node;
}

Node unpinned(int rank_count, int device_count) {
  Choices all;
  for (int device = 0; device < device_count; device++)
    all.push_back({device, 0});
  return Node(rank_count, all);
}

TEST(Planner, MatchesBruteForce) {
  for (unsigned seed = 0; seed < 3000; seed++) {
    std::mt19937 random(seed);
    const int device_count = 1 + static_cast<int>(random() % 5);
    const Node node = random_node(random, random() % (device_count < 4 ? 9 : 7), device_count);
    const Map chosen = plan(node, device_count);
    for (size_t rank = 0; rank < node.size(); rank++)
      ASSERT_EQ(chosen[rank] == -1, node[rank].empty()) << "seed " << seed;
    ASSERT_EQ(score(node, device_count, chosen), best_by_brute_force(node, device_count))
        << "seed " << seed;
  }
}

// ---- With wishes and groups ----

struct Wishful {
  Node node;
  int device_count = 0;
  std::vector<int> wanted;
  std::vector<std::vector<int>> reluctance;
  std::unique_ptr<ru_match_groups> groups = std::make_unique<ru_match_groups>();
};

using Sets = std::vector<unsigned>; // for each rank, a bit for each of its choices
// The busiest device, distance, the devices' loads, each level's loads, reluctance, departure.
using LongScore = std::array<long, 5 + RU_MATCH_LEVELS>;

LongScore score(const Wishful &wishful, const Sets &sets) {
  const ru_match_groups &groups = *wishful.groups;
  std::vector<long> loads(wishful.device_count);
  std::vector<long> group_loads(groups.count);
  LongScore result{};
  for (size_t rank = 0; rank < sets.size(); rank++)
    for (size_t c = 0; c < wishful.node[rank].size(); c++) {
      if ((sets[rank] >> c & 1U) == 0)
        continue;
      const ru_match_choice &choice = wishful.node[rank][c];
      const auto departure =
          static_cast<long>(c) - static_cast<long>(rank % wishful.node[rank].size());
      result[0] = std::max(result[0], ++loads[choice.device]);
      result[1] += choice.distance;
      result[3 + RU_MATCH_LEVELS] += wishful.reluctance[rank][c];
      result[4 + RU_MATCH_LEVELS] += departure * departure;
      for (int g = groups.group_of[choice.device]; g >= 0; g = groups.at[g].parent)
        group_loads[g]++;
    }
  result[2] = std::inner_product(loads.begin(), loads.end(), loads.begin(), 0L);
  for (int g = 0; g < groups.count; g++) {
    result[1] += RU_MATCH_OVERFLOW * std::max(0L, group_loads[g] - groups.at[g].room);
    result.at(3 + groups.at[g].level) += group_loads[g] * group_loads[g];
  }
  return result;
}

int size_of(const Wishful &wishful, size_t rank) {
  return wishful.node[rank].empty() ? 0 : wishful.wanted[rank];
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each of a few ranks.
void try_all_sets(const Wishful &wishful, Sets &sets, size_t rank, LongScore &best) {
  if (rank == sets.size()) {
    best = std::min(best, score(wishful, sets));
    return;
  }
  for (sets[rank] = 0; sets[rank] < 1U << wishful.node[rank].size(); sets[rank]++)
    if (__builtin_popcount(sets[rank]) == size_of(wishful, rank))
      try_all_sets(wishful, sets, rank + 1, best);
}

// A tree of any shape, whose levels count in any order.
void add_random_groups(std::mt19937 &random, Wishful &wishful) {
  ru_match_groups &groups = *wishful.groups;
  std::array<int, RU_MATCH_LEVELS> levels{};
  std::iota(levels.begin(), levels.end(), 0);
  std::shuffle(levels.begin(), levels.end(), random);
  const unsigned most_room = random() % 2 == 0 ? 4 : 100;
  std::fill_n(groups.group_of, wishful.device_count, -1);
  for (size_t depth = random() % (RU_MATCH_LEVELS + 1); depth > 0; depth--)
    for (int d = 0; d < wishful.device_count; d++) {
      const int parent = groups.group_of[d];
      if (d == 0 || groups.at[groups.count - 1].parent != parent || random() % 3 == 0)
        groups.at[groups.count++] = {parent, levels.at(depth - 1),
                                     static_cast<int>(random() % most_room)};
      groups.group_of[d] = groups.count - 1;
    }
}

Wishful random_wishful(std::mt19937 &random) {
  Wishful wishful;
  const bool several = random() % 2 == 0;
  wishful.device_count = 1 + static_cast<int>(random() % (several ? 5 : 6));
  wishful.node = random_node(random, random() % (several ? 5 : 6), wishful.device_count);
  for (const Choices &choices : wishful.node) {
    wishful.wanted.push_back(
        several && !choices.empty() ? 1 + static_cast<int>(random() % choices.size()) : 1);
    for (int &reluctance : wishful.reluctance.emplace_back(choices.size()))
      reluctance = random() % 4 == 0 ? 16383 - static_cast<int>(random() % 2) : 0;
  }
  add_random_groups(random, wishful);
  return wishful;
}

Sets plan(const Wishful &wishful) {
  std::vector<ru_match_rank> ranks;
  for (size_t rank = 0; rank < wishful.node.size(); rank++)
    ranks.push_back({wishful.node[rank].data(), static_cast<int>(wishful.node[rank].size()), 0,
                     wishful.wanted[rank], wishful.reluctance[rank].data()});
  Map chosen(std::accumulate(wishful.wanted.begin(), wishful.wanted.end(), 0), -1);
  EXPECT_TRUE(ru_match(ranks.data(), static_cast<int>(ranks.size()), wishful.groups.get(),
                       wishful.device_count, chosen.data()));
  Sets sets(ranks.size());
  for (size_t rank = 0, slot = 0; rank < ranks.size(); rank++)
    for (int i = 0; i < wishful.wanted[rank]; i++, slot++)
      sets[rank] |= chosen[slot] < 0 ? 0 : 1U << chosen[slot];
  return sets;
}

TEST(Planner, MatchesBruteForceWithGroupsAndSeveralDevices) {
  for (unsigned seed = 0; seed < 4000; seed++) {
    std::mt19937 random(seed);
    const Wishful wishful = random_wishful(random);
    const Sets chosen = plan(wishful);
    for (size_t rank = 0; rank < chosen.size(); rank++)
      ASSERT_EQ(__builtin_popcount(chosen[rank]), size_of(wishful, rank)) << "seed " << seed;
    Sets sets(chosen.size());
    LongScore best{RU_PLAN_MAX_RANKS};
    try_all_sets(wishful, sets, 0, best);
    ASSERT_EQ(score(wishful, chosen), best) << "seed " << seed;
  }
}

// ---- Particular cases ----

TEST(Planner, NoSwapImprovesANodeTooLargeForBruteForce) {
  for (unsigned seed = 0; seed < 10; seed++) {
    std::mt19937 random(seed);
    Node node = unpinned(100, 24);
    for (Choices &choices : node)
      for (ru_match_choice &choice : choices)
        choice.distance = static_cast<int>(random() % 50);
    const Map chosen = plan(node, 24);
    EXPECT_EQ(score(node, 24, chosen)[0], 5);
    for (size_t a = 0; a < node.size(); a++)
      for (size_t b = 0; b < a; b++)
        ASSERT_LE(node[a][chosen[a]].distance + node[b][chosen[b]].distance,
                  node[a][chosen[b]].distance + node[b][chosen[a]].distance)
            << "seed " << seed;
  }
}

TEST(Planner, EqualDistancesGiveLocalRankModuloCount) {
  for (int device_count = 1; device_count <= 9; device_count++)
    for (int rank_count = 1; rank_count <= 30; rank_count++) {
      const Map chosen = plan(unpinned(rank_count, device_count), device_count);
      for (int rank = 0; rank < rank_count; rank++)
        ASSERT_EQ(chosen[rank], rank % device_count) << rank_count << " on " << device_count;
    }
}

TEST(Planner, BalanceBeatsNearness) {
  EXPECT_EQ(plan({{{0, 0}, {1, 900}}, {{0, 0}, {1, 800}}}, 2), (Map{0, 1}));
}

TEST(Planner, FreeRanksMakeWayForAFixedOne) {
  Node node = unpinned(3, 3);
  node[2] = {{0, 0}};
  EXPECT_EQ(plan(node, 3), (Map{1, 2, 0}));
}

TEST(Planner, MasksThatAlternateDoNotDoubleUp) {
  const Choices low{{0, 0}, {1, 0}};
  const Choices high{{2, 0}, {3, 0}};
  const Node node{low, high, low, high};
  EXPECT_EQ(score(node, 4, plan(node, 4))[0], 1);
}

} // namespace matching_test
