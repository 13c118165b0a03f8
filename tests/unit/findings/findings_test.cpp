#include "support.hpp"

#include <memory>
#include <random>

extern "C" {
#include "findings/log.h"
}

namespace findings_test {

std::string text_of(const ru_rank_set &set) {
  return ru_rank_set_to_text(&set).text;
}

ru_rank_set join_in_order(const std::vector<int> &ranks) {
  ru_rank_set set{};
  for (const int rank : ranks) {
    const ru_rank_set one = ru_rank_set_of(rank);
    set = ru_rank_set_join(&set, &one);
  }
  return set;
}

TEST(RankSet, JoinsNeighboursAndCutsLongLists) {
  EXPECT_EQ(text_of(join_in_order({0, 1, 2, 3, 8})), "0-3,8");
  const ru_rank_set scattered = join_in_order({0, 2, 4, 6, 8, 10, 11, 13, 14});
  EXPECT_EQ(text_of(scattered), "0,2,4,6,8,10-11,...");
  EXPECT_EQ(scattered.count, 9);
}

// MPI may reduce along any tree.
TEST(RankSet, IsTheSameHoweverItIsGrouped) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; trial++) {
    std::vector<int> ranks = {0};
    std::vector<ru_rank_set> parts = {ru_rank_set_of(0)};
    for (auto left = random() % 30; left > 0; left--) {
      ranks.push_back(ranks.back() + (random() % 3 == 0 ? 2 : 1));
      parts.push_back(ru_rank_set_of(ranks.back()));
    }
    while (parts.size() > 1) {
      const auto at = parts.begin() + static_cast<long>(random() % (parts.size() - 1));
      at[0] = ru_rank_set_join(&at[0], &at[1]);
      parts.erase(at + 1);
    }
    ASSERT_EQ(text_of(parts[0]), text_of(join_in_order(ranks)));
  }
}

std::string hosts_of(const std::vector<std::string> &names) {
  ru_host_set set{};
  for (const std::string &name : names)
    ru_host_set_add(&set, name.c_str());
  return ru_host_set_to_text(&set).text;
}

TEST(HostSet, IsWrittenAsSlurmDoes) {
  EXPECT_EQ(hosts_of({"n07"}), "n07");
  EXPECT_EQ(hosts_of({"n03", "n01", "login", "n07", "n02", "n01"}), "login,n[01-03,07]");
  EXPECT_EQ(hosts_of({"n9", "n10", "n"}), "n,n[9,10]");
  EXPECT_EQ(hosts_of({"x1c0n0.hpc2.org", "x1c0n1.hpc2.org"}), "x1c0n[0-1].hpc2.org");
  EXPECT_EQ(hosts_of({"a[1],b"}), "a?1??b");
}

TEST(HostSet, HoldsTenThousandNodesOrSaysThatItIsCut) {
  std::vector<std::string> all;
  std::vector<std::string> odd;
  std::vector<std::string> long_names;
  for (int node = 10000; node < 20000; node++)
    all.push_back("n" + std::to_string(node));
  for (int node = 99; node > 10; node -= 2)
    odd.push_back("n" + std::to_string(node));
  for (char letter = 'a'; letter < 'j'; letter++)
    long_names.emplace_back(60, letter);
  EXPECT_EQ(hosts_of(all), "n[10000-19999]");
  EXPECT_EQ(hosts_of(odd), "n[11,13,15,17,19,21,23,25,27,29,31,33],...");
  EXPECT_EQ(hosts_of(long_names).substr(240), "ddd,...");
}

TEST(Findings, FirstErrorOfTheSequenceDecides) {
  auto findings = std::make_unique<ru_findings>();
  findings->step = "start GPU";
  ru_raise(findings.get(), RU_UNKNOWN_SETTING, RUNUP_SEVERITY_WARNING, "", "a");
  ru_raise(findings.get(), RU_THREAD_LEVEL, RUNUP_SEVERITY_ERROR, "", "b");
  ru_raise(findings.get(), RU_NO_DEVICE, RUNUP_SEVERITY_ERROR, "Ask.", "None\nhere.");
  ru_raise(findings.get(), RU_NO_DEVICE, RUNUP_SEVERITY_WARNING, "", "lesser");
  ru_accept_findings_alone(findings.get(), 5);
  ASSERT_EQ(ru_first_error(findings.get()), RU_NO_DEVICE);
  EXPECT_EQ(ru_finding_kinds[RU_NO_DEVICE].status, RUNUP_ERR_DEVICE);

  const ru_finding &finding = findings->agreed[RU_NO_DEVICE];
  const std::string message = ru_agreed_message(RU_NO_DEVICE, &finding).text;
  EXPECT_EQ(message, "runup: error [no-device] None?here.\n  Where: rank 5 on " +
                         std::string(finding.text.host) + ", in step \"start GPU\".\n  Try: Ask.");
}

TEST(Findings, AdviceThatAVendorLacksIsLeftOut) {
  auto findings = std::make_unique<ru_findings>();
  ru_raise(findings.get(), RU_XNACK_OFF, RUNUP_SEVERITY_WARNING, nullptr, "Off.");
  EXPECT_STREQ(findings->raised[RU_XNACK_OFF].text.remedy, "");
}

TEST(Manual, ListsEveryFinding) {
  const std::string page = read_source("docs/findings.md");
  for (int id = 0; id < RU_FINDING_COUNT; id++) {
    const std::string name = ru_finding_kinds[id].name;
    EXPECT_NE(page.find("| `" + name + "` |"), std::string::npos)
        << "docs/findings.md lacks " << name;
  }
}

TEST(SampledRanks, AreAllOfASmallJobAndFewOfALargeOne) {
  const auto sampled = [](int size) {
    int count = 0;
    for (int rank = 0; rank < size; rank++)
      count += ru_is_sampled_rank(rank, size) ? 1 : 0;
    return count;
  };
  EXPECT_EQ(sampled(8), 8);
  EXPECT_EQ(sampled(10000), 20);
}

} // namespace findings_test
