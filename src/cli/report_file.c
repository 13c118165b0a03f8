#include "cli/report_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A report has under 1 KiB for each rank. */
enum { MOST_MIB = 256 };

/* Leaving out NUL bytes also makes ASCII of the UTF-16 that PowerShell writes. */
char *read_whole(FILE *stream, ru_text *why) {
  char *text = NULL;
  size_t length = 0;
  FILE *copy = open_memstream(&text, &length);
  size_t bytes = 0;
  for (int byte; copy && bytes <= (size_t)MOST_MIB << 20 && (byte = getc_unlocked(stream)) != EOF;
       bytes++)
    if (byte != '\0')
      (void)putc_unlocked(byte, copy);
  int error = errno;
  bool has_failed = !copy || ferror(stream) || ferror(copy);
  has_failed = (copy && fclose(copy) != 0) || has_failed;
  if (has_failed)
    RU_FORMAT(why->text, "%s", strerror(error));
  else if (bytes > (size_t)MOST_MIB << 20)
    RU_FORMAT(why->text, "it has more than %d MiB", MOST_MIB);
  else
    return text;
  free(text);
  return NULL;
}

const char *text_at(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

/* The lines that start with the label, without it. */
static char *unlabel(const char *line, size_t label_length) {
  const char *label = line;
  char *text = calloc(strlen(line) + 1, 1);
  for (char *end = text; text && *line;) {
    size_t length = strcspn(line, "\n");
    length += line[length] == '\n';
    if (strncmp(line, label, label_length) == 0)
      end = mempcpy(end, line + label_length, length - label_length);
    line += length;
  }
  return text;
}

/* What comes before the brace in its line is a label, or else something like a byte order mark. */
static json_t *parse_at(const char *text, const char *brace, json_error_t *error) {
  json_t *value = json_loads(brace, JSON_DISABLE_EOF_CHECK, error);
  const char *line = brace;
  while (line > text && line[-1] != '\n')
    line--;
  char *bare = value || line == brace ? NULL : unlabel(line, (size_t)(brace - line));
  if (bare)
    value = json_loads(bare, JSON_DISABLE_EOF_CHECK, NULL);
  free(bare);
  return value;
}

static bool is_report(const json_t *value, ru_text *why) {
  json_int_t schema = json_integer_value(json_object_get(value, "schema"));
  if (schema > 1)
    RU_FORMAT(why->text, "it has schema %lld, from a later runup", (long long)schema);
  else if (schema == 1 && !json_object_get(value, "device_mpi"))
    RU_FORMAT(why->text, "it is from `runup plan`, or lacks device_mpi");
  else if (schema != 1)
    RU_FORMAT(why->text, "it is JSON, but not a report of runup");
  else
    return true;
  return false;
}

json_t *find_report(const char *text, ru_text *why) {
  enum { MOST_BRACES = 64 }; /* each try may read all the rest */
  RU_FORMAT(why->text, "%s",
            ru_trim(text).length ? "it has no JSON; `runup doctor --json` writes a report"
                                 : "it is empty");
  const char *brace = strchr(text, '{');
  for (int tries = 0; brace && tries < MOST_BRACES; tries++, brace = strchr(brace + 1, '{')) {
    json_error_t error;
    json_t *value = parse_at(text, brace, &error);
    ru_text cause;
    if (value && is_report(value, &cause))
      return value;
    if (!value)
      RU_FORMAT_PRINTABLE(cause.text, "its JSON is cut short or damaged (%s)", error.text);
    if (tries == 0) /* later braces are most likely inside the first */
      *why = cause;
    json_decref(value);
  }
  return NULL;
}

json_t *read_report_file(const char *path, ru_text *why) {
  FILE *file = fopen(path, "re");
  if (!file) {
    RU_FORMAT(why->text, "%s", strerror(errno));
    return NULL;
  }
  char *text = read_whole(file, why);
  (void)fclose(file);
  json_t *report = text ? find_report(text, why) : NULL;
  free(text);
  return report;
}
