// Nodes that no test machine has, as hwloc XML files.
#pragma once

extern "C" {
#include "planner/distance.h"
#include "topology/reader.h"
}

#include <gtest/gtest.h>
#include <hwloc.h>

#include <cstdio>
#include <fstream>
#include <memory>
#include <string>
#include <unistd.h>
#include <utility>
#include <vector>

namespace made_up {

inline ru_cpus cpus(const std::string &list) {
  ru_cpus set;
  EXPECT_EQ(ru_cpus_parse(list.c_str(), &set), nullptr) << list;
  return set;
}

inline std::string text(const ru_cpus &set) {
  std::vector<char> list(RU_MAX_CPUS);
  ru_cpus_format(&set, list.data(), list.size());
  return list.data();
}

inline std::string child(const std::string &name, hwloc_obj_osdev_type_t type) {
  return R"(<object type="OSDev" name=")" + name + R"(" osdev_type=")" + std::to_string(type) +
         "\"/>\n";
}

inline std::string pci(const std::string &bus, const std::string &kind, const std::string &vendor,
                       const std::string &children = "", const std::string &model = "0001") {
  return R"(<object type="PCIDev" pci_busid="0000:)" + bus + R"(:00.0" pci_type=")" + kind + " [" +
         vendor + ":" + model + "] [0000:0000] 00\">\n" + children + "</object>\n";
}

inline std::string gpu(const std::string &bus) {
  return pci(bus, "0302", "10de");
}

inline std::string card(const std::string &bus, const std::string &name) {
  return pci(bus, "0207", "15b3", child(name, HWLOC_OBJ_OSDEV_OPENFABRICS));
}

inline std::string bridge(const std::string &devices) {
  return "<object type=\"Bridge\" bridge_type=\"0-1\" depth=\"0\" bridge_pci=\"0000:[00-ff]\">\n" +
         devices + "</object>\n";
}

using Topology = std::unique_ptr<ru_topology, decltype(&ru_topology_free)>;

inline Topology load(const std::string &path) {
  const char *problem = "";
  Topology topology(ru_topology_load(path.c_str(), &problem), ru_topology_free);
  EXPECT_TRUE(topology) << path << ": " << problem;
  return topology;
}

// A temporary file.
class File {
public:
  explicit File(const std::string &contents) : name(testing::TempDir() + "runup-XXXXXX") {
    close(mkstemp(name.data()));
    std::ofstream(name) << contents;
  }
  File(const File &) = delete;
  File &operator=(const File &) = delete;
  ~File() {
    (void)std::remove(name.c_str());
  }
  const std::string &path() const {
    return name;
  }

private:
  std::string name;
};

// `shape` is in hwloc's synthetic syntax; devices[i] hangs off the i-th object of `type`.
inline File node(const std::string &shape, const std::vector<std::string> &devices,
                 const std::string &type = "L3Cache") {
  hwloc_topology_t topology = nullptr;
  char *buffer = nullptr;
  int length = 0;
  hwloc_topology_init(&topology);
  EXPECT_EQ(hwloc_topology_set_synthetic(topology, shape.c_str()), 0) << shape;
  hwloc_topology_load(topology);
  hwloc_topology_export_xmlbuffer(topology, &buffer, &length, 0);
  std::string xml(buffer);
  hwloc_free_xmlbuffer(topology, buffer);
  hwloc_topology_destroy(topology);

  size_t at = 0;
  for (const std::string &below : devices) {
    at = xml.find('\n', xml.find("type=\"" + type + "\"", at)) + 1;
    xml.insert(at, below);
  }
  return File(xml);
}

// One 64-core socket whose second hardware threads are CPUs 64 to 127.
inline File epyc(int caches_per_domain, const std::vector<std::string> &devices) {
  return node("pack:1 group:4 [numa] l3:" + std::to_string(caches_per_domain) +
                  " core:" + std::to_string(16 / caches_per_domain) + " pu:2(indexes=2*64:1*2)",
              devices);
}

// Frontier and LUMI-G: eight devices, each at an L3 cache, in an order of their own.
inline File frontier() {
  return epyc(2, {bridge(gpu("d1")), bridge(gpu("d6") + card("d5", "hsn2")), bridge(gpu("c9")),
                  bridge(gpu("ce") + card("cd", "hsn1")), bridge(gpu("d9")),
                  bridge(gpu("de") + card("dd", "hsn3")), bridge(gpu("c1")),
                  bridge(gpu("c6") + card("c5", "hsn0"))});
}

// Perlmutter: four devices against the order of the NUMA domains.
inline File perlmutter() {
  return epyc(1, {bridge(gpu("c1")), bridge(gpu("82")), bridge(gpu("41")), bridge(gpu("03"))});
}

inline File two_sockets_of_four_gpus() {
  return node("pack:2 [numa] l3:1 core:8 pu:1",
              {bridge(gpu("01") + gpu("02")) + bridge(gpu("11") + gpu("12")),
               bridge(gpu("81") + gpu("82")) + bridge(gpu("91") + gpu("92"))});
}

// Like an MI300A node in CPX mode: four packages of three caches, each with a GPU of six
// partitions.
inline File partitioned() {
  std::string partitions;
  for (int i = 0; i < 6; i++)
    partitions += child("rsmi" + std::to_string(i), HWLOC_OBJ_OSDEV_GPU);
  std::vector<std::string> devices;
  for (const char *bus : {"01", "11", "21", "31"})
    devices.push_back(bridge(pci(bus, "1200", "1002", partitions)));
  return node("pack:4 [numa] l3:3 core:8 pu:1", devices, "Package");
}

} // namespace made_up
