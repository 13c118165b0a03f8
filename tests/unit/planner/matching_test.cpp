extern "C" {
#include "planner/matching.h"
}

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

namespace {

using Choices = std::vector<ru_match_choice>;
using Node = std::vector<Choices>;
using Map = std::vector<int>;
using Score = std::array<long, 4>; // the planner's four aims, in order

Map plan(const Node &node, int device_count) {
  std::vector<ru_match_rank> ranks;
  for (const Choices &choices : node)
    ranks.push_back({choices.data(), static_cast<int>(choices.size()), 0});
  Map chosen(node.size(), -2);
  EXPECT_TRUE(
      ru_match_ranks(ranks.data(), static_cast<int>(ranks.size()), device_count, chosen.data()));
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

} // namespace
