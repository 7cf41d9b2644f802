#include "core/config.h"

#include <sys/stat.h>

#include <regex>

#include "core/file.h"
#include "tests/support/printers.h"
#include "tests/support/tree.h"

namespace cputally {
namespace {

using test::error_of;
using testing::HasSubstr;
using testing::StartsWith;

Config parsed(const std::string& text) { return parse_config(text, "c.yaml").value(); }
std::string refusal(const std::string& text) { return error_of(parse_config(text, "c.yaml")); }

auto members(const Config& c) {
  return std::tuple(c.hierarchy, c.interval.count(), c.correct_totals, c.hosts, c.cpu_factor,
                    c.journal, c.journal_path, c.log_level, c.slurm_unchecked_releases,
                    c.htcondor_overwrite_remote_cpu);
}

TEST(Config, ReadsEveryKey) {
  const Config config = parsed(
      "hierarchy: v1\ninterval: 30\ncorrect_totals: no\nhosts: [a, b]\ncpu_factor: 1.5\n"
      "journal: /j.jsonl\nlog_level: debug\nslurm_unchecked_releases: yes\n"
      "htcondor_overwrite_remote_cpu: true\n");
  EXPECT_EQ(members(config), members({HierarchyChoice::v1,
                                      std::chrono::seconds(30),
                                      false,
                                      {"a", "b"},
                                      1.5,
                                      JournalKind::file,
                                      "/j.jsonl",
                                      LogLevel::debug,
                                      true,
                                      true}));
  EXPECT_EQ(parsed("journal: syslog").journal, JournalKind::syslog);
  EXPECT_EQ(parsed("journal: off").journal, JournalKind::off);
}

TEST(Config, TheExampleShowsTheDefaults) {
  const std::string example = read_file(CPUTALLY_SOURCE_DIR "/core/cputally.yaml", 9999).value();
  const std::string uncommented = std::regex_replace(example, std::regex("\n#([a-z])"), "\n$1");
  EXPECT_EQ(example.size() - uncommented.size(), 9);
  EXPECT_EQ(members(parsed(example)), members({}));
  EXPECT_EQ(members(parsed(uncommented)), members({}));
}

TEST(Config, ReadsAFileAsPeopleSaveIt) {
  const auto clean = members(parsed("interval: 120\ncorrect_totals: no\n"));
  std::string utf16 = "\xff\xfe";
  for (const char c : std::string_view("correct_totals: no\r\n")) utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "\xef\xbb\xbfinterval: 120\r\n\r\ncorrect_totals: no\r\n",
           "---\nInterval: 2m   # why not\nCORRECT-TOTALS: \"No\"\n...\n",
           "  interval : 120 s\n  correct_totals: false", "{correct_totals: off}\n---\n",
           "interval: 120\rcorrect_totals:\u00a0no\r", utf16}) {
    EXPECT_EQ(members(parsed(text)), clean) << text;
  }
}

TEST(Config, NamesAnUnknownKeyWithFileLineAndTheLikelyOne) {
  EXPECT_EQ(refusal("# ours\n\nintervall: 5\n"),
            "c.yaml:3: unknown key \"intervall\" (did you mean \"interval\"?)");
  EXPECT_THAT(refusal("colour: red"), HasSubstr("the keys are hierarchy, interval"));
}

TEST(Config, NamesABadValueWithFileAndLine) {
  for (const char* line :
       {"hierarchy: v3", "interval: -1", "interval: 1.5", "interval: 99999999999", "interval: 25h",
        "correct_totals: maybe", "cpu_factor: 0", "cpu_factor: 1,5", "cpu_factor: nan",
        "journal: relative.log", "journal: /var/log/", "log_level: loud", "hosts: n[a-z]",
        "hosts: n[1", "hosts: n[4-1]"}) {
    EXPECT_THAT(refusal(concat("\n", line)), StartsWith("c.yaml:2: bad value")) << line;
  }
}

TEST(Config, RefusesWhatItCouldOnlyGuessAt) {
  EXPECT_THAT(refusal("interval: 1\ninterval: 2"),
              HasSubstr("2: \"interval\" is already set on line 1"));
  EXPECT_THAT(refusal("correct_totals:\n"), HasSubstr("needs one value"));
  EXPECT_THAT(refusal("interval: [1]\n"), HasSubstr("needs one value"));
  EXPECT_THAT(refusal("interval=5\n"), HasSubstr("1: expected \"key: value\""));
  EXPECT_THAT(refusal("interval:5\n"), HasSubstr("with a space after the colon"));
  EXPECT_THAT(refusal("Our settings\ninterval: 5\n"), HasSubstr("start a title with #"));
  EXPECT_THAT(refusal("```yaml\ninterval: 5\n```\n"), HasSubstr("Markdown fence"));
  EXPECT_THAT(refusal("pbs:\n  interval: 5\n"), HasSubstr("nothing can be nested under \"pbs\""));
}

TEST(Config, StopsAtAliasesNestingAndEndlessDocuments) {
  EXPECT_THAT(refusal("a: &a [x, x]\nb: [*a, *a]\n"), HasSubstr("2: YAML aliases are not allowed"));
  EXPECT_THAT(refusal("hosts: " + std::string(60000, '[')), StartsWith("c.yaml:1: "));
  EXPECT_THAT(refusal(","), StartsWith("c.yaml:1: "));
}

TEST(Config, RefusesAFileThatIsMissingEnormousOrNoFile) {
  const test::Tree tree{{"big.yaml", std::string(kConfigLimit + 1, '#')}};
  ASSERT_EQ(::mkfifo(tree.path("fifo.yaml").c_str(), 0600), 0);
  EXPECT_THAT(error_of(load_config(tree.path("big.yaml"))), HasSubstr("limit of 65536 bytes"));
  EXPECT_THAT(error_of(load_config(tree.path("none.yaml"))), HasSubstr("No such file"));
  EXPECT_THAT(error_of(load_config(tree.root())), HasSubstr("not a regular file"));
  EXPECT_THAT(error_of(load_config(tree.path("fifo.yaml"))), HasSubstr("not a regular file"));
}

TEST(Config, HostsTakeListsRangesAndWildcards) {
  const Config config =
      parsed("hosts:\n- node[01-16,20], GPU*\n- r[1-2]n[8-11]\n- big.example.org\n- '*.test'\n");
  for (const char* host : {"node01", "node16.example.org", "node20", "gpu", "Gpu7", "r2n10", "big",
                           "big.example.org", "x.test"}) {
    EXPECT_TRUE(config.acts_on(host)) << host;
  }
  for (const char* host : {"node1", "node17", "node011", "r3n8", "r1n08", "big.example.com", "x"}) {
    EXPECT_FALSE(config.acts_on(host)) << host;
  }
  EXPECT_TRUE(parsed("hosts: []").acts_on("any"));
  EXPECT_TRUE(parsed("hosts: node[1,3]").acts_on("node3"));
}

}  // namespace
}  // namespace cputally
