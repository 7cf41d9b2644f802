#include "core/text.h"

#include <gtest/gtest.h>

namespace cputally {
namespace {

TEST(Printable, KeepsLettersOfAnyScript) {
  EXPECT_EQ(printable("bjørn 計算 🙂"), "bjørn 計算 🙂");
}

TEST(Printable, SpellsOutWhatCouldDriveATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\n\x7f"), "a\\x1b[2J\\x0a\\x7f");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\xe2\\x80\\xae");
}

TEST(Printable, SpellsOutBytesThatAreNotUtf8) {
  EXPECT_EQ(printable("\xff\xc0\x80\xe8\xa8"), "\\xff\\xc0\\x80\\xe8\\xa8");
}

}  // namespace
}  // namespace cputally
