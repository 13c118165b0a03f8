#include "made_up_node.hpp"

#include <cerrno>
#include <cstring>

namespace distance_test {

using namespace made_up;

int distance(const Topology &topology, const char *list, const char *pci_id) {
  const ru_cpus set = cpus(list);
  return ru_topology_distance(topology.get(), &set, ru_topology_gpu(topology.get(), pci_id));
}

bool far(const Topology &topology, const char *list, const char *pci_id) {
  const ru_cpus set = cpus(list);
  return ru_topology_far(topology.get(), &set, ru_topology_gpu(topology.get(), pci_id));
}

std::string card_of(const Topology &topology, const char *pci_id, int turn = 0) {
  const ru_pci_device *gpu = ru_topology_gpu(topology.get(), pci_id);
  return ru_topology_nearest_card(topology.get(), gpu, &topology->cpus, turn)->name;
}

std::string problem_with(const std::string &path) {
  const char *problem = "";
  EXPECT_EQ(ru_topology_load(path.c_str(), &problem), nullptr);
  return problem;
}

TEST(Topology, HoldsCoresDomainsAndDevicesInPciOrder) {
  const Topology topology = load(frontier().path());
  EXPECT_EQ(topology->core_count, 64);
  ASSERT_EQ(topology->domain_count, 4);
  EXPECT_EQ(text(topology->domains[1].cpus), "16-31,80-95");
  ASSERT_EQ(topology->gpu_count, 8);
  EXPECT_STREQ(topology->gpus[0].pci, "0000:c1:00.0");
  EXPECT_EQ(text(topology->gpus[0].cpus), "48-55,112-119");
  const ru_cpus two_cores = cpus("3,67,68");
  const ru_cpus two_domains = cpus("15-16");
  EXPECT_EQ(text(ru_topology_cores(topology.get(), &two_cores)), "3-4");
  EXPECT_EQ(ru_topology_domain(topology.get(), &two_cores), 0);
  EXPECT_EQ(ru_topology_domain(topology.get(), &two_domains), -1);
}

TEST(Topology, DistanceGrowsFromCacheToDomainToSocket) {
  const Topology topology =
      load(node("pack:2 group:2 [numa] l3:2 core:2 pu:1", {bridge(gpu("01"))}).path());
  const char *id = "0000:01:00.0";
  EXPECT_EQ(distance(topology, "0-1", id), 0);
  EXPECT_LT(0, distance(topology, "0-2", id));
  EXPECT_LT(distance(topology, "0-2", id), distance(topology, "2", id));
  EXPECT_LT(distance(topology, "2", id), distance(topology, "4", id));
  EXPECT_LT(distance(topology, "4", id), distance(topology, "8", id));
  EXPECT_EQ(distance(topology, "0-15", id), 0);
  EXPECT_FALSE(far(topology, "2", id));
  EXPECT_FALSE(far(topology, "3-15", id));
  EXPECT_TRUE(far(topology, "4-15", id));
  EXPECT_FALSE(far(topology, "4", "0000:99:00.0")) << "an unknown device is not called far";
}

TEST(Topology, APartitionSitsWhereItsGpuDoes) {
  const Topology topology = load(frontier().path());
  EXPECT_EQ(ru_topology_gpu(topology.get(), "0000:C6:00.5"), &topology->gpus[1]);
  EXPECT_EQ(ru_topology_gpu(topology.get(), "0001:c6:00.0"), nullptr);
  EXPECT_EQ(ru_topology_gpu(topology.get(), ""), nullptr);
}

TEST(Topology, OnlyComputeGpusAndTheBestClassOfCardCount) {
  const std::string console = pci("01", "0300", "1a03");
  const std::string nvswitch = pci("02", "0680", "10de");
  const std::string ethernet = pci("03", "0200", "8086", child("eth0", HWLOC_OBJ_OSDEV_NETWORK));
  const std::string slingshot = pci("04", "0200", "17db", child("hsn0", HWLOC_OBJ_OSDEV_NETWORK));
  const std::string halves =
      pci("05", "1200", "1002",
          child("rsmi0", HWLOC_OBJ_OSDEV_GPU) + child("rsmi1", HWLOC_OBJ_OSDEV_GPU));
  const Topology topology =
      load(node("l3:1 core:2 pu:1", {bridge(console + nvswitch + ethernet + slingshot + halves)})
               .path());
  ASSERT_EQ(topology->gpu_count, 1);
  EXPECT_EQ(topology->gpus[0].partitions, 2);
  ASSERT_EQ(topology->card_count, 1);
  EXPECT_STREQ(topology->cards[0].name, "hsn0");
}

TEST(Topology, ANewerSlingshotCardIsFabricToo) {
  const std::string ethernet = pci("03", "0200", "1590", child("eth0", HWLOC_OBJ_OSDEV_NETWORK));
  const std::string slingshot =
      pci("04", "0200", "1590", child("hsn0", HWLOC_OBJ_OSDEV_NETWORK), "0371");
  const Topology topology = load(node("l3:1 core:2 pu:1", {bridge(ethernet + slingshot)}).path());
  ASSERT_EQ(topology->card_count, 1);
  EXPECT_STREQ(topology->cards[0].name, "hsn0");
}

TEST(Topology, AnOldAtiDisplayChipIsNoGpu) {
  const std::string es1000 = pci("01", "0300", "1002", "", "515e");
  const std::string rage_xl = pci("02", "0300", "1002", "", "4752");
  const std::string radeon_7900 = pci("03", "0300", "1002", "", "744c");
  const Topology topology =
      load(node("l3:1 core:2 pu:1", {bridge(es1000 + rage_xl + radeon_7900)}).path());
  ASSERT_EQ(topology->gpu_count, 1);
  EXPECT_STREQ(topology->gpus[0].pci, "0000:03:00.0");
}

TEST(Topology, ACardHasItsOpenFabricsNameOrElseItsInterfaces) {
  const std::string ib0 = child("ib0", HWLOC_OBJ_OSDEV_NETWORK);
  const std::string both =
      pci("01", "0207", "15b3", ib0 + child("mlx5_0", HWLOC_OBJ_OSDEV_OPENFABRICS));
  const Topology topology =
      load(node("l3:1 core:2 pu:1",
                {bridge(both + pci("02", "0207", "15b3", ib0) + pci("03", "0207", "15b3"))})
               .path());
  ASSERT_EQ(topology->card_count, 3);
  EXPECT_STREQ(topology->cards[0].name, "mlx5_0");
  EXPECT_STREQ(topology->cards[1].name, "ib0");
  EXPECT_STREQ(topology->cards[2].name, "0000:03:00.0");
}

TEST(Topology, MemoryWithoutItsOwnCpusIsNoDomain) {
  const Topology topology = load(node("pack:2 [numa] [numa] l3:1 core:2 pu:1", {}).path());
  ASSERT_EQ(topology->domain_count, 2);
  EXPECT_EQ(topology->domains[1].number, 2);
}

TEST(Topology, TheNearestCardSharesABridgeOrElseADomain) {
  const Topology cray = load(frontier().path());
  EXPECT_EQ(card_of(cray, "0000:d6:00.0"), "hsn2");
  EXPECT_EQ(card_of(cray, "0000:d1:00.0"), "hsn2");
  EXPECT_EQ(card_of(cray, "0000:c1:00.0"), "hsn0");

  const Topology switched =
      load(node("l3:1 core:2 pu:1", {bridge(card("01", "a") + gpu("09")) +
                                     bridge(gpu("02") + card("03", "b") + card("04", "c"))})
               .path());
  EXPECT_EQ(card_of(switched, "0000:09:00.0", 1), "a");
  EXPECT_EQ(card_of(switched, "0000:02:00.0", 0), "b");
  EXPECT_EQ(card_of(switched, "0000:02:00.0", 1), "c");
}

TEST(Topology, ThisMachineLoads) {
  const char *problem = "";
  const Topology topology(ru_topology_load(nullptr, &problem), ru_topology_free);
  ASSERT_TRUE(topology) << problem;
  EXPECT_TRUE(ru_cpus_has(&topology->cpus, sched_getcpu()));
  EXPECT_GE(topology->domain_count, 1);
}

TEST(Topology, AFileThatIsNoTopologyIsExplained) {
  EXPECT_EQ(problem_with("/no/such/node.xml"), std::strerror(ENOENT));
  EXPECT_EQ(problem_with("/"), std::strerror(EISDIR));
  for (const char *contents : {"", "Machine (24GB total)\n", "<?xml version=\"1.0\"?>\n<html/>\n"})
    EXPECT_NE(problem_with(File(contents).path()).find("lstopo node.xml"), std::string::npos);
}

} // namespace distance_test
