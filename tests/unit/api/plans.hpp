// What the tests of runup_plan_create share.
#pragma once

#include <runup/runup.h>

#include <gtest/gtest.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

namespace plans {

using Lists = std::vector<std::string>;
using Devices = std::vector<int>;
using Plan = std::unique_ptr<runup_plan, decltype(&runup_plan_destroy)>;

// An empty list stands for an unpinned rank.
inline Plan try_plan(const std::string &topology, const Lists &lists) {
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

inline Devices devices(const std::string &topology, const Lists &lists) {
  return each(topology, lists, [](const runup_rank &rank) { return rank.device->index; });
}

inline std::string refusal(const std::string &topology, const Lists &lists) {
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
inline void expect_frontier_and_lumi(const std::string &topology) {
  const Lists frontier_order{"1-7", "9-15", "17-23", "25-31", "33-39", "41-47", "49-55", "57-63"};
  EXPECT_EQ(devices(topology, frontier_order), (Devices{4, 5, 2, 3, 6, 7, 0, 1}));
  EXPECT_EQ(devices(topology, {"49", "57", "17", "25", "1", "9", "33", "41"}),
            (Devices{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(
      devices(topology, {"0-15", "0-15", "16-31", "16-31", "32-47", "32-47", "48-63", "48-63"}),
      (Devices{4, 5, 2, 3, 6, 7, 0, 1}));
  EXPECT_EQ(devices(topology, Lists(8)), (Devices{0, 1, 2, 3, 4, 5, 6, 7}));
}

} // namespace plans
