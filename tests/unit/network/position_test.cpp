extern "C" {
#include "network/position.h"
}

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

namespace position_test {

std::string span(std::vector<ru_position> positions) {
  std::array<int, RU_MAX_LEVELS> counts{};
  const int levels =
      ru_positions_span(positions.data(), static_cast<int>(positions.size()), counts.data());
  std::string text = levels == 0 ? "unknown" : "";
  for (int level = 0; level < levels; level++)
    text += (level > 0 ? ", " : "") + std::to_string(counts[level]) + " " +
            ru_level_names[positions[0].kinds[level]];
  return text;
}

std::string span_of(ru_position (*parse)(const char *), const std::vector<const char *> &names) {
  std::vector<ru_position> positions(names.size());
  for (size_t node = 0; node < names.size(); node++)
    positions[node] = parse(names[node]);
  return span(positions);
}

ru_position in_tree(const char *address) {
  return ru_position_from_slurm(address, "switch.switch.node", nullptr);
}

TEST(Position, EqualNumbersUnderDifferentParentsAreDifferentPlaces) {
  EXPECT_EQ(span({ru_position_from_mesh(6, 0, 1), ru_position_from_mesh(7, 0, 1),
                  ru_position_from_mesh(6, 0, 2), ru_position_from_mesh(6, 0, 1)}),
            "2 group, 2 chassis, 3 slot");
  EXPECT_EQ(span({ru_position_from_mesh(1, 11, 1), ru_position_from_mesh(11, 1, 1)}),
            "2 group, 2 chassis, 2 slot");
}

TEST(Position, AnAriesGroupIsTwoCabinetsOfARow) {
  const auto parse = ru_position_from_cname;
  EXPECT_EQ(span_of(parse, {"c0-1c0s1n0", "c0-1c0s1n3\n"}), "1 group, 1 chassis, 1 slot");
  EXPECT_EQ(span_of(parse, {"c0-1c0s1n0", "c1-1c0s1n0"}), "1 group, 2 chassis, 2 slot");
  EXPECT_EQ(span_of(parse, {"c1-1c0s1n0", "c2-1c0s1n0", "c1-0c0s1n0"}),
            "3 group, 3 chassis, 3 slot");
}

TEST(Position, AnXnameGivesCabinetChassisAndSlot) {
  EXPECT_EQ(span_of(ru_position_from_xname, {"x1016c2s3b0n1", " X1016C2S3B4N0\r\n",
                                             "x1016c2s64b0n0.hsn.example", "x1017c2s3b0n1"}),
            "2 cabinet, 2 chassis, 3 slot");
}

TEST(Position, OtherNamesAreUnknown) {
  for (const char *name : {"", "nid001234", "x1016c2s3", "x1016c2s3b0n1x", "x-1c2s3b0n1", "xcsbn",
                           "x99999999999999999999c2s3b0n1", "c0-1c3s1n0", "c0c0s1n0",
                           static_cast<const char *>(nullptr)}) {
    EXPECT_EQ(span_of(ru_position_from_xname, {name}), "unknown");
    EXPECT_EQ(span_of(ru_position_from_cname, {name}), "unknown");
  }
  EXPECT_EQ(span({ru_position_from_mesh(-1, 0, 0)}), "unknown");
}

TEST(Position, SlurmGivesSwitchesOrBlocks) {
  EXPECT_EQ(span_of(in_tree, {"s4.s1.n07", "s4.s2.n11", "s4.s1.n08"}), "1 switch, 2 switch");
  EXPECT_EQ(span_of(in_tree, {"s[4-5].s1.n07", ".s2.n11"}), "2 switch, 2 switch");
  EXPECT_EQ(span_of(in_tree, {"ab.c.n07", "a.bc.n11"}), "2 switch, 2 switch");
  EXPECT_EQ(span({ru_position_from_slurm("b1.n1", "block.node", "n1")}), "1 block");
}

TEST(Position, SlurmPatternsWithoutLevelsAreUnknown) {
  const std::vector<std::array<const char *, 2>> cases{
      {"n1", "node"},
      {"r:3.n1", "ring:position.node"},
      {"s1.n1", "switch.switch.node"},
      {"s1.", "switch.node"},
      {"s1.n1", "switch"},
      {"s1.n1", ""},
      {"s1.n1", nullptr},
      {nullptr, "switch.node"},
      {"1.2.3.4.5.6.7.8.9.n1",
       "switch.switch.switch.switch.switch.switch.switch.switch.switch.node"}};
  for (const auto &[address, pattern] : cases)
    EXPECT_EQ(span({ru_position_from_slurm(address, pattern, nullptr)}), "unknown");
}

TEST(Position, AnAddressCopiedFromAnotherNodeIsUnknown) {
  EXPECT_EQ(span({ru_position_from_slurm("s1.node1", "switch.node", "Node1.cluster")}), "1 switch");
  EXPECT_EQ(span({ru_position_from_slurm("s1.node1", "switch.node", "node2")}), "unknown");
  EXPECT_EQ(span({ru_position_from_slurm("s1.node1", "switch.node", "node12")}), "unknown");
}

TEST(Position, OneUnknownOrUnlikeNodeMakesTheJobUnknown) {
  EXPECT_EQ(span_of(ru_position_from_xname, {"x1c0s0b0n0", "login1"}), "unknown");
  EXPECT_EQ(span({ru_position_from_mesh(0, 0, 0), ru_position_from_cname("c0-0c0s0n0")}),
            "unknown");
  EXPECT_EQ(span({in_tree("a.b.n1"), ru_position_from_slurm("a.n2", "switch.node", nullptr)}),
            "unknown");
}

} // namespace position_test
