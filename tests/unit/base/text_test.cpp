#include "support.hpp"

extern "C" {
#include "base/text.h"
}

namespace text_test {

std::string printable(std::string text) {
  ru_make_printable(text.data());
  return text;
}

TEST(Text, KeepsUtf8AndMasksTheRest) {
  EXPECT_EQ(printable("näme 名 🙂"), "näme 名 🙂");
  EXPECT_EQ(printable("a\x1b[2J\r\n\x7f"), "a?[2J???");
  EXPECT_EQ(printable("\xc2\x9b"), "??");         // a terminal's escape, in UTF-8
  EXPECT_EQ(printable("\xc0\xaf"), "??");         // too long a form
  EXPECT_EQ(printable("\xed\xa0\x80"), "???");    // a surrogate
  EXPECT_EQ(printable("cut \xe5\x90"), "cut ??"); // as a full buffer leaves it
}

TEST(Text, CutsWhatDoesNotFit) {
  char text[6];
  RU_FORMAT(text, "%s", "abc");
  RU_APPEND(text, "%d", 12345);
  RU_APPEND(text, "more");
  EXPECT_STREQ(text, "abc12");
}

TEST(Text, CountsUpToIntMax) {
  int count = -1;
  EXPECT_TRUE(ru_parse_count(ru_trim(" 2147483647\r"), &count));
  EXPECT_EQ(count, 2147483647);
  for (const char *text : {"2147483648", "", "+1", "1e3"})
    EXPECT_FALSE(ru_parse_count(ru_trim(text), &count)) << text;
}

TEST(Text, SizesAreExact) {
  EXPECT_STREQ(ru_size_to_text(0).text, "0 B");
  EXPECT_STREQ(ru_size_to_text(25800).text, "25800 B");
  EXPECT_STREQ(ru_size_to_text(1536 << 10).text, "1536 KiB");
  EXPECT_STREQ(ru_size_to_text(2 << 20).text, "2 MiB");
}

} // namespace text_test
