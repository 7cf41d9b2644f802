#include "plugin/gridengine/admin/host_settings.h"

#include <gtest/gtest.h>

namespace cputally::gridengine {
namespace {

HostSettings set_up(const HostSettings& host) {
  return {host.folder, host.global, host.with_us(), host.to_remember()};
}

TEST(HostSettings, QconfsHeadingsAndPaddingAreNoSettings) {
  EXPECT_EQ(parse_settings("#node1:\nmailer   /bin/mail\r\n\nexecd_params\tA=1 B=2\n"),
            (Settings{{"mailer", "/bin/mail"}, {"execd_params", "A=1 B=2"}}));
}

TEST(HostSettings, SettingUpTwiceChangesNothingAndRemovalRestoresEveryCombination) {
  const std::vector<Settings> choices{{},
                                      {{"shepherd_cmd", "none"}, {"load_sensor", "none"}},
                                      {{"shepherd_cmd", "/a"}, {"mailer", "/m"}},
                                      {{"shepherd_cmd", "/b"}, {"load_sensor", "/s,/t"}}};
  for (const Settings& global : choices) {
    for (const Settings& local : choices) {
      const HostSettings before{"/ours", global, local};
      const HostSettings after = set_up(before);
      EXPECT_EQ(set_up(after).local, after.local);
      EXPECT_EQ(set_up(after).memory, after.memory);
      EXPECT_EQ(after.site_shepherd(), before.site_shepherd());
      EXPECT_EQ(after.without_us(), local);
    }
  }
}

TEST(HostSettings, TheGlobalSensorsAndShepherdAreKeptAndFollowed) {
  HostSettings host = set_up({"/ours", {{"load_sensor", "/s"}, {"shepherd_cmd", "/a"}}});
  EXPECT_EQ(host.local.at("load_sensor"), "/s,/ours/sensor");
  EXPECT_EQ(host.site_shepherd(), "/a");
  host.global = {{"load_sensor", "/t"}, {"shepherd_cmd", "NONE"}};
  EXPECT_EQ(host.with_us().at("load_sensor"), "/t,/ours/sensor");
  EXPECT_EQ(host.site_shepherd(), std::nullopt);
}

TEST(HostSettings, WhatTheSiteChangedSinceSurvivesRemoval) {
  HostSettings host = set_up({"/ours"});
  host.local = {{"load_sensor", "/ours/sensor,/new"}, {"shepherd_cmd", "/new"}};
  EXPECT_EQ(host.without_us(), (Settings{{"load_sensor", "/new"}, {"shepherd_cmd", "/new"}}));
}

TEST(HostSettings, TheStubNeverCallsItself) {
  EXPECT_EQ(set_up({"/ours", {{"shepherd_cmd", "/ours/shepherd"}}}).site_shepherd(), std::nullopt);
}

}  // namespace
}  // namespace cputally::gridengine
