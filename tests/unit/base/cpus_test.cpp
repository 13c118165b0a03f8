extern "C" {
#include "base/cpus.h"
}

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>
#include <string>
#include <vector>

namespace cpus_test {

using testing::HasSubstr;

std::string format(const ru_cpus &set, size_t capacity = 30000) {
  std::vector<char> text(capacity);
  ru_cpus_format(&set, text.data(), capacity);
  return text.data();
}

std::string reread(const char *list, size_t capacity = 100) {
  ru_cpus set;
  const char *problem = ru_cpus_parse(list, &set);
  return problem != nullptr ? problem : format(set, capacity);
}

TEST(Cpus, ListsAreReadAsPeopleTypeThem) {
  EXPECT_EQ(reread("0-7,64-71"), "0-7,64-71");
  EXPECT_EQ(reread(" 9 , 2 - 3,008,3\r\n"), "2-3,8-9");
  EXPECT_EQ(reread("4095"), "4095");
}

TEST(Cpus, ABadListIsExplained) {
  EXPECT_THAT(reread(" "), HasSubstr("empty"));
  EXPECT_THAT(reread("7-0"), HasSubstr("backwards"));
  for (const char *list : {"1,", ",1", "1-", "-1", "all", "1,,2"})
    EXPECT_THAT(reread(list), HasSubstr("missing")) << list;
  for (const char *list : {"0xff", "1 2", "1-2-3", "1.5"})
    EXPECT_THAT(reread(list), HasSubstr("'-'")) << list;
  for (const char *list : {"4096", "0-99999999999999999999999"})
    EXPECT_THAT(reread(list), HasSubstr(" 4095")) << list;
}

TEST(Cpus, ALongListIsCutBetweenItems) {
  EXPECT_EQ(reread("10,20,30,40", 12), "10,20,...");
  EXPECT_EQ(reread("10,20,30,40", 13), "10,20,30,40");
  EXPECT_EQ(reread("1000-2000", 6), "...");
}

TEST(Cpus, RandomSetsSurviveTextAndIteration) {
  for (unsigned seed = 0; seed < 200; seed++) {
    std::mt19937 random(seed);
    const unsigned range = 1 + (random() % RU_MAX_CPUS);
    std::set<int> expected;
    ru_cpus set{};
    for (unsigned i = random() % 300; i < 300; i++)
      ru_cpus_add(&set, *expected.insert(static_cast<int>(random() % range)).first);

    ru_cpus again;
    ASSERT_EQ(ru_cpus_parse(format(set).c_str(), &again), nullptr) << "seed " << seed;
    std::set<int> visited;
    RU_EACH_CPU(cpu, &again) {
      visited.insert(cpu);
    }
    ASSERT_EQ(visited, expected) << "seed " << seed;
    ASSERT_EQ(ru_cpus_count(&again), static_cast<int>(expected.size()));
  }
}

TEST(Cpus, MasksAreHexadecimalWithCpu0Last) {
  ru_cpus set;
  ru_cpus expected;
  char mask[RU_CPU_MASK_SIZE];
  ASSERT_EQ(ru_cpus_parse("1-7,64,4095", &expected), nullptr);
  ru_cpus_format_mask(&expected, mask);
  EXPECT_EQ(mask, "0x8" + std::string(1006, '0') + "100000000000000fe");
  ASSERT_EQ(ru_cpus_parse_mask(mask, &set), nullptr);
  EXPECT_TRUE(ru_cpus_equal(&set, &expected));

  for (const std::string &text :
       {std::string("Fe"), std::string("0XfE"), std::string(2000, '0') + "fe"}) {
    ASSERT_EQ(ru_cpus_parse_mask(text.c_str(), &set), nullptr) << text;
    ru_cpus_format_mask(&set, mask);
    EXPECT_STREQ(mask, "0xfe");
  }
  EXPECT_THAT(ru_cpus_parse_mask(("1" + std::string(1024, '0')).c_str(), &set), HasSubstr("4095"));
  EXPECT_THAT(ru_cpus_parse_mask("0x", &set), HasSubstr("no CPU"));
  EXPECT_THAT(ru_cpus_parse_mask("f f", &set), HasSubstr("hexadecimal"));
}

} // namespace cpus_test
