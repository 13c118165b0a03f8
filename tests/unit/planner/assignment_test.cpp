// Requests that `runup plan` cannot make: ranks that differ, on a node whose topology is unknown.
extern "C" {
#include "planner/assignment.h"
}

#include <gtest/gtest.h>

#include <climits>
#include <vector>

namespace assignment_test {

using Devices = std::vector<int>;
using Sets = std::vector<Devices>;
using Requests = std::vector<ru_placement_request>;

ru_placement_request wanting(int count, const Devices &candidates) {
  ru_placement_request request{};
  request.device_count = count;
  for (const int ordinal : candidates) {
    request.candidates[request.candidate_count].identity = ordinal;
    request.candidates[request.candidate_count++].ordinal = ordinal;
  }
  return request;
}

std::vector<ru_assignment> assign(const Requests &requests) {
  std::vector<ru_assignment> assignments(requests.size());
  EXPECT_TRUE(
      ru_assign(nullptr, requests.data(), static_cast<int>(requests.size()), assignments.data()));
  return assignments;
}

Sets sets(const Requests &requests) {
  Sets all;
  for (const ru_assignment &own : assign(requests)) {
    all.emplace_back(own.ordinals, own.ordinals + own.device_count);
    EXPECT_EQ(own.ordinal, own.device_count > 0 ? own.ordinals[0] : -1);
  }
  return all;
}

TEST(Assignment, RanksTakeBlocksOfDevicesInTurn) {
  EXPECT_EQ(sets(Requests(3, wanting(2, {0, 1, 2, 3, 4}))), (Sets{{0, 1}, {2, 3}, {4, 0}}));
  ru_placement_request second = wanting(2, {0, 1, 2, 3});
  second.local_rank_offset = 1;
  EXPECT_EQ(sets({second}), (Sets{{2, 3}}));
}

TEST(Assignment, AnyLocalRankHasABlockOfDevices) {
  ru_placement_request request = wanting(2, {0, 1, 2, 3, 4, 5});
  request.local_rank_offset = INT_MAX;
  EXPECT_EQ(sets({request}), (Sets{{2, 3}}));
}

TEST(Assignment, ARankWithTooFewCandidatesGetsThemAllInTheirOrder) {
  EXPECT_EQ(sets({wanting(3, {2, 0}), wanting(3, {}), wanting(2, {1, 1})}),
            (Sets{{2, 0}, {}, {1}}));
}

TEST(Assignment, SetsGoRoundFixedRanksAndMasks) {
  EXPECT_EQ(sets({wanting(2, {0, 1, 2, 3}), wanting(0, {0}), wanting(1, {0, 1})}),
            (Sets{{2, 3}, {0}, {1}}));
}

TEST(Assignment, SharersAreThoseOfTheBusiestOfARanksDevices) {
  const std::vector<ru_assignment> got =
      assign({wanting(2, {0, 1}), wanting(1, {1}), wanting(1, {2})});
  EXPECT_EQ(got[0].sharers, 2);
  EXPECT_EQ(got[2].sharers, 1);
  EXPECT_EQ(got[2].busiest, 2);
}

TEST(Assignment, ARankThatStaysOnDevice0KeepsThoseThatFollow) {
  Requests requests{wanting(2, {0, 1, 2, 3, 4, 5}), wanting(2, {0, 1, 2, 3, 4, 5}),
                    wanting(2, {2, 3})};
  requests[1].may_have_chosen_0 = requests[2].chosen_by_program = true;
  EXPECT_EQ(sets(requests), (Sets{{4, 5}, {0, 1}, {2, 3}}));
}

TEST(Assignment, ASetAvoidsASmallDevice) {
  ru_placement_request request = wanting(2, {0, 1, 2});
  request.candidates[0].is_small = true;
  EXPECT_EQ(sets({request}), (Sets{{1, 2}}));
}

} // namespace assignment_test
