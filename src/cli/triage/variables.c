#include "cli/triage/variables.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* An item such as "ib" stands for all whose names start with it. */
static bool covers(ru_span item, ru_span wanted) {
  return item.length > 0 && item.length <= wanted.length &&
         ru_spans_match(item, (ru_span){wanted.start, item.length});
}

static bool covers_any(ru_span item, const char *list) {
  for (ru_span wanted; ru_next_item(&list, &wanted);)
    if (covers(item, wanted))
      return true;
  return false;
}

static json_t *with_items(const char *name, const char *list, const char *wanted) {
  if (!list) /* then the list comes from a file, which only UCX can be told to overlook */
    return ru_starts_with(name, "UCX_") ? json_string("all") : json_null();
  const char *rest = ru_trim(list).start;
  bool excludes = *rest == '^';
  rest += excludes;
  ru_long_text kept = {""};
  for (ru_span item; ru_next_item(&rest, &item);)
    if (item.length > 0 && !(excludes ? covers_any(item, wanted) : ru_span_is_one_of(item, wanted)))
      RU_APPEND(kept.text, "%s%.*s", kept.text[0] ? "," : "", (int)item.length, item.start);
  if (excludes)
    return kept.text[0] ? json_sprintf("^%s", kept.text) : json_null();
  return json_sprintf("%s%s%s", kept.text, kept.text[0] ? "," : "", wanted);
}

void add_variables(json_t *changes, const char *words) {
  ru_text copy;
  RU_FORMAT(copy.text, "%s", words);
  char *rest = copy.text;
  for (char *word; (word = strsep(&rest, " "));) {
    char *name = strsep(&word, "=");
    char *plus = strchr(name, '+');
    if (plus)
      *plus = '\0';
    const char *old = getenv(name);
    json_t *value = word ? json_string(word) : json_null();
    if (plus) {
      json_decref(value);
      value = with_items(name, old, word);
    }
    const char *text = json_string_value(value);
    if (value && (text && old ? strcmp(text, old) != 0 : text != old))
      json_object_set(changes, name, value);
    json_decref(value);
  }
}

void apply_variables(json_t *changes) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(changes, name, value) {
    if (json_is_string(value))
      setenv(name, json_string_value(value), 1);
    else
      unsetenv(name);
  }
}

void print_variables(FILE *stream, const char *indent, json_t *changes) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(changes, name, value) {
    const char *text = json_string_value(value);
    (void)fprintf(stream, text ? "%sexport %s='" : "%sunset %s", indent, name);
    for (; text && *text; text++)
      (void)(*text == '\'' ? fputs("'\\''", stream) : fputc(*text, stream));
    (void)fputs(text ? "'\n" : "\n", stream);
  }
}
