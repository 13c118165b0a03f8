#include "cli/node_map/node_map_show.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

static bool save_svg(const node_map *map, const char *path) {
  FILE *file = fopen(path, "we");
  bool saved = file != NULL;
  if (file) {
    node_map_write_svg(map, file);
    saved = !ferror(file);
    saved = fclose(file) == 0 && saved;
  }
  if (!saved) {
    const char *cause = strerror(errno);
    (void)fprintf(stderr, "runup: cannot write \"%s\": %s.\n", ru_printable(path).text, cause);
  }
  return saved;
}

bool node_map_show(const runup_rank *const *ranks, FILE *terminal, const char *svg_path) {
  node_map map;
  if (!node_map_create(ranks, &map)) {
    perror("runup: the node map");
    return false;
  }
  if (terminal)
    node_map_print(&map, terminal);
  bool shown = !svg_path || save_svg(&map, svg_path);
  node_map_destroy(&map);
  return shown;
}
