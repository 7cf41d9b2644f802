#include "admin/site_file.h"

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/tree.h"

namespace cputally::admin {
namespace {

using test::Tree;
using testing::ElementsAre;
using testing::HasSubstr;

struct stat status_of(const std::string& path) {
  struct stat status {};
  EXPECT_EQ(::stat(path.c_str(), &status), 0) << path;
  return status;
}

Status append_line(const std::string& path, const std::string& line) {
  auto file = SiteFile::load(path);
  if (!file) return pass(file);
  file->append(line);
  return file->save();
}

TEST(SiteFile, AddingALineAndRemovingItRestoresEveryByte) {
  for (const char* original : {"", "\n", "a\n", "a", "a\r\nb\r\n", "a\r\nb", "a\nb\r\n\n",
                               "\xEF\xBB\xBF", "\xEF\xBB\xBFx=1\r\n", "\xE9\t \n"}) {
    const Tree tree{{"conf", original}};
    ASSERT_TRUE(append_line(tree.path("conf"), "ours"));
    auto file = SiteFile::load(tree.path("conf"));
    EXPECT_EQ(file->erase_if([](std::string_view line) { return line == "ours"; }), 1U);
    ASSERT_TRUE(file->save());
    EXPECT_EQ(tree.read("conf"), original);
  }
}

TEST(SiteFile, HidesEndingsAndTheMarkAndEndsNewLinesLikeTheFirst) {
  const Tree tree{{"conf", "\xEF\xBB\xBFx=1\r\ny=2\r\n"}};
  auto file = SiteFile::load(tree.path("conf"));
  EXPECT_THAT(file->lines(), ElementsAre("x=1", "y=2"));
  EXPECT_FALSE(file->edited());
  file->insert(0, "w=0");
  file->replace(2, "y=3");
  EXPECT_EQ(file->text(), "\xEF\xBB\xBFw=0\r\nx=1\r\ny=3\r\n");
}

TEST(SiteFile, KeepsTheModeTheOwnerAndTheLink) {
  const Tree tree{{"shared/conf", "a\n"}};
  const std::string real = tree.path("shared/conf");
  const uid_t owner = ::geteuid() == 0 ? 12345 : ::geteuid();
  ASSERT_EQ(::chown(real.c_str(), owner, -1), 0);
  ASSERT_EQ(::chmod(real.c_str(), 0640), 0);
  std::filesystem::create_symlink("shared/conf", tree.path("conf"));

  ASSERT_TRUE(append_line(tree.path("conf"), "b"));
  EXPECT_TRUE(std::filesystem::is_symlink(tree.path("conf")));
  EXPECT_EQ(tree.read("shared/conf"), "a\nb\n");
  EXPECT_EQ(status_of(real).st_mode & ALLPERMS, 0640U);
  EXPECT_EQ(status_of(real).st_uid, owner);
}

TEST(SiteFile, CreatesAMissingFileReadableByAll) {
  const Tree tree;
  ASSERT_TRUE(append_line(tree.path("etc/conf"), "a"));
  EXPECT_EQ(tree.read("etc/conf"), "a\n");
  EXPECT_EQ(status_of(tree.path("etc/conf")).st_mode & ALLPERMS, 0644U);
}

TEST(SiteFile, NeverOverwritesSomeoneElsesEdit) {
  const Tree tree{{"conf", "a\n"}};
  auto file = SiteFile::load(tree.path("conf"));
  file->append("ours");
  tree.write("conf", "theirs\n");
  EXPECT_THAT(file->save().error().message, HasSubstr("changed meanwhile"));
  EXPECT_EQ(tree.read("conf"), "theirs\n");
}

TEST(SiteFile, PlansOnlyWhatIsStillNeeded) {
  const Tree tree{{"old", "x"}};
  const auto planned = [&] {
    Plan plan;
    EXPECT_TRUE(plan_content(plan, tree.path("new"), "text", 0755));
    plan_delete(plan, tree.path("old"));
    plan_save(plan, *SiteFile::load(tree.path("untouched")), "edit nothing");
    return plan;
  };
  const Plan first = planned();
  ASSERT_EQ(first.changes.size(), 2U);
  for (const Change& change : first.changes) EXPECT_TRUE(change.apply());
  EXPECT_EQ(tree.read("new"), "text");
  EXPECT_TRUE(planned().changes.empty());
  ::chmod(tree.path("new").c_str(), 0644);
  EXPECT_EQ(planned().changes.size(), 1U);
}

}  // namespace
}  // namespace cputally::admin
