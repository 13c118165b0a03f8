#include "cli/node_map/node_map.h"

#include <string.h>
#include <sys/param.h>

enum { SCREEN_LINES = 30, STRIP_WIDTH = 32, CPUS_WIDTH = 24 };

typedef struct columns {
  int strip, label, cpus;
} columns;

static int cores_per_cell(const map_band *band) {
  return MAX(1, (band->core_count + STRIP_WIDTH - 1) / STRIP_WIDTH);
}

static int strip_width(const map_band *band) {
  return (band->core_count + cores_per_cell(band) - 1) / cores_per_cell(band);
}

/* Of several ranks, the first one's. */
static void describe_cpus(const map_row *row, char text[CPUS_WIDTH + 1]) {
  const char *cpus = row->first->cpus;
  bool whole = strlen(cpus) <= CPUS_WIDTH - strlen(" ...");
  snprintf(text, CPUS_WIDTH + 1, "%.*s%s", CPUS_WIDTH - (int)strlen(" ..."), cpus,
           whole && row->rank_count == 1 ? "" : " ...");
}

static columns measure(const map_kind *kind) {
  columns widths = {0};
  for (int r = 0; r < kind->row_count; r++) {
    const map_row *row = &kind->rows[r];
    char cpus[CPUS_WIDTH + 1];
    describe_cpus(row, cpus);
    widths.strip = MAX(widths.strip, strip_width(map_band_of(kind, row->first->numa)));
    widths.label = MAX(widths.label, (int)strlen(row->label));
    widths.cpus = MAX(widths.cpus, (int)strlen(cpus));
  }
  return widths;
}

/* Ends the line of one of a rank's devices. */
static void print_remarks(const runup_device *device, bool is_far, const map_band *band,
                          FILE *out) {
  if (device && device->numa >= 0 && device->numa != band->number)
    fprintf(out, is_far ? "  FAR: in NUMA %d" : "  in NUMA %d", device->numa);
  else if (is_far)
    fprintf(out, "  FAR");
  if (device && device->ranks > 1)
    fprintf(out, "  SHARED by %d", device->ranks);
  fputc('\n', out);
}

/* Each device after the first has a line of its own. */
static void print_row(const map_row *row, const map_band *band, columns widths, FILE *out) {
  char strip[STRIP_WIDTH + 1] = "";
  for (int cell = 0; cell < strip_width(band); cell++)
    strip[cell] = '.';
  for (int core = 0; core < band->core_count; core++)
    if (ru_cpus_has(&row->cores, band->first_core + core))
      strip[core / cores_per_cell(band)] = '#';
  char cpus[CPUS_WIDTH + 1];
  describe_cpus(row, cpus);
  int indent = fprintf(out, "    %-*s%s%-*s  CPUs %-*s", widths.strip, strip,
                       widths.strip ? "  " : "", widths.label, row->label, widths.cpus, cpus);

  const runup_device *device = row->first->device;
  if (device)
    fprintf(out, "  device %-2d %s", device->index, device->pci);
  else
    fprintf(out, "  no device");
  if (row->first->network_card[0])
    fprintf(out, "  %s", row->first->network_card);
  print_remarks(device, row->first->far, band, out);
  for (const runup_device *const *next = row->first->devices + 1; device && *next; next++) {
    fprintf(out, "%*s  device %-2d %s", indent, "", (*next)->index, (*next)->pci);
    print_remarks(*next, map_is_far(row->first, *next), band, out);
  }
}

static int unused_in(const map_kind *kind, const map_band *band) {
  int count = 0;
  for (const runup_part *const *gpu = kind->hardware->gpus; *gpu; gpu++)
    count += map_band_of(kind, (*gpu)->numa) == band && !map_device_in_use(kind, *gpu);
  return count;
}

static bool has_heading(const map_kind *kind, const map_band *band) {
  return band->number >= 0 ||
         (kind->band_count > 1 &&
          map_rows_in(kind, band, kind->row_count) + unused_in(kind, band) > 0);
}

static void print_heading(const map_kind *kind, const map_band *band, FILE *out) {
  if (band->number >= 0)
    fprintf(out, "  NUMA %d: CPUs %.40s", band->number, band->cpus);
  else
    fprintf(out, "  Not in one NUMA domain");
  const char *separator = "; network ";
  for (const runup_part *const *card = kind->hardware->cards; *card; card++)
    if (map_band_of(kind, (*card)->numa) == band) {
      fprintf(out, "%s%s", separator, (*card)->name);
      separator = ", ";
    }
  fputc('\n', out);
}

/* One line, however many there are. */
static void print_unused(const map_kind *kind, const map_band *band, FILE *out) {
  enum { NAMED = 4 };
  int count = unused_in(kind, band);
  if (count == 0)
    return;
  fprintf(out, "    unused GPU%s", count == 1 ? "" : "s");
  int named = 0;
  for (const runup_part *const *gpu = kind->hardware->gpus; *gpu && named < NAMED; gpu++)
    if (map_band_of(kind, (*gpu)->numa) == band && !map_device_in_use(kind, *gpu))
      fprintf(out, "%s%s", named++ ? ", " : " ", (*gpu)->pci);
  if (count > named)
    fprintf(out, " and %d more", count - named);
  fputc('\n', out);
}

static void print_kind(const map_kind *kind, FILE *out) {
  columns widths = measure(kind);
  fprintf(out, "%s\n", kind->title);
  for (const map_band *band = kind->bands; band < kind->bands + kind->band_count; band++) {
    if (has_heading(kind, band))
      print_heading(kind, band, out);
    for (int r = 0; r < kind->row_count; r++)
      if (map_band_of(kind, kind->rows[r].first->numa) == band)
        print_row(&kind->rows[r], band, widths, out);
    print_unused(kind, band, out);
  }
}

static int line_count(const map_kind *kind) {
  int lines = 1 + kind->row_count;
  for (int r = 0; r < kind->row_count; r++)
    for (int d = 0; kind->rows[r].first->devices[d]; d++)
      lines += d > 0;
  for (const map_band *band = kind->bands; band < kind->bands + kind->band_count; band++)
    lines += has_heading(kind, band) + (unused_in(kind, band) > 0);
  return lines;
}

void node_map_print(const node_map *map, FILE *out) {
  int drawn = 0;
  for (int lines = 0; drawn < map->kind_count; drawn++) {
    lines += line_count(&map->kinds[drawn]);
    if (drawn > 0 && lines > SCREEN_LINES)
      break;
    print_kind(&map->kinds[drawn], out);
  }
  char rest[MAP_LABEL_SIZE];
  if (map_describe_rest(map, drawn, rest))
    fprintf(out, "%s\n", rest);
}
