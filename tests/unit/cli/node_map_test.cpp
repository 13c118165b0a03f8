#include <runup/runup.h>

extern "C" {
#include "cli/node_map/node_map.h"
}

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <vector>

namespace node_map_test {

using testing::HasSubstr;
using testing::Not;

const std::array<runup_domain, 2> domains{{{0, "0-3", 0, 4}, {1, "4-7", 4, 4}}};
const std::array<runup_part, 3> parts{
    {{"GPU", "0000:01:00.0", 0}, {"GPU", "0000:81:00.0", 1}, {"hsn0", "0000:02:00.0", 0}}};
const std::array<const runup_domain *, 3> domain_list{&domains[0], &domains[1]};
const std::array<const runup_part *, 3> gpu_list{&parts[0], &parts[1]};
const std::array<const runup_part *, 2> card_list{&parts[2]};
const runup_hardware two_domains{domain_list.data(), gpu_list.data(), card_list.data()};

class NodeMap : public testing::Test {
protected:
  const runup_hardware *hardware = &two_domains;
  const char *device_name = "Some GPU";

  // Local rank r has core cores[r] and device gpus[r].
  void add_node(const std::string &host, const std::vector<int> &cores,
                const std::vector<int> &gpus) {
    const char *name = texts.emplace_back(host).c_str();
    for (size_t local = 0; local < cores.size(); local++) {
      runup_device &device = devices.emplace_back();
      device.index = device.numa = gpus[local];
      device.pci = parts.at(gpus[local]).pci;
      device.name = device_name;
      device.uuid = "";
      runup_rank &rank = ranks.emplace_back();
      rank.rank = static_cast<int>(ranks.size()) - 1;
      rank.node = node_count;
      rank.local_rank = static_cast<int>(local);
      rank.host = name;
      rank.cpus = rank.cores = texts.emplace_back(std::to_string(cores[local])).c_str();
      rank.numa = cores[local] / 4;
      rank.far = rank.numa != device.numa ? 1 : 0;
      rank.network_card = "hsn0";
      rank.device = &device;
      rank.devices = lists.emplace_back(DeviceList{&device}).data();
      rank.hardware = hardware;
    }
    node_count++;
  }

  void give_last_rank_a_second(int gpu) {
    runup_device &device = devices.emplace_back(devices.back());
    device.index = device.numa = gpu;
    device.pci = parts.at(gpu).pci;
    lists.back()[1] = &device;
  }

  std::string draw(void (*how)(const node_map *, FILE *)) const {
    std::vector<const runup_rank *> list;
    for (const runup_rank &rank : ranks)
      list.push_back(&rank);
    std::reverse(list.begin(), list.end()); // no order may be assumed
    list.push_back(nullptr);
    node_map map;
    EXPECT_TRUE(node_map_create(list.data(), &map));
    char *buffer = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&buffer, &size);
    how(&map, out);
    (void)fclose(out);
    node_map_destroy(&map);
    std::string text(buffer);
    free(buffer);
    return text;
  }

private:
  int node_count = 0;
  std::deque<std::string> texts;
  std::deque<runup_device> devices;
  using DeviceList = std::array<const runup_device *, 3>;
  std::deque<DeviceList> lists;
  std::deque<runup_rank> ranks;
};

TEST_F(NodeMap, LabelsARowWhoseRanksAreNotInOneRange) {
  add_node("n1", {0, 1, 2, 3, 0, 4, 5, 6, 7}, {0, 1, 0, 1, 0, 1, 1, 0, 1});
  for (const char *label : {" ranks 0,2,4 ", " ranks 1,3 ", " ranks 5-6,8 ", " rank 7 "})
    EXPECT_THAT(draw(node_map_print), HasSubstr(label));
}

TEST_F(NodeMap, ShowsDomainsCoresFarPairsAndUnusedGpus) {
  add_node("n1", {0, 2, 5}, {0, 0, 0});
  EXPECT_EQ(draw(node_map_print),
            "n1: 3 ranks on 1 of 2 GPUs\n"
            "  NUMA 0: CPUs 0-3; network hsn0\n"
            "    #.#.  ranks 0-1  CPUs 0 ...  device 0  0000:01:00.0  hsn0\n"
            "  NUMA 1: CPUs 4-7\n"
            "    .#..  rank 2     CPUs 5      device 0  0000:01:00.0  hsn0  FAR: in NUMA 0\n"
            "    unused GPU 0000:81:00.0\n");
  const std::string svg = draw(node_map_write_svg);
  EXPECT_THAT(svg, HasSubstr("<path class=\"far\""));
  EXPECT_THAT(svg, HasSubstr("<rect class=\"unused\""));
}

TEST_F(NodeMap, ShowsAllOfARanksDevices) {
  add_node("n1", {0, 1}, {0, 0});
  give_last_rank_a_second(1);
  EXPECT_EQ(draw(node_map_print),
            "n1: 2 ranks on 2 of 2 GPUs\n"
            "  NUMA 0: CPUs 0-3; network hsn0\n"
            "    #...  rank 0  CPUs 0  device 0  0000:01:00.0  hsn0\n"
            "    .#..  rank 1  CPUs 1  device 0  0000:01:00.0  hsn0\n"
            "                          device 1  0000:81:00.0  FAR: in NUMA 1\n"
            "  NUMA 1: CPUs 4-7\n");
  const std::string svg = draw(node_map_write_svg);
  EXPECT_THAT(svg, HasSubstr(">device 0<"));
  EXPECT_THAT(svg, HasSubstr(">devices 0-1<"));
  EXPECT_THAT(svg, HasSubstr("<path class=\"far\""));
  EXPECT_THAT(svg, Not(HasSubstr("<rect class=\"unused\"")));
}

TEST_F(NodeMap, TenThousandNodesFitOneScreenWithTheOddOneInSight) {
  for (int node = 0; node < 9900; node++)
    add_node("n" + std::to_string(node), {0, 4}, {0, 1});
  for (int node = 0; node < 99; node++)
    add_node("other", {node % 4, 4 + (node / 4 % 4), 0}, {0, 1, 0});
  add_node("crossed", {0, 4}, {1, 0});

  const std::string text = draw(node_map_print);
  EXPECT_THAT(text,
              testing::StartsWith("n0 and 9899 more with this layout: 2 ranks on 2 of 2 GPUs\n"));
  EXPECT_THAT(text, HasSubstr("\ncrossed: 2 ranks"));
  EXPECT_THAT(text, HasSubstr("and 72 more nodes of 12 other kinds"));
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 31);
  EXPECT_LT(draw(node_map_write_svg).size(), 30000U);
}

// The finding nodes-differ may name n2 for its driver, just above the map.
TEST_F(NodeMap, ClaimsOnlyTheSameLayoutOfFoldedNodes) {
  add_node("n1", {0}, {0});
  add_node("n2", {0}, {0});
  for (const auto how : {node_map_print, node_map_write_svg})
    EXPECT_THAT(draw(how), HasSubstr("n1 and 1 more with this layout: 1 rank on 1 of 2 GPUs"));
}

TEST_F(NodeMap, UnknownHardwareStillShowsTheRanks) {
  hardware = nullptr;
  add_node("n1", {0}, {0});
  EXPECT_THAT(draw(node_map_print),
              testing::StartsWith("n1: 1 rank\n    rank 0  CPUs 0  device 0"));
  EXPECT_THAT(draw(node_map_write_svg), HasSubstr(">Some GPU</text>"));
}

TEST_F(NodeMap, NamesStayTextInTheSvg) {
  device_name = "ééééééééééééééééééééééééééééééé";
  add_node("<b>&\"", {0}, {0});
  const std::string svg = draw(node_map_write_svg);
  EXPECT_THAT(svg, HasSubstr(">&#60;b&#62;&#38;&#34;: 1 rank"));
  EXPECT_THAT(svg, HasSubstr("é&#8230;</text>"));
  EXPECT_THAT(svg, Not(HasSubstr("<b>")));
}

} // namespace node_map_test
