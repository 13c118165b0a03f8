#include "placement/cards/card_state.h"

#include "base/system.h"
#include "base/text.h"

#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *last_name(const char *path) {
  return strrchr(path, '/') + 1;
}

/* The caller frees the list with globfree. */
static glob_t files_in(const char *folder, const char *pattern) {
  char path[256];
  RU_FORMAT(path, "%s/%s", folder, pattern);
  glob_t found = {0};
  (void)glob(path, 0, NULL, &found);
  return found;
}

static ru_text line_of(const char *folder, const char *file) {
  ru_text path;
  ru_text line;
  RU_FORMAT(path.text, "%s/%s", folder, file);
  ru_read_line(path.text, "", line.text, sizeof line.text);
  return line;
}

/* The entry of a class folder that belongs to this PCI device, or "". */
static ru_text find_in_class(const char *class_folder, const char *pci) {
  ru_text entry = {""};
  glob_t all = files_in(class_folder, "*");
  for (size_t i = 0; !entry.text[0] && i < all.gl_pathc; i++) {
    char link[256];
    RU_FORMAT(link, "%s/device", all.gl_pathv[i]);
    char *device = realpath(link, NULL);
    if (device && strcmp(last_name(device), pci) == 0)
      RU_FORMAT(entry.text, "%s", all.gl_pathv[i]);
    free(device);
  }
  globfree(&all);
  return entry;
}

static bool can_open(const char *folder, const char *name) {
  char path[256];
  RU_FORMAT(path, "%s/%s", folder, name);
  return euidaccess(path, R_OK | W_OK) == 0;
}

/* An address for one link does not count. Every interface has one in IPv6, and the link to a node's
 * management controller often has one in IPv4. UCX skips both, and warns if it is told of them. */
static bool is_in_service(const struct ifaddrs *interface) {
  const unsigned up = IFF_UP | IFF_RUNNING;
  const struct sockaddr *address = interface->ifa_addr;
  if (!address || (interface->ifa_flags & up) != up)
    return false;
  const uint32_t link_local = 0xa9fe; /* 169.254.0.0/16 */
  const struct sockaddr_in *version_4 = (const void *)address;
  const struct sockaddr_in6 *version_6 = (const void *)address;
  return (address->sa_family == AF_INET && ntohl(version_4->sin_addr.s_addr) >> 16 != link_local) ||
         (address->sa_family == AF_INET6 && !IN6_IS_ADDR_LINKLOCAL(&version_6->sin6_addr));
}

static bool has_address(const char *card) {
  struct ifaddrs *all = NULL;
  if (getifaddrs(&all) != 0)
    return false;
  bool found = false;
  for (const struct ifaddrs *each = all; each && !found; each = each->ifa_next) {
    char path[256];
    RU_FORMAT(path, "%s/device/net/%s", card, each->ifa_name);
    found = is_in_service(each) && access(path, F_OK) == 0;
  }
  freeifaddrs(all);
  return found;
}

/* Sites often keep the default subnet prefix, so the subnet manager's address counts too. */
static uint64_t fabric_of(const char *port) {
  ru_text layer = line_of(port, "link_layer");
  ru_text gid = line_of(port, "gids/0");
  gid.text[strlen("fe80:0000:0000:0000")] = '\0';
  uint64_t fabric = ru_hash(RU_HASH_START, layer.text);
  if (strcmp(layer.text, "InfiniBand") != 0)
    return fabric;
  return ru_hash(ru_hash(fabric, gid.text), line_of(port, "sm_lid").text);
}

static ru_card_state inspect_verbs(const char *card) {
  ru_card_state state = {RU_CARD_OTHER, .has_address = has_address(card)};
  RU_FORMAT_PRINTABLE(state.name, "%s", last_name(card));
  glob_t ports = files_in(card, "ports/*");
  for (size_t i = 0; state.port == 0 && i < ports.gl_pathc; i++) {
    const char *port = ports.gl_pathv[i];
    /* Amazon's cards have another link layer. They and Omni-Path's have providers of their own. */
    if (!ru_span_is_one_of(ru_trim(line_of(port, "link_layer").text), "InfiniBand,Ethernet") ||
        ru_starts_with(state.name, "hfi1"))
      continue;
    state.kind = RU_CARD_VERBS;
    if (strcmp(line_of(port, "state").text, "4: ACTIVE") == 0 &&
        ru_parse_count(ru_trim(last_name(port)), &state.port))
      state.fabric = fabric_of(port);
  }
  globfree(&ports);
  glob_t files = files_in(card, "device/infiniband_verbs/uverbs*");
  state.is_usable = state.port > 0 && files.gl_pathc > 0 &&
                    can_open("/dev/infiniband", last_name(files.gl_pathv[0]));
  globfree(&files);
  return state;
}

static ru_card_state inspect_slingshot(const char *card, ru_env env) {
  ru_card_state state = {.kind = RU_CARD_SLINGSHOT};
  RU_FORMAT_PRINTABLE(state.name, "%s", last_name(card));
  const char *granted = ru_env_value(env, "SLINGSHOT_DEVICES"); /* to this job, by the launcher */
  glob_t interfaces = files_in(card, "device/net/*");
  state.is_usable = interfaces.gl_pathc > 0 &&
                    strcmp(line_of(interfaces.gl_pathv[0], "carrier").text, "1") == 0 &&
                    can_open("/dev", state.name) &&
                    (!granted || ru_span_is_one_of(ru_trim(state.name), granted));
  globfree(&interfaces);
  return state;
}

ru_card_state ru_card_inspect(const char *pci, ru_env env) {
  ru_text card = find_in_class("/sys/class/cxi", pci);
  if (card.text[0])
    return inspect_slingshot(card.text, env);
  card = find_in_class("/sys/class/infiniband", pci);
  return card.text[0] ? inspect_verbs(card.text) : (ru_card_state){.kind = RU_CARD_OTHER};
}

void ru_append_tcp_interfaces(char *list, size_t capacity) {
  struct ifaddrs *all = NULL;
  if (getifaddrs(&all) != 0)
    return;
  for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
    char bridge[64];
    RU_FORMAT(bridge, "/sys/class/net/%s/bridge", each->ifa_name);
    bool is_alias = strchr(each->ifa_name, ':') != NULL;
    if (is_in_service(each) && !is_alias && access(bridge, F_OK) != 0 &&
        !ru_span_is_one_of(ru_trim(each->ifa_name), list) &&
        strlen(list) + strlen(each->ifa_name) + 1 < capacity)
      ru_append(list, capacity, ",%s", each->ifa_name);
  }
  freeifaddrs(all);
}
