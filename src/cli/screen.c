#include "cli/screen.h"

#include "base/env.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

/* A word that is too long for a line, such as a path, stays whole. */
static size_t length_that_fits(const char *line, size_t columns) {
  if (strlen(line) <= columns)
    return strlen(line);
  size_t first_word_end = strspn(line, " ");
  first_word_end += strcspn(line + first_word_end, " ");
  size_t length = columns;
  while (length > first_word_end && line[length] != ' ')
    length--;
  return length > first_word_end ? length : first_word_end;
}

void print_hanging(FILE *stream, int indent, int hanging, const char *text) {
  while (*text) {
    size_t length = strcspn(text, "\n");
    ru_long_text line;
    RU_FORMAT_PRINTABLE(line.text, "%.*s", (int)(length - (length > 0 && text[length - 1] == '\r')),
                        text);
    text += length + (text[length] == '\n');
    const char *rest = line.text;
    int later = hanging ? hanging : indent + 2 + (int)(strspn(rest, " ") ? 2 : 0);
    for (int start = indent; *rest; start = later) {
      size_t fits = length_that_fits(rest, (size_t)(SCREEN_COLUMNS - start));
      (void)fprintf(stream, "%*s%.*s\n", start, "", (int)fits, rest);
      rest += fits + strspn(rest + fits, " ");
    }
  }
  (void)fflush(stream);
}

bool is_watched_by_a_person(void) {
  return isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
}

bool wants_colour(void) {
  const char *refusal = ru_env_get(ru_environ(), "NO_COLOR");
  return is_watched_by_a_person() && !(refusal && refusal[0]) &&
         !ru_span_is(ru_trim(ru_env_get(ru_environ(), "TERM")), "dumb");
}
