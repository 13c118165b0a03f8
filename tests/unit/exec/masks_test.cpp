extern "C" {
#include "cli/exec_masks.h"
}

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace {

std::string compose(const exec_view &view, bool keep_peers = false, int position = 0) {
  char mask[EXEC_MASK_SIZE];
  return exec_compose_mask(&view, keep_peers, position, mask) ? mask : "refused";
}

TEST(ExecMask, CountsWithinTheMaskThatIsSet) {
  EXPECT_EQ(compose({nullptr, nullptr, 4, 2}), "2");
  EXPECT_EQ(compose({"6,4,5", nullptr, 3, 1}), "4");
  EXPECT_EQ(compose({" 6 , 4\r", nullptr, 2, 1}), "4");
  EXPECT_EQ(compose({"GPU-aa,MIG-GPU-bb/1/0", nullptr, 2, 1}), "MIG-GPU-bb/1/0");
}

TEST(ExecMask, DropsWhatFollowsAnInvalidEntry) {
  EXPECT_EQ(compose({"0,2,-1,1", nullptr, 2, 1}, true, 0), "2,0");
}

TEST(ExecMask, FoldsHipsMaskIntoRocrs) {
  EXPECT_EQ(compose({"4,5,6,7", "3,1", 2, 0}), "7");
  EXPECT_EQ(compose({nullptr, "3,1", 2, 1}), "1");
  EXPECT_EQ(compose({"4,5,6,7", "3,3,1", 2, 1}), "5");
  EXPECT_EQ(compose({"4,5", "GPU-ab,0", 2, 0}, true, 0), "GPU-ab,4");
}

TEST(ExecMask, RefusesMasksThatDoNotExplainTheCount) {
  EXPECT_EQ(compose({"0", nullptr, 2, 1}), "refused");
  EXPECT_EQ(compose({"", nullptr, 1, 0}), "refused");
  EXPECT_EQ(compose({"0,1", "2", 1, 0}), "refused");
  EXPECT_EQ(compose({std::string(EXEC_MASK_SIZE, 'a').c_str(), nullptr, 1, 0}), "refused");
}

std::string joined(const std::vector<int> &numbers) {
  std::string text;
  for (const int number : numbers)
    text += (text.empty() ? "" : ",") + std::to_string(number);
  return text;
}

TEST(ExecMask, KeepsEveryPeerAndPutsThePlannedOneInPlace) {
  std::mt19937 random(5); // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat
  auto below = [&](int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); };
  auto some_of = [&](int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), random);
    numbers.resize(1 + below(count));
    return numbers;
  };
  for (int round = 0; round < 500; round++) {
    const std::vector<int> driver = some_of(24);
    std::vector<int> seen = some_of(static_cast<int>(driver.size()));
    const std::string runtime = joined(seen);
    for (int &device : seen)
      device = driver[device];
    const int count = static_cast<int>(seen.size());
    const int planned = below(count);
    const int position = below(count);

    std::istringstream mask(
        compose({joined(driver).c_str(), runtime.c_str(), count, planned}, true, position));
    std::vector<int> shown;
    for (std::string entry; std::getline(mask, entry, ',');)
      shown.push_back(std::stoi(entry));
    ASSERT_TRUE(std::is_permutation(shown.begin(), shown.end(), seen.begin(), seen.end()));
    ASSERT_EQ(shown[position], seen[planned]);
  }
}

} // namespace
