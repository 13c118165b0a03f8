extern "C" {
#include "check/mpi_library.h"
#include "check/trials/pattern.h"
#include "check/trials/policy.h"
#include "check/trials/routes.h"
}

#include <gtest/gtest.h>

#include <algorithm>

#include <cstring>
#include <map>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace check_test {

TEST(MpiLibrary, IsKnownByItsText) {
  const std::tuple<const char *, ru_mpi_family, const char *> texts[] = {
      {"Open MPI v5.0.8, package: Open MPI conda@host Distribution", RU_MPI_OPEN_MPI, "5.0.8"},
      {"Open MPI v10.4.0.03rtm4, package: IBM Spectrum MPI", RU_MPI_SPECTRUM, "10.4.0.03rtm4"},
      {"MPICH Version:\t4.0.2\nMPICH Release date:\tThu Apr  7", RU_MPI_MPICH, "4.0.2"},
      {"MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)", RU_MPI_CRAY, "8.1.28.2"},
      {"Intel(R) MPI Library 2021.10 for Linux* OS\n", RU_MPI_INTEL, "2021.10"},
      {"MVAPICH2 Version      :\t2.3.6\nMPICH base", RU_MPI_MVAPICH, "2.3.6"},
      {"MVAPICH Version:        3.0\r\n", RU_MPI_MVAPICH, "3.0"},
      {"Another MPI 1.0", RU_MPI_UNKNOWN, ""},
      {"", RU_MPI_UNKNOWN, ""}};
  for (const auto &[text, family, version] : texts) {
    const ru_mpi_library library = ru_mpi_identify(text);
    EXPECT_EQ(library.family, family) << text;
    EXPECT_STREQ(library.version, version) << text;
  }
  EXPECT_STREQ(ru_mpi_identify("odd\x1b[2J MPI").name, "odd?[2J MPI");
}

ru_host_side side_in(std::string maps) {
  FILE *file = fmemopen(maps.data(), maps.size(), "r");
  const ru_host_side side = ru_host_side_in(file, 0x2000, 0x4000);
  fclose(file);
  return side;
}

TEST(HostSide, NeedsTheWholeRangeToBeOfOneKind) {
  const std::string first_half = "1000-4000 ---p 00000000 00:00 0 \n";
  EXPECT_EQ(side_in("2000-6000 ---p 00000000 00:00 0\n"), RU_SIDE_RESERVED);
  EXPECT_EQ(side_in(first_half + "4000-9000 ---p 00000000 00:00 0\n"), RU_SIDE_RESERVED);
  EXPECT_EQ(side_in("0-9000 rw-s 1000 00:05 412 /dev/dri/renderD128\n"), RU_SIDE_ACCESSIBLE);
  for (const std::string &maps :
       {first_half, first_half + "5000-9000 ---p 00000000 00:00 0\n",
        first_half + "4000-9000 rw-p 00000000 00:00 0\n", std::string("not a mapping\n"),
        std::string("0-9000 ---s 00000000 00:00 0\n"), std::string("0-9000 r--p 0 00:00 0\n"),
        std::string("0-9000 ---p 00000000 00:05 77 /dev/nvidiactl\n")})
    EXPECT_EQ(side_in(maps), RU_SIDE_CLOSED) << maps;
}

TEST(Policy, LetsPlainMemoryOutweighTheClaim) {
  const auto decide = ru_policy_after_plain;
  EXPECT_EQ(decide(RU_SIDE_CLOSED, RUNUP_CLAIM_NO, false, RU_TRY, RUNUP_WORKS), RU_TRY);
  EXPECT_EQ(decide(RU_SIDE_CLOSED, RUNUP_CLAIM_YES, true, RU_TRY, RUNUP_BROKEN), RU_UNSUPPORTED);
  EXPECT_EQ(decide(RU_SIDE_RESERVED, RUNUP_CLAIM_NO, false, RU_TRY, RUNUP_BROKEN), RU_TRY);
  EXPECT_EQ(decide(RU_SIDE_ACCESSIBLE, RUNUP_CLAIM_NO, true, RU_TRY, RUNUP_BROKEN),
            RU_TRY_MAY_BE_SLOW);
}

TEST(Policy, DoesNotTrustASuccessThatTheCpuMayHaveBroughtAbout) {
  const auto decide = [](ru_host_side side) {
    return ru_policy_after_plain(side, RUNUP_CLAIM_NONE, false, RU_TRY_MAY_BE_SLOW, RUNUP_WORKS);
  };
  EXPECT_EQ(decide(RU_SIDE_CLOSED), RU_TOO_RISKY);
  EXPECT_EQ(decide(RU_SIDE_ACCESSIBLE), RU_TRY_MAY_BE_SLOW);
}

constexpr size_t offset = 100, bytes = 256;
constexpr int guard = 0x81;

std::vector<unsigned char> region_holding(ru_pattern pattern) {
  std::vector<unsigned char> region(offset + bytes + RU_GUARD_BYTES_AFTER, guard);
  ru_pattern_fill(&pattern, &region[offset], bytes);
  return region;
}

ru_cause judge(const std::vector<unsigned char> &region) {
  const ru_pattern expected = ru_pattern_of_rank(7, 3);
  return ru_pattern_judge(&expected, region.data(), offset, bytes, guard);
}

TEST(Pattern, ShowsAChangeOfAnyByte) {
  std::vector<unsigned char> region = region_holding(ru_pattern_of_rank(7, 3));
  ASSERT_EQ(judge(region), RU_CAUSE_NONE);
  for (size_t at = 0; at < region.size(); at++) {
    region[at] ^= 0x10;
    const bool inside = at >= offset && at < offset + bytes;
    ASSERT_EQ(judge(region), inside ? RU_CAUSE_WRONG_DATA : RU_CAUSE_GUARD_OVERWRITTEN) << at;
    region[at] ^= 0x10;
  }
}

TEST(Pattern, ShowsAnotherRankAnOlderMessageAndAShift) {
  ru_pattern shifted = ru_pattern_of_rank(7, 3);
  shifted.first_word = 1;
  for (const ru_pattern &wrong : {ru_pattern_of_rank(7, 4), ru_pattern_of_rank(6, 3), shifted})
    EXPECT_EQ(judge(region_holding(wrong)), RU_CAUSE_WRONG_DATA);
}

TEST(Pattern, PredictsTheSumOverALargeJob) {
  constexpr int ranks = 100000;
  uint32_t sum[2] = {};
  uint32_t words[2];
  for (int rank = 0; rank < ranks; rank++) {
    const ru_pattern own = ru_pattern_of_rank(5, rank);
    ru_pattern_fill(&own, words, sizeof words);
    sum[0] += words[0];
    sum[1] += words[1];
  }
  const ru_pattern expected = ru_pattern_expected(
      5, RUNUP_OP_ALLREDUCE, ru_link{{0, 0, ranks, nullptr}, 0, 0}, sizeof words);
  ru_pattern_fill(&expected, words, sizeof words);
  EXPECT_EQ(std::memcmp(sum, words, sizeof words), 0);
}

TEST(Outcomes, MergeAlikeHoweverTheyAreGrouped) {
  std::mt19937 random(1);
  const auto any = [&](int rank) {
    ru_outcome outcome = {};
    outcome.verdict = static_cast<runup_verdict>(random() % 3);
    outcome.cause = static_cast<ru_cause>(outcome.verdict == RUNUP_BROKEN ? 1 + random() % 3 : 0);
    outcome.bytes = 8U << random() % 3;
    outcome.rank = rank;
    return outcome;
  };
  const auto merged = [](const ru_outcome &lower, ru_outcome higher) {
    ru_merge_outcomes(&lower, &higher, sizeof higher);
    return higher;
  };
  for (int round = 0; round < 2000; round++) {
    const ru_outcome a = any(0), b = any(1), c = any(2);
    const ru_outcome all = merged(merged(a, b), c);
    ASSERT_EQ(all.rank, merged(a, merged(b, c)).rank);
    ASSERT_EQ(all.verdict, std::max({a.verdict, b.verdict, c.verdict}));
  }
}

TEST(Outcomes, KeepTheSmallestFailureAndTheLargestSuccess) {
  const auto kept_size = [](runup_verdict verdict, size_t first, size_t second) {
    ru_outcome lower = {}, higher = {};
    lower.verdict = higher.verdict = verdict;
    lower.bytes = first;
    higher.bytes = second;
    ru_merge_outcomes(&lower, &higher, sizeof higher);
    return higher.bytes;
  };
  EXPECT_EQ(kept_size(RUNUP_BROKEN, 8, 64), 8U);
  EXPECT_EQ(kept_size(RUNUP_BROKEN, 64, 8), 8U);
  EXPECT_EQ(kept_size(RUNUP_WORKS, 8, 64), 64U);
  EXPECT_EQ(kept_size(RUNUP_WORKS, 64, 8), 64U);
}

// The jobs compare a result with these words, whatever they are.
TEST(Outcomes, HaveWordsOfTheirOwnForEachCause) {
  const auto words = [](int cause, bool host_fails_too = false) -> std::string {
    ru_outcome outcome = {};
    outcome.cause = static_cast<ru_cause>(cause);
    outcome.host_fails_too = host_fails_too;
    return ru_describe_cause(&outcome).text;
  };
  for (int own = RU_CAUSE_NONE + 1; own <= RU_CAUSE_COPY_FAILED; own++) {
    EXPECT_NE(words(own), words(own, true));
    for (int other = RU_CAUSE_NONE + 1; other <= RU_CAUSE_COPY_FAILED; other++)
      EXPECT_EQ(words(own).find(words(other)) != std::string::npos, own == other) << words(own);
  }
}

TEST(Routes, HaveWordsOfTheirOwn) {
  std::set<std::string> words;
  for (const int path : {RU_PATH_SELF, RU_PATH_ON_NODE, RU_PATH_BETWEEN_NODES})
    words.insert(ru_describe_transfer(path, 64, 0, 1).text);
  EXPECT_EQ(words.size(), 3U);
}

using Transfer = std::tuple<int, int>; // sender, receiver

TEST(Routes, BetweenUnevenNodesEverySendIsReceivedAndEveryRankTakesPart) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; round++) {
    std::vector<std::vector<int>> nodes(2 + random() % 4);
    const int count = static_cast<int>(nodes.size());
    int ranks = 0;
    int largest = 0;
    for (auto &node : nodes) {
      for (int left = 1 + static_cast<int>(random() % 6); left > 0; left--)
        node.push_back(ranks++);
      largest = std::max(largest, static_cast<int>(node.size()));
    }
    std::multiset<Transfer> sent, received;
    for (int index = 0; index < count; index++) {
      std::vector<int> &next = nodes[(index + 1) % count];
      std::vector<int> &previous = nodes[(index + count - 1) % count];
      ru_node node = {};
      node.comm.size = static_cast<int>(nodes[index].size());
      node.ring.count = count;
      node.ring.largest = largest;
      node.ring.next_size = static_cast<int>(next.size());
      node.ring.previous_size = static_cast<int>(previous.size());
      node.next = next.data();
      node.previous = previous.data();
      for (const int rank : nodes[index]) {
        ru_link link;
        int turn = 0;
        for (; ru_route_link(&node, {0, rank, ranks, nullptr}, RUNUP_ROUTE_BETWEEN_NODES, turn,
                             &link);
             turn++) {
          sent.insert({rank, link.to});
          received.insert({link.from, rank});
        }
        ASSERT_GT(turn, 0);
        node.comm.rank++;
      }
    }
    ASSERT_EQ(sent, received);
  }
}

TEST(Routes, EveryBoundedGroupSpansNodesAndHasAtMost12Ranks) {
  for (int count = 1; count <= 9; count++) {
    std::map<int, std::multiset<int>> nodes_by_colour;
    ru_node node = {};
    node.ring.count = count;
    for (node.ring.index = 0; node.ring.index < count; node.ring.index++)
      for (node.comm.rank = 0; node.comm.rank < 18; node.comm.rank++)
        nodes_by_colour[ru_bounded_colour(&node)].insert(node.ring.index);
    for (const auto &[colour, nodes] : nodes_by_colour) {
      EXPECT_LE(nodes.size(), 12U) << count << " nodes, group " << colour;
      EXPECT_EQ(*nodes.begin() != *nodes.rbegin(), count > 1)
          << count << " nodes, group " << colour;
    }
  }
}

} // namespace check_test
