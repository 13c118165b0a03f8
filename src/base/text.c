#include "base/text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void ru_format(char *text, size_t capacity, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, capacity, format, arguments);
  va_end(arguments);
}

void ru_append(char *text, size_t capacity, const char *format, ...) {
  size_t used = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text + used, capacity - used, format, arguments);
  va_end(arguments);
}

/* The length of the printable UTF-8 character at text, or 0. */
static int printable_length(const unsigned char *text) {
  if (text[0] < 0x80)
    return text[0] >= 0x20 && text[0] != 0x7f;
  if (text[0] < 0xc2 || text[0] > 0xf4)
    return 0;
  int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
  unsigned code = text[0] & (0x7fU >> length);
  for (int i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (text[i] & 0x3fU);
  }
  static const unsigned lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
  bool reserved = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
  /* Unicode's line breaks, and the controls that reverse the text after them. */
  bool steers = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code >= lowest[length] && code <= 0x10ffff && !reserved && !steers ? length : 0;
}

void ru_make_printable(char *text) {
  while (*text) {
    int length = printable_length((const unsigned char *)text);
    if (length == 0)
      *text = '?';
    text += length ? length : 1;
  }
}

ru_text ru_printable(const char *text) {
  ru_text copy;
  RU_FORMAT_PRINTABLE(copy.text, "%s", text);
  return copy;
}

ru_text ru_size_to_text(size_t bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
  int unit = 0;
  for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < RU_COUNT(units); unit++)
    bytes /= 1024;
  ru_text size;
  RU_FORMAT(size.text, "%zu %s", bytes, units[unit]);
  return size;
}

static bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static ru_span trim_span(const char *start, size_t length) {
  for (; length > 0 && is_blank(*start); length--)
    start++;
  while (length > 0 && is_blank(start[length - 1]))
    length--;
  return (ru_span){start, length};
}

ru_text ru_uuid_to_text(const unsigned char *bytes) {
  ru_text uuid = {""};
  for (int i = 0; i < 16; i++)
    RU_APPEND(uuid.text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
  return uuid;
}

ru_span ru_trim(const char *text) {
  return text ? trim_span(text, strlen(text)) : (ru_span){"", 0};
}

bool ru_next_item(const char **rest, ru_span *item) {
  if (!*rest)
    return false;
  size_t length = strcspn(*rest, ",");
  *item = trim_span(*rest, length);
  *rest = (*rest)[length] ? *rest + length + 1 : NULL;
  return true;
}

int ru_count_items(const char *list) {
  int count = 0;
  for (ru_span item; ru_next_item(&list, &item);)
    count++;
  return count;
}

bool ru_starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

bool ru_spans_match(ru_span first, ru_span second) {
  bool match = first.length == second.length;
  for (size_t i = 0; match && i < first.length; i++)
    match = ru_upper(first.start[i]) == ru_upper(second.start[i]);
  return match;
}

bool ru_span_is(ru_span span, const char *word) {
  return ru_spans_match(span, (ru_span){word, strlen(word)});
}

bool ru_span_is_one_of(ru_span span, const char *words) {
  for (ru_span word; ru_next_item(&words, &word);)
    if (ru_spans_match(span, word))
      return true;
  return false;
}

bool ru_parse_count(ru_span span, int *count) {
  int value = 0;
  for (size_t i = 0; i < span.length; i++) {
    int digit = span.start[i] - '0';
    if (digit < 0 || digit > 9 || value > (INT_MAX - digit) / 10)
      return false;
    value = value * 10 + digit;
  }
  if (span.length > 0)
    *count = value;
  return span.length > 0;
}
