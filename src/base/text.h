/* Bounded text: building it, cutting it up, and reading numbers from it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define RU_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define RU_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Room for a few sentences, and for a whole message to the user. */
enum { RU_SENTENCES_SIZE = 768, RU_MESSAGE_SIZE = 2048 };

/* Both cut what does not fit, and always end the string. */
void ru_format(char *text, size_t capacity, const char *format, ...) RU_PRINTF(3, 4);
void ru_append(char *text, size_t capacity, const char *format, ...) RU_PRINTF(3, 4);
#define RU_FORMAT(array, ...) ru_format(array, sizeof(array), __VA_ARGS__)
#define RU_APPEND(array, ...) ru_append(array, sizeof(array), __VA_ARGS__)

/* Turns control characters and bytes that are not UTF-8 into '?', so that text from outside is
 * safe in a terminal, JSON and XML. */
void ru_make_printable(char *text);
#define RU_FORMAT_PRINTABLE(array, ...) (RU_FORMAT(array, __VA_ARGS__), ru_make_printable(array))

/* Text that a function returns by value. It lasts to the end of the statement, which is enough for
 * an argument: printf("%s", ru_size_to_text(8).text). */
typedef struct ru_text {
  char text[256];
} ru_text;
typedef struct ru_long_text {
  char text[RU_MESSAGE_SIZE];
} ru_long_text;

/* A copy that has been through ru_make_printable, cut to fit. */
ru_text ru_printable(const char *text);

/* "8 B", "25800 B", "2 MiB": the largest unit that is exact. */
ru_text ru_size_to_text(size_t bytes);

/* 16 bytes, in the usual five groups of digits. */
ru_text ru_uuid_to_text(const unsigned char *bytes);

typedef struct ru_span {
  const char *start;
  size_t length;
} ru_span;

/* For "%.*s": enough of a span to recognise it in a message. */
#define RU_QUOTE(span) (int)((span).length < 60 ? (span).length : 60), (span).start

/* The text without its surrounding white space; empty for NULL. */
ru_span ru_trim(const char *text);

/* Takes the next trimmed item of a comma list. *rest becomes NULL after the last. */
bool ru_next_item(const char **rest, ru_span *item);

int ru_count_items(const char *list);

/* For ASCII alone. The C library's functions follow the program's locale, and in a Turkish one the
 * capital of i is not I. */
static inline int ru_upper(char letter) {
  return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

/* All three ignore letter case. The last takes a comma list. */
bool ru_spans_match(ru_span first, ru_span second);
bool ru_span_is(ru_span span, const char *word);
bool ru_span_is_one_of(ru_span span, const char *words);

bool ru_starts_with(const char *text, const char *start);

/* Decimal digits and nothing else, up to INT_MAX. */
bool ru_parse_count(ru_span span, int *count);
