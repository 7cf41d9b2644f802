#include <gmock/gmock.h>

#include "plugin/pbs/admin/stock_hook.h"
#include "plugin/pbs/admin/wanted.h"
#include "tests/support/tree.h"

namespace cputally::pbs {
namespace {

using testing::HasSubstr;

TEST(Qmgr, AListingsLongValuesContinueAfterATab) {
  const Listing hooks = parse_listing(
      "#\n# title\nHook a\n    event = execjob_begin,\n\texecjob_end\n    alarm = 9\n\nHook b\n");
  EXPECT_EQ(hooks,
            (Listing{{"a", {{"event", "execjob_begin,execjob_end"}, {"alarm", "9"}}}, {"b", {}}}));
}

TEST(Qmgr, ImportsAreInTheBase64OfRfc4648) {
  for (const auto& [text, code] : {std::pair{"foob", "Zm9vYg=="},
                                   {"fooba", "Zm9vYmE="},
                                   {"foobar", "Zm9vYmFy"},
                                   {"\xFB\xFF\xFE", "+//+"}}) {
    EXPECT_EQ(import_directive("h", Content::config, text),
              concat("import hook h application/x-config base64 -\n", code, "\n\n"));
  }
}

bool stock_covers(std::string_view top, std::string_view cpuacct, const std::string& vntype = "") {
  return covers_every_host(
      {{"enabled", "true"}, {"event", "execjob_begin,execjob_launch,execjob_attach"}},
      concat('{', top, R"("cgroup": {"cpuacct": {)", cpuacct, "}}}"),
      {{"n1", {}}, {"n2", {{"resources_available.vntype", vntype}}}});
}

TEST(StockHook, CoversEveryHostOnlyIfNothingCanLeaveOneOut) {
  constexpr std::string_view kOn = R"("enabled": true)";
  EXPECT_TRUE(stock_covers(R"("exclude_hosts": [], "exclude_vntypes": ["no_*"],)", kOn, "gpu"));
  EXPECT_FALSE(stock_covers(R"("exclude_vntypes": ["no_*"],)", kOn, "gpu,no_cgroups"));
  EXPECT_FALSE(stock_covers(R"("exclude_hosts": ["n9"],)", kOn));
  EXPECT_FALSE(stock_covers(R"("run_only_on_hosts": ["n1"],)", kOn));
  EXPECT_FALSE(stock_covers(R"("enabled": "host in: n1",)", kOn));
  EXPECT_FALSE(stock_covers("", R"("enabled": true, "exclude_hosts": ["n1"])"));
  EXPECT_FALSE(stock_covers("", R"("enabled": false)"));
  EXPECT_FALSE(stock_covers("", ""));
  EXPECT_FALSE(stock_covers("not JSON", kOn));
}

struct PbsSetup : testing::Test {
  Result<Wanted> wanted(const std::string& config) const {
    tree.write("site.yaml", config);
    return wanted_for(
        {admin::installation_around(tree.path("bin/cputally")), tree.path("site.yaml")});
  }
  std::string directives(const Present& present, const Wanted& goal) const {
    const auto steps = steps_between(present, goal);
    std::string all;
    for (const Step& step : *steps) all += step.directives;
    return all;
  }
  test::Tree tree{{"share/cputally/pbs/hook.py", "\nMETER = \"@METER@\"\n"}};
};

TEST_F(PbsSetup, TheScriptNamesTheInstalledMeter) {
  EXPECT_EQ(meter_of(wanted("")->script), tree.path("libexec/cputally/pbs-meter"));
}

TEST_F(PbsSetup, TheIntervalIsTheHooksFrequencyAndZeroIsNoPeriodicEvent) {
  EXPECT_THAT(directives({}, *wanted("interval: 2m")), HasSubstr("cputally freq=\"120\""));
  EXPECT_THAT(directives({}, *wanted("interval: 0")), testing::Not(HasSubstr("periodic")));
}

TEST_F(PbsSetup, ResourcesComeFirstAndAHookIsEnabledLast) {
  Wanted goal = *wanted("");
  goal.launch_hook = false;
  const std::string all = directives({}, goal);
  EXPECT_TRUE(all.starts_with("create resource cput_user type=float,flag=r\n"));
  EXPECT_THAT(all, HasSubstr("create hook cputally enabled=false\n"));
  EXPECT_TRUE(all.ends_with("set hook cputally enabled=true\n"));
}

TEST_F(PbsSetup, AResourceThatUsersCouldSetIsMadeReadOnly) {
  EXPECT_THAT(directives({.resources = {{"cput_sys", {{"type", "float"}}}}}, *wanted("")),
              HasSubstr("set resource cput_sys flag=r\n"));
}

}  // namespace
}  // namespace cputally::pbs
