#include "findings/host_set.h"

#include <string.h>
#include <sys/param.h>

static int compare_stems(const ru_host_range *a, const ru_host_range *b) {
  int difference = strcmp(a->stem, b->stem);
  return difference ? difference : a->at - b->at;
}

static int compare_forms(const ru_host_range *a, const ru_host_range *b) {
  int difference = compare_stems(a, b);
  return difference ? difference : a->digits - b->digits;
}

/* The ranges stay sorted and apart. Those that the new one touches become a part of it. */
static void add_range(ru_host_set *set, ru_host_range added) {
  int kept = 0;
  int place = 0;
  for (int i = 0; i < set->range_count; i++) {
    const ru_host_range *each = &set->ranges[i];
    int order = compare_forms(each, &added);
    if (order == 0 && each->first <= added.last + 1 && added.first <= each->last + 1) {
      added.first = MIN(added.first, each->first);
      added.last = MAX(added.last, each->last);
      continue;
    }
    place += order < 0 || (order == 0 && each->first < added.first);
    set->ranges[kept++] = *each;
  }
  set->is_cut = set->is_cut || kept == RU_HOST_RANGES;
  set->range_count = MIN(kept + 1, RU_HOST_RANGES);
  for (int i = set->range_count - 1; i > place; i--)
    set->ranges[i] = set->ranges[i - 1];
  if (place < RU_HOST_RANGES)
    set->ranges[place] = added;
}

static bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/* The number is the last one before the domain. */
void ru_host_set_add(ru_host_set *set, const char *name) {
  enum { MOST_DIGITS = 9 };
  size_t end = strcspn(name, ".");
  while (end > 0 && !is_digit(name[end - 1]))
    end--;
  size_t start = end;
  while (start > 0 && end - start < MOST_DIGITS && is_digit(name[start - 1]))
    start--;
  ru_host_range range = {.at = (int)start, .digits = (int)(end - start)};
  RU_FORMAT(range.stem, "%.*s%s", range.at, name, name + end);
  for (char *odd; (odd = strpbrk(range.stem, ",[]"));) /* they would be read as a list */
    *odd = '?';
  if (range.digits > 0)
    ru_parse_count((ru_span){name + start, end - start}, &range.first);
  range.last = range.first;
  add_range(set, range);
}

void ru_host_set_add_all(ru_host_set *set, const ru_host_set *more) {
  for (int i = 0; i < more->range_count; i++)
    add_range(set, more->ranges[i]);
  set->is_cut = set->is_cut || more->is_cut;
}

int ru_host_set_count(const ru_host_set *set) {
  int count = 0;
  for (int i = 0; i < set->range_count; i++)
    count += set->ranges[i].last - set->ranges[i].first + 1;
  return count;
}

static bool share_brackets(const ru_host_range *a, const ru_host_range *b) {
  return a->digits > 0 && b->digits > 0 && compare_stems(a, b) == 0;
}

/* False if they do not fit with room for ",..." after them. */
static bool write_ranges(const ru_host_range *ranges, int count, ru_text *list) {
  list->text[0] = '\0';
  for (const ru_host_range *each = ranges; each < ranges + count; each++) {
    bool opens = each == ranges || !share_brackets(each - 1, each);
    bool closes = each == ranges + count - 1 || !share_brackets(each, each + 1);
    bool is_one_name = opens && closes && each->first == each->last;
    RU_APPEND(list->text, "%s", each == ranges ? "" : ",");
    if (opens)
      RU_APPEND(list->text, "%.*s%s", each->at, each->stem, is_one_name ? "" : "[");
    if (each->digits > 0)
      RU_APPEND(list->text, "%0*d", each->digits, each->first);
    if (each->last > each->first)
      RU_APPEND(list->text, "-%0*d", each->digits, each->last);
    if (closes)
      RU_APPEND(list->text, "%s%s", is_one_name ? "" : "]", each->stem + each->at);
  }
  return strlen(list->text) + sizeof ",..." < sizeof list->text;
}

bool ru_host_set_is_whole(const ru_host_set *set) {
  ru_text list;
  return !set->is_cut && write_ranges(set->ranges, set->range_count, &list);
}

ru_text ru_host_set_to_text(const ru_host_set *set) {
  ru_text list;
  int count = set->range_count;
  while (!write_ranges(set->ranges, count, &list))
    count--;
  if (set->is_cut || count < set->range_count)
    RU_APPEND(list.text, ",...");
  return list;
}
