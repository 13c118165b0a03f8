#include "support.hpp"

#include <algorithm>
#include <random>

extern "C" {
#include "launcher/flux.h"
}

namespace flux_test {

int tasks_beside(const std::string &blocks, int rank, int size) {
  return ru_flux_tasks_beside((R"({"version":1,"map":[)" + blocks + "]}\n").c_str(), rank, size);
}

TEST(FluxTaskMap, AgreesWithTheMapSpeltOut) {
  std::mt19937 random(1);
  const auto draw = [&](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  for (int trial = 0; trial < 200; trial++) {
    std::string blocks;
    std::vector<int> node_of;
    for (int left = draw(1, 4); left > 0; left--) {
      const int first = draw(0, 5);
      const int nodes = draw(1, 4);
      const int per_node = draw(1, 3);
      const int repeats = draw(1, 3);
      blocks += "[" + std::to_string(first) + "," + std::to_string(nodes) + "," +
                std::to_string(per_node) + "," + std::to_string(repeats) + (left > 1 ? "]," : "]");
      for (int turn = 0; turn < nodes * repeats; turn++)
        node_of.insert(node_of.end(), static_cast<size_t>(per_node), first + (turn % nodes));
    }
    int rank = 0;
    for (const int node : node_of)
      EXPECT_EQ(tasks_beside(blocks, rank++, static_cast<int>(node_of.size())),
                std::count(node_of.begin(), node_of.end(), node))
          << blocks;
  }
}

TEST(FluxTaskMap, RefusesAMapOfAnotherJob) {
  EXPECT_EQ(tasks_beside("[0,4096,256,1]", 1048575, 1048576), 256);
  for (const char *blocks : {"", "[0,2,2]", "[0,2,3,1]", "[0,2,2,1],[2,1,1,1]", "[0,2,-2,1]",
                             "[0,0,0,0]", "[0,2147483647,2147483647,2147483647]"})
    EXPECT_EQ(tasks_beside(blocks, 0, 4), -1) << blocks;
  EXPECT_EQ(tasks_beside("[0,2,2,1]", 4, 4), -1);
  EXPECT_EQ(tasks_beside("[0,2,2,1]", -1, 4), -1);
}

} // namespace flux_test
