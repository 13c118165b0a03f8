#include "topology/reader.h"

#include "base/file.h"
#include "base/system.h"
#include "base/text.h"
#include "vendor/vendor.h"

#include <errno.h>
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VENDOR_CRAY = 0x17db, VENDOR_HPE = 0x1590, HPE_SLINGSHOT = 0x0371 };
enum { CLASS_NETWORK = 0x02, CLASS_DISPLAY = 0x03, CLASS_ACCELERATOR = 0x12 };
enum { SUBCLASS_INFINIBAND = 0x0207, SUBCLASS_FABRIC = 0x0208, SUBCLASS_INFINIBAND_BUS = 0x0c06 };
typedef enum { NO_CARD, PLAIN_CARD, RDMA_CARD, FABRIC_CARD } card_class;

bool ru_topology_can_matter(const ru_cpus *cpus) {
  static const char *const overrides[] = {"HWLOC_XMLFILE", "HWLOC_SYNTHETIC", "HWLOC_FSROOT",
                                          "HWLOC_PCI_LOCALITY"};
  for (int i = 0; i < RU_COUNT(overrides); i++)
    if (getenv(overrides[i]))
      return true;
  if (ru_cpus_count(cpus) >= sysconf(_SC_NPROCESSORS_ONLN))
    return false;
  char domains[8];
  ru_read_line("/sys/devices/system/node/online", "", domains, sizeof domains);
  return strcmp(domains, "0") != 0;
}

static ru_cpus cpus_of(hwloc_const_cpuset_t set) {
  ru_cpus cpus = {0};
  for (int cpu = hwloc_bitmap_first(set); cpu >= 0 && cpu < RU_MAX_CPUS;
       cpu = hwloc_bitmap_next(set, cpu))
    ru_cpus_add(&cpus, cpu);
  return cpus;
}

static void read_cores(hwloc_topology_t hwloc, ru_topology *topology) {
  hwloc_obj_t previous_core = NULL;
  hwloc_obj_t previous_cache = NULL;
  int cache_count = 0;
  for (hwloc_obj_t pu = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_PU, 0); pu; pu = pu->next_cousin) {
    if (pu->os_index >= RU_MAX_CPUS)
      continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, pu);
    hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_L3CACHE, pu);
    if (!core || core != previous_core) {
      topology->core_count++;
      cache_count += !cache || cache != previous_cache;
    }
    previous_core = core;
    previous_cache = cache;
    ru_cpus_add(&topology->cpus, (int)pu->os_index);
    topology->core_of[pu->os_index] = topology->core_count - 1;
    topology->cache_of[pu->os_index] = cache_count - 1;
  }
}

/* Memory without CPUs of its own (a GPU's, HBM, CXL) is listed after the ordinary memory of the
 * same CPUs, and is left out. */
static void read_domains(hwloc_topology_t hwloc, ru_topology *topology) {
  ru_cpus covered = {0};
  for (hwloc_obj_t node = hwloc_get_obj_by_type(hwloc, HWLOC_OBJ_NUMANODE, 0); node;
       node = node->next_cousin) {
    ru_domain domain = {.number = (int)node->os_index, .cpus = cpus_of(node->cpuset)};
    if (ru_cpus_count(&domain.cpus) == 0 || ru_cpus_overlap(&domain.cpus, &covered))
      continue;
    hwloc_obj_t package =
        hwloc_get_next_obj_covering_cpuset_by_type(hwloc, node->cpuset, HWLOC_OBJ_PACKAGE, NULL);
    domain.package = package ? (int)package->logical_index : 0;
    ru_cpus_add_all(&covered, &domain.cpus);
    topology->domains[topology->domain_count++] = domain;
  }
}

static void read_latencies(hwloc_topology_t hwloc, ru_topology *topology) {
  struct hwloc_distances_s *matrix = NULL;
  unsigned found = 1;
  if (hwloc_distances_get_by_type(hwloc, HWLOC_OBJ_NUMANODE, &found, &matrix,
                                  HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0) != 0 ||
      found == 0)
    return;
  enum { LARGEST_LATENCY = 255 };
  int count = topology->domain_count;
  topology->latencies = calloc(((size_t)count * (size_t)count) + 1, sizeof *topology->latencies);
  for (int pair = 0; topology->latencies && pair < count * count; pair++) {
    hwloc_obj_t from =
        hwloc_get_numanode_obj_by_os_index(hwloc, (unsigned)topology->domains[pair / count].number);
    hwloc_obj_t to =
        hwloc_get_numanode_obj_by_os_index(hwloc, (unsigned)topology->domains[pair % count].number);
    hwloc_uint64_t there = 0;
    hwloc_uint64_t back = 0;
    if (hwloc_distances_obj_pair_values(matrix, from, to, &there, &back) == 0)
      topology->latencies[pair] = there < LARGEST_LATENCY ? (int)there : LARGEST_LATENCY;
  }
  hwloc_distances_release(hwloc, matrix);
}

/* Counts the system's devices under a PCI device whose names start with `prefix`. */
static int count_children(hwloc_obj_t device, const char *prefix) {
  int count = 0;
  for (hwloc_obj_t child = device->io_first_child; child; child = child->next_sibling)
    count += child->name && ru_starts_with(child->name, prefix);
  return count;
}

static const char *child_name(hwloc_obj_t device, hwloc_obj_osdev_type_t type) {
  for (hwloc_obj_t child = device->io_first_child; child; child = child->next_sibling)
    if (child->type == HWLOC_OBJ_OS_DEVICE && child->attr->osdev.type == type)
      return child->name;
  return NULL;
}

/* NULL unless the device is a GPU of a known vendor. */
static const ru_vendor *gpu_vendor(hwloc_obj_t device) {
  const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
  bool is_gpu = pci->class_id >> 8 == CLASS_DISPLAY || pci->class_id >> 8 == CLASS_ACCELERATOR;
  for (const ru_vendor *const *vendor = ru_vendors; is_gpu && *vendor; vendor++)
    if ((*vendor)->pci_id == pci->vendor_id && ru_is_for_computing(*vendor, pci->device_id))
      return *vendor;
  return NULL;
}

static card_class classify_card(hwloc_obj_t device) {
  const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
  if (pci->class_id == SUBCLASS_INFINIBAND || pci->class_id == SUBCLASS_FABRIC ||
      pci->class_id == SUBCLASS_INFINIBAND_BUS)
    return FABRIC_CARD;
  if (pci->class_id >> 8 != CLASS_NETWORK)
    return NO_CARD;
  /* Slingshot calls itself Ethernet. */
  if (pci->vendor_id == VENDOR_CRAY ||
      (pci->vendor_id == VENDOR_HPE && pci->device_id == HPE_SLINGSHOT))
    return FABRIC_CARD;
  return child_name(device, HWLOC_OBJ_OSDEV_OPENFABRICS) ? RDMA_CARD : PLAIN_CARD;
}

static ru_pci_device read_pci_device(hwloc_topology_t hwloc, hwloc_obj_t device, const char *name) {
  const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
  ru_pci_device part = {.partitions = 1};
  RU_FORMAT(part.pci, "%04x:%02x:%02x.%x", (unsigned)pci->domain, pci->bus, pci->dev, pci->func);
  RU_FORMAT_PRINTABLE(part.name, "%s", name ? name : part.pci);
  part.cpus = cpus_of(hwloc_get_non_io_ancestor_obj(hwloc, device)->cpuset);

  int depth = 0;
  for (hwloc_obj_t up = device->parent; hwloc_obj_type_is_io(up->type); up = up->parent)
    depth++;
  part.bridge_count = depth < RU_MAX_BRIDGES ? depth : RU_MAX_BRIDGES;
  for (hwloc_obj_t up = device->parent; depth-- > 0; up = up->parent)
    if (depth < RU_MAX_BRIDGES)
      part.bridges[depth] = up->gp_index;
  return part;
}

/* Models and partitions are known only where a file was recorded with hwloc's GPU plug-ins. */
static ru_pci_device read_gpu(hwloc_topology_t hwloc, hwloc_obj_t device, const ru_vendor *vendor) {
  char name[RU_PCI_NAME_SIZE];
  RU_FORMAT(name, "%s GPU", vendor->name);
  for (hwloc_obj_t child = device->io_first_child; child; child = child->next_sibling) {
    const char *model = hwloc_obj_get_info_by_name(child, "GPUModel");
    if (model && *model)
      RU_FORMAT(name, "%s", model);
  }
  const ru_gpu_model *known = ru_find_model(vendor, device->attr->pcidev.device_id);
  ru_pci_device gpu = read_pci_device(hwloc, device, known ? known->name : name);
  if (known)
    gpu.partitions = known->tiles;
  int partitions = vendor->partition_prefix ? count_children(device, vendor->partition_prefix) : 1;
  if (partitions > 1)
    gpu.partitions = partitions;
  return gpu;
}

static ru_pci_device read_card(hwloc_topology_t hwloc, hwloc_obj_t device) {
  const char *name = child_name(device, HWLOC_OBJ_OSDEV_OPENFABRICS);
  if (!name)
    name = child_name(device, HWLOC_OBJ_OSDEV_NETWORK);
  return read_pci_device(hwloc, device, name);
}

static int by_pci_id(const void *a, const void *b) {
  return strcmp(((const ru_pci_device *)a)->pci, ((const ru_pci_device *)b)->pci);
}

static void read_pci_devices(hwloc_topology_t hwloc, ru_topology *topology) {
  card_class best = PLAIN_CARD;
  for (hwloc_obj_t device = hwloc_get_next_pcidev(hwloc, NULL); device;
       device = device->next_cousin) {
    const ru_vendor *vendor = gpu_vendor(device);
    if (vendor)
      topology->gpus[topology->gpu_count++] = read_gpu(hwloc, device, vendor);
    card_class kind = classify_card(device);
    if (kind > best) {
      best = kind;
      topology->card_count = 0;
    }
    if (kind == best)
      topology->cards[topology->card_count++] = read_card(hwloc, device);
  }
  qsort(topology->gpus, (size_t)topology->gpu_count, sizeof *topology->gpus, by_pci_id);
  qsort(topology->cards, (size_t)topology->card_count, sizeof *topology->cards, by_pci_id);
}

static size_t room_for(hwloc_topology_t hwloc, hwloc_obj_type_t type) {
  int count = hwloc_get_nbobjs_by_type(hwloc, type);
  return count > 0 ? (size_t)count : 1;
}

void ru_topology_free(ru_topology *topology) {
  if (!topology)
    return;
  free(topology->domains);
  free(topology->latencies);
  free(topology->gpus);
  free(topology->cards);
  free(topology);
}

static ru_topology *read_topology(hwloc_topology_t hwloc) {
  ru_topology *topology = calloc(1, sizeof *topology);
  if (!topology)
    return NULL;
  size_t domains = room_for(hwloc, HWLOC_OBJ_NUMANODE);
  size_t devices = room_for(hwloc, HWLOC_OBJ_PCI_DEVICE);
  topology->domains = calloc(domains, sizeof *topology->domains);
  topology->gpus = calloc(devices, sizeof *topology->gpus);
  topology->cards = calloc(devices, sizeof *topology->cards);
  if (!topology->domains || !topology->gpus || !topology->cards) {
    ru_topology_free(topology);
    return NULL;
  }
  read_cores(hwloc, topology);
  read_domains(hwloc, topology);
  read_latencies(hwloc, topology);
  read_pci_devices(hwloc, topology);
  return topology;
}

/* The GPU plug-ins would start the runtimes and make contexts; "x86" would move this thread over
 * every CPU in turn; "pci" only looks up product names. */
static void leave_out_costly_discovery(hwloc_topology_t hwloc) {
  static const char *const components[] = {"cuda",   "nvml", "rsmi", "levelzero",
                                           "opencl", "gl",   "x86",  "pci"};
  for (int i = 0; i < RU_COUNT(components); i++)
    hwloc_topology_set_components(hwloc, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, components[i]);
  hwloc_topology_set_cache_types_filter(hwloc, HWLOC_TYPE_FILTER_KEEP_NONE);
  /* Some nodes hang their devices off an L3 cache. */
  hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_L3CACHE, HWLOC_TYPE_FILTER_KEEP_ALL);
  hwloc_topology_set_io_types_filter(hwloc, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
}

/* hwloc's own XML parser, which serves where its libxml plug-in is missing, takes neither a byte
 * order mark nor CR. Returns where the rest of the text starts. */
static const char *undo_windows_habits(char *text) {
  char *end = text;
  for (const char *at = text; *at; at++)
    if (at[0] != '\r')
      *end++ = *at;
    else if (at[1] != '\n')
      *end++ = '\n';
  *end = '\0';
  return ru_trim(ru_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text).start;
}

/* That parser also recurses without limit. This limit is libxml's. */
static bool is_nested_too_deep(const char *xml) {
  enum { DEEPEST = 256 };
  int depth = 0;
  const char *end = xml;
  for (const char *tag; depth <= DEEPEST && (tag = strchr(end, '<')) && (end = strchr(tag, '>'));)
    if (tag[1] == '/')
      depth -= depth > 0;
    else
      depth += tag[1] != '?' && tag[1] != '!' && end[-1] != '/';
  return depth > DEEPEST;
}

/* libxml takes some 200 bytes for each. */
static bool has_too_many_parts(const char *xml) {
  enum { MOST_PARTS = 1000000 };
  int parts = 0;
  for (; *xml; xml++)
    parts += *xml == '<' || *xml == '=' || *xml == '&';
  return parts > MOST_PARTS;
}

static const char *explain_refusal(const char *xml) {
  static const char tag[] = "<topology version=\"";
  static _Thread_local char problem[200];
  const char *version = strstr(xml, tag);
  long major = version ? strtol(version + strlen(tag), NULL, 10) : 0;
  if (major <= HWLOC_VERSION_MAJOR)
    return "it is not an XML topology that hwloc " HWLOC_VERSION
           " can read (record one with 'lstopo node.xml')";
  RU_FORMAT(problem,
            "it is in the format of hwloc %ld, which hwloc " HWLOC_VERSION
            " cannot read (record one with 'lstopo --export-xml-flags v%d node.xml')",
            major, HWLOC_VERSION_MAJOR);
  return problem;
}

static const char *load_text(hwloc_topology_t hwloc, char *text) {
  const char *xml = undo_windows_habits(text);
  if (is_nested_too_deep(xml))
    return "its elements are nested more than 256 deep, which no topology's are";
  if (has_too_many_parts(xml))
    return "it has more than a million XML tags and attributes, which no topology does";
  bool is_loaded = hwloc_topology_set_xmlbuffer(hwloc, xml, (int)strlen(xml) + 1) == 0 &&
                   hwloc_topology_load(hwloc) == 0;
  return is_loaded ? NULL : explain_refusal(xml);
}

static const char *load_file(hwloc_topology_t hwloc, const char *path) {
  size_t size = 0;
  char *text = ru_read_file(path, true, 64 << 20, &size);
  if (!text)
    return errno == EFBIG ? "it holds more than 64 MiB, which no topology does" : strerror(errno);
  const char *problem = strlen(text) < size ? "it is not UTF-8 text" : load_text(hwloc, text);
  free(text);
  return problem;
}

static const char *load(hwloc_topology_t hwloc, const char *path) {
  leave_out_costly_discovery(hwloc);
  if (path)
    return load_file(hwloc, path);
  /* This rank plans for the whole node, but its own cgroup may hold only some of the CPUs. */
  hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  return hwloc_topology_load(hwloc) == 0 ? NULL : "hwloc could not read this node";
}

ru_topology *ru_topology_load(const char *path, const char **problem) {
  hwloc_topology_t hwloc = NULL;
  ru_topology *topology = NULL;
  const char *load_problem = NULL;
  if (hwloc_topology_init(&hwloc) == 0) {
    load_problem = load(hwloc, path);
    topology = load_problem ? NULL : read_topology(hwloc);
    hwloc_topology_destroy(hwloc);
  }
  if (!topology)
    *problem = load_problem ? load_problem : "memory ran out";
  return topology;
}
