#include "cli/exec_masks.h"

#include "util/text.h"

#include <string.h>

static bool same_entry(ru_span one, ru_span other) {
  return one.length == other.length && memcmp(one.start, other.start, one.length) == 0;
}

static bool came_earlier(const char *list, ru_span entry) {
  ru_span earlier;
  while (ru_next_item(&list, &earlier) && earlier.start != entry.start)
    if (same_entry(earlier, entry))
      return true;
  return false;
}

/* HIP skips a repeated entry. The other runtimes stop at one, so they never ask beyond it. */
static bool entry_at(const char *list, int index, ru_span *entry) {
  for (const char *rest = list; ru_next_item(&rest, entry) && entry->length > 0;)
    if (!came_earlier(list, *entry) && index-- == 0)
      return true;
  return false;
}

/* Entries are kept as they were written: a UUID must stay one under MPS and MIG, and an index must
 * stay one for MPICH. */
static bool append_device(const exec_view *view, int ordinal, char mask[EXEC_MASK_SIZE]) {
  ru_span entry = {0};
  if (view->runtime && !entry_at(view->runtime, ordinal, &entry))
    return false;
  bool is_index = !view->runtime || ru_parse_count(entry, &ordinal);
  if (is_index && view->driver && !entry_at(view->driver, ordinal, &entry))
    return false;
  const char *comma = mask[0] ? "," : "";
  if (is_index && !view->driver)
    ru_append(mask, EXEC_MASK_SIZE, "%s%d", comma, ordinal);
  else
    ru_append(mask, EXEC_MASK_SIZE, "%s%.*s", comma, (int)entry.length, entry.start);
  return strlen(mask) < EXEC_MASK_SIZE - 1;
}

bool exec_compose_mask(const exec_view *view, bool keep_peers, int position,
                       char mask[EXEC_MASK_SIZE]) {
  mask[0] = '\0';
  if (!keep_peers)
    return append_device(view, view->planned, mask);
  for (int place = 0; place < view->count; place++)
    if (!append_device(view, (view->count + view->planned - position + place) % view->count, mask))
      return false;
  return true;
}
