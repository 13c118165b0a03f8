/* A libFuzzer target for the parsers that runup has of its own. An input's first line names the
 * parser, and the lines after it are its text: an environment, or its arguments. */
#include "parsers.h"

#include "base/cpus.h"
#include "check/remedies/remedy.h"
#include "cli/plan/cpu_bind.h"
#include "launcher/launcher.h"
#include "network/position.h"
#include "settings/device_request.h"
#include "vendor/masks.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 32 };

static void require(bool holds, const char *what) {
  if (holds)
    return;
  (void)fprintf(stderr, "it does not hold that %s\n", what);
  abort();
}
#define REQUIRE(condition) require(condition, #condition)

/* The C library is the judge of UTF-8. */
static bool is_plain_text(const char *text) {
  static iconv_t decoder;
  if (!decoder)
    decoder = iconv_open("WCHAR_T", "UTF-8");
  char *rest = (char *)text;
  for (size_t left = strlen(text); left > 0;) {
    wchar_t code = 0;
    char *out = (char *)&code;
    size_t room = sizeof code;
    iconv(decoder, &rest, &left, &out, &room);
    if (code < 0x20 || (code >= 0x7f && code < 0xa0) || code > 0x10ffff)
      return false;
  }
  return true;
}

static void fuzz_settings(ru_env lines) {
  static ru_findings findings;
  static ru_settings settings;
  static ru_device_request request;
  memset(findings.raised, 0, sizeof findings.raised);
  int count = 0;
  while (lines[count])
    count++;
  ru_settings_read(&settings, NULL, lines, true, &findings);
  ru_request_read(&request, &settings, lines, count, (char *const *)lines, 0, &findings);
  const runup_options *options = &settings.options;
  REQUIRE(options->timeout > 0 && options->timeout <= 86400);
  REQUIRE(options->gpu > RUNUP_GPU_DEFAULT && options->gpu <= RUNUP_GPU_OFF);
  REQUIRE(options->check_ops & RUNUP_OPS_P2P && options->check_ops <= RU_ALL_OPS);
  for (int i = 0; i < request.map.count; i++)
    REQUIRE(request.map.at[i] >= 0);
  for (int id = 0; id < RU_FINDING_COUNT; id++)
    REQUIRE(is_plain_text(findings.raised[id].text.seen) &&
            is_plain_text(findings.raised[id].text.remedy));
}

static void fuzz_launcher(ru_env lines) {
  for (int named = 0; named < 2; named++) {
    ru_launch launch = ru_launch_read(lines, named ? "MY_RANK" : NULL);
    REQUIRE(launch.local_rank >= -1 && launch.local_size >= -1 && launch.rank >= -1);
    REQUIRE(launch.local_size < 0 || launch.local_rank < launch.local_size);
    REQUIRE((launch.local_rank >= 0) == (launch.variable[0] != '\0'));
    if (!ru_env_get(lines, "PMI_FD")) /* that would ask about one of this process's own files */
      REQUIRE(launch.local_rank >= 0 || ru_meeting_key(lines, &launch, "host") == 0);
  }
}

static void fuzz_cpus(ru_env lines) {
  static char whole[5 * RU_MAX_CPUS];
  ru_cpus set;
  ru_cpus again;
  if (ru_cpus_parse(lines[0], &set))
    return;
  ru_cpus_format(&set, whole, sizeof whole);
  REQUIRE(!ru_cpus_parse(whole, &again) && ru_cpus_equal(&set, &again));
  size_t size = sizeof "..." + strlen(lines[0]) % 64;
  char *cut = malloc(size);
  ru_cpus_format(&set, cut, size);
  REQUIRE(strcmp(cut, whole) == 0 || strstr(cut, "..."));
  free(cut);
}

static void fuzz_cpu_bind(ru_env lines) {
  static cpu_bind list;
  char *text = strdup(lines[0]);
  bool was_read = cpu_bind_read(text, false, &list);
  free(text);
  REQUIRE(was_read == !list.problem[0] && is_plain_text(list.problem));
  if (!was_read || (list.form != BIND_CPU_ENTRIES && list.form != BIND_DOMAIN_ENTRIES))
    return;
  REQUIRE(list.count > 0 && list.count <= BIND_MAX_ENTRIES);
  char mask[RU_CPU_MASK_SIZE];
  ru_cpus again;
  ru_cpus_format_mask(&list.at[list.count - 1], mask);
  REQUIRE(!ru_cpus_parse_mask(mask, &again) && ru_cpus_equal(&list.at[list.count - 1], &again));
}

static void fuzz_network(ru_env lines) {
  ru_position positions[] = {ru_position_from_cname(lines[0]), ru_position_from_xname(lines[0]),
                             ru_position_from_slurm(lines[0], lines[1], lines[2])};
  for (int i = 0; i < RU_COUNT(positions); i++) {
    int spans[RU_MAX_LEVELS];
    int levels = ru_positions_span(&positions[i], 1, spans);
    REQUIRE(levels <= RU_MAX_LEVELS &&
            (levels == 0) == (positions[i].source == RU_POSITION_UNKNOWN));
  }
}

/* MPI's description of itself, and then the environment that the remedies read. */
static void fuzz_mpi(ru_env lines) {
  ru_evidence evidence = {.env = lines + 1,
                          .mpi = ru_mpi_identify(lines[0]),
                          .vendor = strlen(lines[0]) % 2 ? &ru_amd : &ru_nvidia,
                          .ucx_loaded = true};
  REQUIRE(is_plain_text(evidence.mpi.name) && is_plain_text(evidence.mpi.version));
  for (int path = 0; path < RU_PATH_COUNT; path++) {
    char remedy[RU_SENTENCES_SIZE] = "";
    ru_append_remedies(&evidence, &(ru_failure){.path = path, .cause = RU_CAUSE_CPU_TOUCH}, remedy,
                       sizeof remedy);
    ru_explain_masks(evidence.vendor, evidence.env, remedy, sizeof remedy);
  }
}

static void fuzz_masks(ru_env lines) {
  enum { DEVICES = 3 };
  char mask[RU_MASK_SIZE];
  ru_masks masks = {.driver = lines[0][0] ? lines[0] : NULL, .runtime = lines[1]};
  if (!ru_compose_mask(&masks, DEVICES, 1, 0, true, mask))
    return;
  int entries = 0;
  ru_span entry;
  for (const char *rest = mask; ru_next_item(&rest, &entry); entries++)
    REQUIRE(entry.length > 0);
  REQUIRE(entries == DEVICES);
}

static void fuzz_text(ru_env lines) {
  char *text = strdup(lines[0]);
  ru_make_printable(text);
  REQUIRE(is_plain_text(text) && strlen(text) == strlen(lines[0]));
  free(text);
}

static const struct {
  const char *name;
  void (*fuzz)(ru_env lines);
} parsers[] = {{"settings", fuzz_settings}, {"launcher", fuzz_launcher}, {"cpus", fuzz_cpus},
               {"network", fuzz_network},   {"mpi", fuzz_mpi},           {"masks", fuzz_masks},
               {"text", fuzz_text},         {"cpu-bind", fuzz_cpu_bind}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* A block for each line, so that a sanitizer sees a read past its end. */
  char *lines[MAX_LINES + 3] = {NULL};
  char *text = strndup((const char *)data, size);
  int count = 0;
  for (char *rest = text; rest && count < MAX_LINES; count++)
    lines[count] = strdup(strsep(&rest, "\n"));
  for (int i = 0; count > 1 && i < RU_COUNT(parsers); i++)
    if (strcmp(lines[0], parsers[i].name) == 0)
      parsers[i].fuzz((ru_env)lines + 1);
  while (count > 0)
    free(lines[--count]);
  free(text);
  return 0;
}
