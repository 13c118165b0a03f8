/* Starts runup under many awkward host and device names, and reads all that it writes about them.
 * With a folder as its argument, it keeps each picture there. */
#include "base/text.h"
#include "cli/json_report.h"
#include "cli/node_map/node_map_show.h"
#include "device/device.h"
#include "expect.h"

#include <mpi.h>

enum { ROUNDS = 150 };

static char host[65], device_name[256];

int __wrap_gethostname(char *name, size_t capacity);
int __wrap_gethostname(char *name, size_t capacity) {
  ru_format(name, capacity, "%s", host);
  return 0;
}

bool __real_ru_device_describe(int ordinal, ru_device *device, ru_device_error *error);
bool __wrap_ru_device_describe(int ordinal, ru_device *device, ru_device_error *error);
bool __wrap_ru_device_describe(int ordinal, ru_device *device, ru_device_error *error) {
  bool described = __real_ru_device_describe(ordinal, device, error);
  RU_FORMAT(device->name, "%s", device_name);
  return described;
}

static void make_up(char *name, size_t capacity, unsigned *seed) {
  static const char *const pieces[] = {
      "<b>",          "</text>",      "&x;",          "]]>", "\"",       "'",    "\\",
      "%s%n",         "\033[2J",      "\r\n",         "\a",  "\xc2\x9b", "\xff", "\xe2\x82",
      "\xed\xa0\x80", "\xe2\x80\xae", "\xe2\x80\xa8", "n",   "é",        "節点", "🚀"};
  name[0] = '\0';
  for (int count = 1 + rand_r(seed) % 50; count > 0; count--)
    ru_append(name, capacity, "%s", pieces[rand_r(seed) % RU_COUNT(pieces)]);
}

/* Valid UTF-8 that neither steers a terminal nor turns the rest of its line around. */
static bool is_plain_text(const char *text) {
  json_t *string = json_string(text);
  json_decref(string);
  return string && !strpbrk(text, "\033\r\a") && !contains(text, "\xc2\x9b") &&
         !contains(text, "\xe2\x80\xae") && !contains(text, "\xe2\x80\xa8");
}

static void read_message(runup_severity severity, const char *message, void *context) {
  (void)context;
  EXPECT(is_plain_text(message));
  EXPECT(severity != RUNUP_SEVERITY_INFO || !strchr(message, '\n'));
}

static char *drawn(const runup_rank *const *ranks, void (*draw)(const node_map *, FILE *)) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  node_map map;
  EXPECT(node_map_create(ranks, &map));
  draw(&map, stream);
  node_map_destroy(&map);
  (void)fclose(stream);
  EXPECT(is_plain_text(text));
  return text;
}

static void read_json(const runup_rank *const *ranks) {
  const runup_network *network = NULL;
  EXPECT(runup_survey_network(&network) == RUNUP_OK);
  json_t *report = json_of_job(runup_query(), network, ranks);
  const char *own_host = "";
  const char *name = "";
  EXPECT(json_unpack(report, "{s[{ss s{ss}}] s[{}]}", "ranks", "host", &own_host, "device", "name",
                     &name, "findings") == 0);
  EXPECT(same(own_host, ranks[0]->host) && same(name, ranks[0]->device->name));
  json_decref(report);
}

static void read_all_output(const char *picture) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE; /* Kokkos cannot start twice */
  options.log = read_message;
  options.report = RUNUP_REPORT_RANKS; /* idle devices give a finding, which names the host */
  options.device_mpi = RUNUP_DEVICE_MPI_OFF;
  const runup_rank *const *ranks = NULL;
  if (EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK &&
             runup_gather_ranks(&ranks) == RUNUP_OK)) {
    read_json(ranks);
    free(drawn(ranks, node_map_print));
    char *svg = drawn(ranks, node_map_write_svg);
    EXPECT(!contains(svg, "<b>") && !contains(svg, "&x;") && !contains(svg, "]]>"));
    free(svg);
    EXPECT(!picture || node_map_show(ranks, NULL, picture));
  }
  runup_finalize();
}

int main(int argc, char **argv) {
  MPI_Init(NULL, NULL);
  for (unsigned round = 0, seed = 1; round < ROUNDS && !expect_failures; round++) {
    char picture[4096];
    RU_FORMAT(picture, "%s/%u.svg", argv[argc - 1], round);
    make_up(host, sizeof host, &seed);
    make_up(device_name, sizeof device_name, &seed);
    read_all_output(argc > 1 ? picture : NULL);
  }
  MPI_Finalize();
  return test_status();
}
