#include "support.hpp"

extern "C" {
#include "network/census.h"
}

#include <algorithm>
#include <random>

namespace census_test {

ru_census of_one_node(const std::string &text, double amount = 0) {
  ru_census census{};
  census.entries[0].nodes = 1;
  census.entries[0].trait.amount = amount;
  text.copy(census.entries[0].trait.text, sizeof census.entries[0].trait.text - 1);
  return census;
}

/* MPI may group the merges in any way that keeps their order. */
ru_census merge_somehow(std::vector<ru_census> parts, std::mt19937 &dice) {
  while (parts.size() > 1) {
    auto lower = parts.begin() + static_cast<long>(dice() % (parts.size() - 1));
    ru_merge_censuses(&lower[0], &lower[1], sizeof(ru_census));
    parts.erase(lower);
  }
  return parts[0];
}

TEST(census, the_majority_wins_among_any_number_of_odd_nodes) {
  for (unsigned seed = 0; seed < 200; seed++) {
    std::mt19937 dice(seed);
    size_t odd = dice() % 30;
    size_t kinds = 1 + (dice() % 12);
    std::vector<ru_census> nodes(odd + 1 + (dice() % 5), of_one_node("usual"));
    size_t usual = nodes.size();
    for (size_t i = 0; i < odd; i++)
      nodes.push_back(of_one_node(std::to_string(dice() % kinds)));
    std::shuffle(nodes.begin(), nodes.end(), dice);
    ru_census all = merge_somehow(nodes, dice);
    EXPECT_STREQ(ru_census_commonest(&all)->trait.text, "usual") << seed;
    EXPECT_TRUE(kinds >= RU_CENSUS_ENTRIES ||
                ru_census_commonest(&all)->nodes == static_cast<int>(usual))
        << seed;
  }
}

TEST(census, nodes_that_all_differ_still_have_a_norm) {
  for (unsigned count = 1; count < 30; count++) {
    std::mt19937 dice(count);
    std::vector<ru_census> nodes;
    for (unsigned i = 0; i < count; i++)
      nodes.push_back(of_one_node(std::to_string(i)));
    ru_census all = merge_somehow(nodes, dice);
    EXPECT_EQ(ru_census_commonest(&all)->nodes, 1) << count;
    EXPECT_EQ(all.may_be_low, count > RU_CENSUS_ENTRIES) << count;
  }
}

TEST(census, near_amounts_count_as_one) {
  std::mt19937 dice(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the test is to repeat
  ru_census all =
      merge_somehow({of_one_node("a", 200), of_one_node("b", 100), of_one_node("c", 102)}, dice);
  EXPECT_STREQ(ru_census_commonest(&all)->trait.text, "b");
  EXPECT_EQ(ru_census_commonest(&all)->nodes, 2);
}

} // namespace census_test
