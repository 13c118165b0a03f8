#include "cli/doctor/report_file.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A report has about 1 KiB for each rank. */
enum { MOST_MIB = 256 };

/* A value takes some 50 bytes of memory, and an object four times that. A report's values are long
 * enough that it needs less than 8 times the size of its text. */
static bool has_too_many_values(const char *text, size_t size) {
  size_t values = 0;
  for (; *text; text++)
    values += *text == '{' ? 4 : *text == '[' ? 2 : *text == ',';
  return values > 50000 + (size / 8);
}

static const char *start_of_line(const char *text, const char *at) {
  while (at > text && at[-1] != '\n')
    at--;
  return at;
}

/* A launcher's label is what stands before this line's key. Its start may be a time, which changes,
 * so labels are known by their length and their end. */
static const char schema_key[] = "  \"schema\": ";
enum { LABEL_END = 12 };

/* Keeps, in place, only the lines with the report's label, and without it. Open MPI also puts its
 * label inside a line that it has read in two pieces. */
static void remove_labels(char *text) {
  const char *key = strstr(text, schema_key);
  size_t length = key ? (size_t)(key - start_of_line(text, key)) : 0;
  if (length == 0 || strspn(key - length, " ") > length)
    return;
  char ending[LABEL_END + 1] = "";
  size_t varying = length - MIN(length, LABEL_END);
  memcpy(ending, key - length + varying, length - varying);
  char *kept = text;
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
    if (strlen(line) < length || !ru_starts_with(line + varying, ending))
      continue;
    for (line += length; *line;) {
      const char *inner = strstr(ending, "<stdout>") ? strstr(line, ending) : NULL;
      bool is_split = inner && inner >= line + varying;
      size_t bytes = is_split ? (size_t)(inner - line) - varying : strlen(line);
      kept = (char *)memmove(kept, line, bytes) + bytes;
      line += bytes + (is_split ? length : 0);
    }
    *kept++ = '\n';
  }
  *kept = '\0';
}

/* In a job's output, the report starts with the last brace that ends a line before its schema. */
static const char *start_of_report(const char *text) {
  const char *key = strstr(text, schema_key);
  const char *start = text;
  for (const char *at = text; key && at < key; at++)
    if (at[0] == '{' && (at == text || at[-1] == '\n') && (at[1] == '\n' || at[1] == '\r'))
      start = at;
  return start;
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

static json_t *parse_report(char *text, size_t size, ru_text *why) {
  if (strlen(text) < size) {
    RU_FORMAT(why->text, "it is not UTF-8 text");
    return NULL;
  }
  text += ru_starts_with(text, "\xef\xbb\xbf") ? 3 : 0; /* a byte order mark */
  remove_labels(text);
  const char *start = ru_trim(start_of_report(text)).start;
  json_error_t error;
  json_t *value = NULL;
  if (*start != '{')
    RU_FORMAT(why->text, "%s",
              *start ? "it has no JSON report; `runup doctor --output FILE` writes one"
                     : "it is empty");
  else if (has_too_many_values(start, strlen(start)))
    RU_FORMAT(why->text, "it has far more JSON values than a report of its size");
  else if (!(value = json_loads(start, JSON_DISABLE_EOF_CHECK, &error)))
    RU_FORMAT_PRINTABLE(why->text,
                        "its JSON is cut short or damaged (%s). A launcher can drop lines, which "
                        "`runup doctor --output FILE` avoids",
                        error.text);
  else if (is_report(value, why))
    return value;
  json_decref(value);
  return NULL;
}

json_t *read_report_file(const char *path, ru_text *why) {
  size_t size = 0;
  char *text = ru_read_file(path, false, (size_t)MOST_MIB << 20, &size);
  if (!text && errno == EFBIG)
    RU_FORMAT(why->text, "it has more than %d MiB", MOST_MIB);
  else if (!text)
    RU_FORMAT(why->text, "%s", strerror(errno));
  json_t *report = text ? parse_report(text, size, why) : NULL;
  free(text);
  return report;
}
