extern "C" {
#include "check/speed_collapse.h"
}

#include <gtest/gtest.h>

namespace speed_collapse_test {

constexpr runup_speed usual = {sizeof(runup_speed), 10e-6, 50e9, 20e-6, 5e9};

struct SpeedCollapse : testing::Test {
  runup_speed earlier = usual, first = usual, second = usual;
  int repeats = 0;

  bool is_confirmed() {
    const auto measure = [](void *context, runup_speed *speed) {
      auto *self = static_cast<SpeedCollapse *>(context);
      self->repeats++;
      *speed = self->second;
      return true;
    };
    return ru_confirm_collapse(&earlier, &first, measure, this).text[0] != 0;
  }
};

TEST_F(SpeedCollapse, NoiseIsNotMeasuredAgain) {
  first.direct_latency *= 9;   // which is under 100 us more
  first.staged_bandwidth /= 4; // which is over 1 ms more
  EXPECT_FALSE(is_confirmed());
  EXPECT_EQ(repeats, 0);
}

TEST_F(SpeedCollapse, OneFigureMustBeSlowTwice) {
  first.direct_latency = second.staged_latency = 20e-3;
  EXPECT_FALSE(is_confirmed());
  EXPECT_EQ(repeats, 1);
  EXPECT_EQ(first.direct_latency, usual.direct_latency);
}

TEST_F(SpeedCollapse, EachFigureCounts) {
  for (auto figure : {&runup_speed::direct_latency, &runup_speed::staged_latency,
                      &runup_speed::direct_bandwidth, &runup_speed::staged_bandwidth}) {
    first = usual;
    first.*figure *= usual.*figure < 1 ? 20 : 0.05;
    second = first;
    EXPECT_TRUE(is_confirmed());
  }
}

TEST_F(SpeedCollapse, WhatWasNotTimedIsNotCompared) {
  earlier.direct_latency = first.direct_bandwidth = 0;
  first.direct_latency = 1;
  second = first;
  EXPECT_FALSE(is_confirmed());
}

} // namespace speed_collapse_test
