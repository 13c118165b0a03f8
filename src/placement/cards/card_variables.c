#include "placement/cards/card_variables.h"

#include "base/system.h"

#include <stdlib.h>
#include <string.h>

/* Those that runup may set, and others by which a user chooses cards. */
static const char *const variables[] = {
    "UCX_NET_DEVICES",      "FI_VERBS_DEVICE_NAME",       "FI_CXI_DEVICE_NAME",
    "MPICH_OFI_NIC_POLICY", "MPICH_OFI_NIC_MAPPING",      "MPICH_OFI_NUM_NICS",
    "FI_VERBS_IFACE",       "MPIR_CVAR_CH4_OFI_PREF_NIC", "I_MPI_MULTIRAIL"};

/* `below` leads from the folder to the file. The first file that is found stays in `text`. */
static void describe_ucx_file(ru_span folder, const char *below, char *text, size_t capacity) {
  if (text[0] || folder.length == 0)
    return;
  char path[512];
  char rest[8];
  RU_FORMAT(path, "%.*s/%s", (int)folder.length, folder.start, below);
  ru_read_line(path, "UCX_NET_DEVICES", rest, sizeof rest);
  if (rest[0])
    ru_format(text, capacity, "UCX_NET_DEVICES in %s", path);
}

/* A variable would override what these files say. One belongs to UCX's own installation, which MPI
 * may load only later, so the folders in which it would be found count too. */
static void describe_ucx_files(ru_env env, char *text, size_t capacity) {
  static const char beside_library[] = "../etc/ucx/ucx.conf";
  const char *folders[] = {"/etc/ucx", ru_env_value(env, "HOME"),
                           ru_env_value(env, "UCX_CONFIG_DIR"), "."};
  for (int i = 0; i < RU_COUNT(folders); i++)
    describe_ucx_file(ru_trim(folders[i]), "ucx.conf", text, capacity);
  char *library = ru_real_path_of_library("libucs.so");
  if (library)
    describe_ucx_file((ru_span){library, (size_t)(strrchr(library, '/') - library)}, beside_library,
                      text, capacity);
  free(library);
  for (const char *rest = ru_env_value(env, "LD_LIBRARY_PATH"); rest && *rest;) {
    size_t length = strcspn(rest, ":");
    describe_ucx_file((ru_span){rest, length}, beside_library, text, capacity);
    rest += length + (rest[length] == ':');
  }
}

void ru_describe_card_variables(ru_env env, char *text, size_t capacity) {
  text[0] = '\0';
  for (int i = 0; i < RU_COUNT(variables); i++)
    if (ru_env_value(env, variables[i]))
      ru_append(text, capacity, "%s%s=%s", text[0] ? " " : "", variables[i],
                ru_env_value(env, variables[i]));
  describe_ucx_files(env, text, capacity);
  ru_make_printable(text);
}

bool ru_ucx_may_use_verbs(ru_env env) {
  const char *list = ru_trim(ru_env_value(env, "UCX_TLS")).start;
  if (!list[0])
    return true;
  bool excludes = *list == '^';
  list += excludes;
  bool names_verbs = false;
  for (ru_span item; ru_next_item(&list, &item);) {
    ru_span start = {item.start, item.length < 2 ? item.length : 2};
    names_verbs = names_verbs ||
                  (excludes ? ru_span_is(item, "ib")
                            : ru_span_is(item, "all") || ru_span_is_one_of(start, "ib,rc,dc,ud"));
  }
  return names_verbs != excludes;
}

static const char *set_for_verbs(const ru_card_choice *choice, const ru_card_state *card) {
  /* libfabric connects through a card's IP address. A rank that was held to a card without one
   * would take another provider than its peers. */
  if (choice->all_have_addresses)
    setenv("FI_VERBS_DEVICE_NAME", card->name, 1);
  if (!ru_ucx_may_use_verbs(ru_environ()))
    return choice->all_have_addresses ? NULL : "UCX_TLS has no transport for the node's cards";
  /* The interfaces stay, or a UCX that cannot use the card would be left without a network. */
  char devices[256];
  RU_FORMAT(devices, "%s:%d", card->name, card->port);
  ru_append_tcp_interfaces(devices, sizeof devices);
  setenv("UCX_NET_DEVICES", devices, 1);
  return NULL;
}

const char *ru_set_card_variables(const ru_card_choice *choice, const ru_card_state *card,
                                  bool may_be_cray_mpich) {
  if (card->kind == RU_CARD_VERBS)
    return set_for_verbs(choice, card);
  /* Cray MPICH numbers the cards that libfabric shows, and wants as many on every node. */
  if (!may_be_cray_mpich) {
    setenv("FI_CXI_DEVICE_NAME", card->name, 1);
    return NULL;
  }
  if (!choice->cray_mapping[0])
    return "under Cray MPICH all of a node's cards must be usable, and its ranks must agree before "
           "MPI_Init, which RUNUP_MEETING=off prevents";
  setenv("MPICH_OFI_NIC_POLICY", "USER", 1);
  setenv("MPICH_OFI_NIC_MAPPING", choice->cray_mapping, 1);
  return NULL;
}
