#include "made_up_node.hpp"

#include <cerrno>
#include <cstring>

namespace {

using namespace made_up;

int distance(const Layout &layout, const char *list, const char *pci_id) {
  const ru_cpus set = cpus(list);
  return ru_layout_distance(layout.get(), &set, ru_layout_gpu(layout.get(), pci_id));
}

bool far(const Layout &layout, const char *list, const char *pci_id) {
  const ru_cpus set = cpus(list);
  return ru_layout_far(layout.get(), &set, ru_layout_gpu(layout.get(), pci_id));
}

std::string card_of(const Layout &layout, const char *pci_id, int turn = 0) {
  const ru_part *gpu = ru_layout_gpu(layout.get(), pci_id);
  return ru_layout_nearest_card(layout.get(), gpu, &layout->cpus, turn)->name;
}

std::string problem_with(const std::string &path) {
  const char *problem = "";
  EXPECT_EQ(ru_topology_load(path.c_str(), &problem), nullptr);
  return problem;
}

TEST(Layout, HoldsCoresDomainsAndDevicesInPciOrder) {
  const Layout layout = load(frontier().path());
  EXPECT_EQ(layout->core_count, 64);
  ASSERT_EQ(layout->domain_count, 4);
  EXPECT_EQ(text(layout->domains[1].cpus), "16-31,80-95");
  ASSERT_EQ(layout->gpu_count, 8);
  EXPECT_STREQ(layout->gpus[0].pci, "0000:c1:00.0");
  EXPECT_EQ(text(layout->gpus[0].cpus), "48-55,112-119");
  const ru_cpus two_cores = cpus("3,67,68");
  const ru_cpus two_domains = cpus("15-16");
  EXPECT_EQ(text(ru_layout_cores(layout.get(), &two_cores)), "3-4");
  EXPECT_EQ(ru_layout_domain(layout.get(), &two_cores), 0);
  EXPECT_EQ(ru_layout_domain(layout.get(), &two_domains), -1);
}

TEST(Layout, DistanceGrowsFromCacheToDomainToSocket) {
  const Layout layout =
      load(node("pack:2 group:2 [numa] l3:2 core:2 pu:1", {bridge(gpu("01"))}).path());
  const char *id = "0000:01:00.0";
  EXPECT_EQ(distance(layout, "0-1", id), 0);
  EXPECT_LT(0, distance(layout, "0-2", id));
  EXPECT_LT(distance(layout, "0-2", id), distance(layout, "2", id));
  EXPECT_LT(distance(layout, "2", id), distance(layout, "4", id));
  EXPECT_LT(distance(layout, "4", id), distance(layout, "8", id));
  EXPECT_EQ(distance(layout, "0-15", id), 0);
  EXPECT_FALSE(far(layout, "2", id));
  EXPECT_FALSE(far(layout, "3-15", id));
  EXPECT_TRUE(far(layout, "4-15", id));
  EXPECT_FALSE(far(layout, "4", "0000:99:00.0")) << "an unknown device is not called far";
}

TEST(Layout, APartitionSitsWhereItsGpuDoes) {
  const Layout layout = load(frontier().path());
  EXPECT_EQ(ru_layout_gpu(layout.get(), "0000:C6:00.5"), &layout->gpus[1]);
  EXPECT_EQ(ru_layout_gpu(layout.get(), "0001:c6:00.0"), nullptr);
  EXPECT_EQ(ru_layout_gpu(layout.get(), ""), nullptr);
}

TEST(Layout, OnlyComputeGpusAndTheBestClassOfCardCount) {
  const std::string console = pci("01", "0300", "1a03");
  const std::string nvswitch = pci("02", "0680", "10de");
  const std::string ethernet = pci("03", "0200", "8086", child("eth0", HWLOC_OBJ_OSDEV_NETWORK));
  const std::string slingshot = pci("04", "0200", "17db", child("hsn0", HWLOC_OBJ_OSDEV_NETWORK));
  const std::string halves =
      pci("05", "1200", "1002",
          child("rsmi0", HWLOC_OBJ_OSDEV_GPU) + child("rsmi1", HWLOC_OBJ_OSDEV_GPU));
  const Layout layout =
      load(node("l3:1 core:2 pu:1", {bridge(console + nvswitch + ethernet + slingshot + halves)})
               .path());
  ASSERT_EQ(layout->gpu_count, 1);
  EXPECT_EQ(layout->gpus[0].partitions, 2);
  ASSERT_EQ(layout->card_count, 1);
  EXPECT_STREQ(layout->cards[0].name, "hsn0");
}

TEST(Layout, MemoryWithoutItsOwnCpusIsNoDomain) {
  const Layout layout = load(node("pack:2 [numa] [numa] l3:1 core:2 pu:1", {}).path());
  ASSERT_EQ(layout->domain_count, 2);
  EXPECT_EQ(layout->domains[1].number, 2);
}

TEST(Layout, TheNearestCardSharesABridgeOrElseADomain) {
  const Layout cray = load(frontier().path());
  EXPECT_EQ(card_of(cray, "0000:d6:00.0"), "hsn2");
  EXPECT_EQ(card_of(cray, "0000:d1:00.0"), "hsn2");
  EXPECT_EQ(card_of(cray, "0000:c1:00.0"), "hsn0");

  const Layout switched =
      load(node("l3:1 core:2 pu:1", {bridge(card("01", "a") + gpu("09")) +
                                     bridge(gpu("02") + card("03", "b") + card("04", "c"))})
               .path());
  EXPECT_EQ(card_of(switched, "0000:09:00.0", 1), "a");
  EXPECT_EQ(card_of(switched, "0000:02:00.0", 0), "b");
  EXPECT_EQ(card_of(switched, "0000:02:00.0", 1), "c");
}

TEST(Topology, ThisMachineLoads) {
  const char *problem = "";
  const Layout layout(ru_topology_load(nullptr, &problem), ru_layout_free);
  ASSERT_TRUE(layout) << problem;
  EXPECT_TRUE(ru_cpus_has(&layout->cpus, sched_getcpu()));
  EXPECT_GE(layout->domain_count, 1);
}

TEST(Topology, AFileThatIsNoTopologyIsExplained) {
  EXPECT_EQ(problem_with("/no/such/node.xml"), std::strerror(ENOENT));
  EXPECT_EQ(problem_with("/"), std::strerror(EISDIR));
  for (const char *contents : {"", "Machine (24GB total)\n", "<?xml version=\"1.0\"?>\n<html/>\n"})
    EXPECT_NE(problem_with(File(contents).path()).find("not an XML topology"), std::string::npos);
}

} // namespace
