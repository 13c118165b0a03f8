/* Each NUMA domain is a band. From left to right: the ranks' cores, the ranks, the GPUs and the
 * network cards. A line joins each rank to its GPUs, so a far pair shows as a line between bands.
 */
#include "cli/node_map/node_map.h"

#include <string.h>
#include <sys/param.h>

enum { WIDTH = 900, MARGIN = 16, TITLE = 34, BAND_GAP = 8, BAND_PAD = 6, LINE = 36, BOX = 30 };
enum { LABEL_X = 28, CORES_X = 150, CORES_WIDTH = 192, RANK_X = 354, RANK_WIDTH = 130 };
enum { GPU_X = 570, GPU_WIDTH = 170, CARD_X = 786, CARD_WIDTH = 88, LEGEND = 28 };

static const char style[] =
    "text{font-family:'DejaVu Sans',Verdana,sans-serif;font-size:11px;fill:#1f2933}"
    ".title{font-size:14px;font-weight:bold}.name{font-weight:bold}"
    ".small{font-size:9px;fill:#52606d}.alarm{font-size:9px;font-weight:bold;fill:#c81e1e}"
    ".band{fill:#f3f5f7;stroke:#d5dbe1}.free{fill:#d9dfe5}.core{fill:#2f6fb3}"
    ".rank{fill:#e1eefb;stroke:#2f6fb3}.gpu{fill:#e2f4e5;stroke:#2f855a}"
    ".shared{fill:#fde8e8;stroke:#c81e1e}"
    ".unused{fill:#fff;stroke:#9aa5b1;stroke-dasharray:3 3}.card{fill:#fdf3dc;stroke:#b7791f}"
    "path{fill:none}.near{stroke:#2f855a;stroke-width:2}.wire{stroke:#b7791f}"
    ".far{stroke:#c81e1e;stroke-width:2;stroke-dasharray:6 3}";

typedef struct drawing {
  const map_kind *kind;
  int top; /* of its first band */
  FILE *out;
} drawing;

/* Cuts the text after `room` characters. */
static void put_text(FILE *out, const char *class, int x, int y, const char *text, int room) {
  fprintf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", class, x, y);
  for (; *text; text++) {
    bool starts_character = (*text & 0xc0) != 0x80;
    if (starts_character && room-- == 0) {
      fputs("&#8230;", out);
      break;
    }
    if (strchr("<>&\"", *text))
      fprintf(out, "&#%d;", *text);
    else
      fputc(*text, out);
  }
  fputs("</text>\n", out);
}

static void put_rectangle(FILE *out, const char *class, int x, int y, int width, int height) {
  fprintf(out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"4\"/>\n",
          class, x, y, width, height);
}

static void put_box(FILE *out, const char *class, int x, int middle, int width, const char *name,
                    const char *detail) {
  put_rectangle(out, class, x, middle - BOX / 2, width, BOX);
  put_text(out, "name", x + 7, middle - 2, name, (width - 14) * 2 / 15);
  put_text(out, "small", x + 7, middle + 10, detail, (width - 10) / 6);
}

static void put_link(FILE *out, const char *class, int from_x, int from_y, int to_x, int to_y) {
  int bend = (from_x + to_x) / 2;
  fprintf(out, "<path class=\"%s\" d=\"M%d %dC%d %d %d %d %d %d\"/>\n", class, from_x, from_y, bend,
          from_y, bend, to_y, to_x, to_y);
}

/* How many of a band's parts come before `end`; all of them for NULL. */
static int parts_before(const map_kind *kind, const map_band *band, const runup_part *const *parts,
                        const runup_part *end) {
  int count = 0;
  for (; *parts && *parts != end; parts++)
    count += map_band_of(kind, (*parts)->numa) == band;
  return count;
}

static int band_lines(const map_kind *kind, const map_band *band) {
  int rows = map_rows_in(kind, band, kind->row_count);
  int gpus = parts_before(kind, band, kind->hardware->gpus, NULL);
  int cards = parts_before(kind, band, kind->hardware->cards, NULL);
  return MAX(MAX(rows, band->number >= 0), MAX(gpus, cards));
}

/* From the first band to this one, which may be one past the last. */
static int band_offset(const map_kind *kind, const map_band *end) {
  int offset = 0;
  for (const map_band *band = kind->bands; band < end; band++)
    if (band_lines(kind, band) > 0)
      offset += band_lines(kind, band) * LINE + 2 * BAND_PAD + BAND_GAP;
  return offset;
}

/* The middle of item `index` of `count`, which are spread evenly over the band. */
static int middle_of(const drawing *pen, const map_band *band, int index, int count) {
  int height = band_lines(pen->kind, band) * LINE;
  return pen->top + band_offset(pen->kind, band) + BAND_PAD +
         height * (2 * index + 1) / (2 * (count > 0 ? count : 1));
}

static int part_middle(const drawing *pen, const runup_part *const *parts, const runup_part *part) {
  const map_band *band = map_band_of(pen->kind, part->numa);
  return middle_of(pen, band, parts_before(pen->kind, band, parts, part),
                   parts_before(pen->kind, band, parts, NULL));
}

/* `own` is NULL for the cores of a band with no rank. */
static void draw_cores(const drawing *pen, const map_band *band, const ru_cpus *own, int middle) {
  int cell = 12;
  while (cell > 2 && (CORES_WIDTH / cell) * (BOX / cell) < band->core_count)
    cell--;
  int per_line = CORES_WIDTH / cell;
  int top = middle - cell * ((band->core_count + per_line - 1) / per_line) / 2;
  int side = cell > 6 ? cell - 2 : cell - 1;
  for (int core = 0; core < band->core_count; core++)
    fprintf(pen->out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>\n",
            own && ru_cpus_has(own, band->first_core + core) ? "core" : "free",
            CORES_X + cell * (core % per_line), top + cell * (core / per_line), side, side);
}

static void draw_band(const drawing *pen, const map_band *band) {
  int top = pen->top + band_offset(pen->kind, band);
  put_rectangle(pen->out, "band", MARGIN, top, WIDTH - 2 * MARGIN,
                band_lines(pen->kind, band) * LINE + 2 * BAND_PAD);
  char name[MAP_LABEL_SIZE];
  snprintf(name, sizeof name, "NUMA %d", band->number);
  const char *unnumbered = pen->kind->band_count > 1 ? "Several domains" : "Layout unknown";
  put_text(pen->out, "name", LABEL_X, top + 22, band->number >= 0 ? name : unnumbered, 20);
  put_text(pen->out, "small", LABEL_X, top + 35, band->cpus, 20);
  if (map_rows_in(pen->kind, band, pen->kind->row_count) == 0)
    draw_cores(pen, band, NULL, middle_of(pen, band, 0, 1));
}

static void put_used_gpu(const drawing *pen, int middle, const char *pci,
                         const runup_device *device) {
  char sharing[MAP_LABEL_SIZE];
  snprintf(sharing, sizeof sharing, "SHARED by %d ranks", device->ranks);
  bool is_shared = device->ranks > 1;
  put_box(pen->out, is_shared ? "shared" : "gpu", GPU_X, middle, GPU_WIDTH, pci,
          is_shared ? sharing : device->name);
}

static void draw_links(const drawing *pen, const map_row *row, int middle) {
  const runup_hardware *hardware = pen->kind->hardware;
  bool has_far = false;
  for (const runup_device *const *device = row->first->devices; *device; device++) {
    const runup_part *gpu = map_gpu_of(pen->kind, *device);
    bool is_far = map_is_far(row->first, *device);
    put_link(pen->out, is_far ? "far" : "near", RANK_X + RANK_WIDTH, middle, GPU_X,
             gpu ? part_middle(pen, hardware->gpus, gpu) : middle);
    has_far = has_far || is_far;
  }
  if (has_far)
    put_text(pen->out, "alarm", RANK_X + RANK_WIDTH - 26, middle - 3, "FAR", 3);
  const runup_part *first = map_gpu_of(pen->kind, row->first->device);
  int gpu_middle = first ? part_middle(pen, hardware->gpus, first) : middle;
  if (!first)
    put_used_gpu(pen, middle, row->first->device->pci, row->first->device);
  for (const runup_part *const *card = hardware->cards; *card; card++)
    if (strcmp((*card)->name, row->first->network_card) == 0)
      put_link(pen->out, "wire", GPU_X + GPU_WIDTH, gpu_middle, CARD_X,
               part_middle(pen, hardware->cards, *card));
}

/* "device 4", or "devices 0-5,8". */
static ru_text name_devices(const runup_device *const *devices) {
  ru_text name;
  RU_FORMAT(name.text, "%s", !devices[0] ? "no device" : "device");
  for (int first = 0, last = 0; devices[first]; first = ++last) {
    while (devices[last + 1] && devices[last + 1]->index == devices[last]->index + 1)
      last++;
    const char *start = devices[1] ? "s " : " ";
    RU_APPEND(name.text, "%s%d", first ? "," : start, devices[first]->index);
    if (last > first)
      RU_APPEND(name.text, "-%d", devices[last]->index);
  }
  return name;
}

static void draw_row(const drawing *pen, int index) {
  const map_row *row = &pen->kind->rows[index];
  const map_band *band = map_band_of(pen->kind, row->first->numa);
  int middle = middle_of(pen, band, map_rows_in(pen->kind, band, index),
                         map_rows_in(pen->kind, band, pen->kind->row_count));
  draw_cores(pen, band, &row->cores, middle);
  put_box(pen->out, "rank", RANK_X, middle, RANK_WIDTH, row->label,
          name_devices(row->first->devices).text);
  if (row->first->device)
    draw_links(pen, row, middle);
}

static void draw_kind(const drawing *pen) {
  const map_kind *kind = pen->kind;
  const runup_hardware *hardware = kind->hardware;
  put_text(pen->out, "title", MARGIN, pen->top - 10, kind->title, 100);
  for (const map_band *band = kind->bands; band < kind->bands + kind->band_count; band++)
    if (band_lines(kind, band) > 0)
      draw_band(pen, band);
  for (int r = 0; r < kind->row_count; r++)
    draw_row(pen, r);
  for (const runup_part *const *gpu = hardware->gpus; *gpu; gpu++) {
    const runup_device *device = map_device_in_use(kind, *gpu);
    int middle = part_middle(pen, hardware->gpus, *gpu);
    if (device)
      put_used_gpu(pen, middle, (*gpu)->pci, device);
    else
      put_box(pen->out, "unused", GPU_X, middle, GPU_WIDTH, (*gpu)->pci, "unused");
  }
  for (const runup_part *const *card = hardware->cards; *card; card++)
    put_box(pen->out, "card", CARD_X, part_middle(pen, hardware->cards, *card), CARD_WIDTH,
            (*card)->name, (*card)->pci);
}

static void draw_legend(FILE *out, int y) {
  put_text(out, "small", CORES_X, y, "cores; the rank's own are blue", 40);
  put_text(out, "small", RANK_X, y, "rank", 40);
  put_text(out, "small", GPU_X, y, "GPU", 40);
  put_text(out, "small", CARD_X, y, "network card", 40);
}

static int kind_height(const map_kind *kind) {
  return TITLE + band_offset(kind, kind->bands + kind->band_count);
}

void node_map_write_svg(const node_map *map, FILE *out) {
  char rest[MAP_LABEL_SIZE];
  bool has_rest = map_describe_rest(map, map->kind_count, rest);
  int height = LEGEND + (has_rest ? LEGEND : 0);
  for (int k = 0; k < map->kind_count; k++)
    height += kind_height(&map->kinds[k]);
  fprintf(out,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
          "viewBox=\"0 0 %d %d\">\n<style>%s</style>\n"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
          WIDTH, height, WIDTH, height, style);
  int y = 0;
  for (int k = 0; k < map->kind_count; k++) {
    draw_kind(&(drawing){&map->kinds[k], y + TITLE, out});
    y += kind_height(&map->kinds[k]);
  }
  draw_legend(out, y + 8);
  if (has_rest)
    put_text(out, "name", MARGIN, y + 8 + LEGEND, rest, MAP_LABEL_SIZE);
  fputs("</svg>\n", out);
}
