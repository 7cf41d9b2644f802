#include "plugin/torque/admin/setup.h"

#include <gmock/gmock.h>

#include "admin/program.h"
#include "core/file.h"
#include "plugin/torque/admin/scripts.h"
#include "plugin/torque/common/protocol.h"
#include "plugin/torque/common/settings.h"
#include "tests/support/tree.h"

namespace cputally::torque {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class TorqueSetup : public testing::Test {
 protected:
  TorqueSetup() {
    put_program("libexec/cputally/cputally-join", "");
    tree_.write("libexec/cputally/cputally-torque-starter", "starter");
    tree_.write("lib/torque/libresource_plugin.so", concat("ours ", kRunDirectory));
    tree_.write("home/mom_priv/config", "$pbsserver head\r\n");
  }

  void put_program(const std::string& name, const std::string& text) {
    tree_.write(name, text);
    fs::permissions(tree_.path(name), fs::perms::owner_all);
  }

  static Status apply(const Result<admin::Plan>& plan) {
    if (!plan) return pass(plan);
    return carry_out(*plan, admin::Mode::apply, [](const std::string&) {});
  }
  Status set_up() { return apply(plan_setup(installed_, mom_)); }
  Status remove() { return apply(plan_removal(mom_)); }

  std::string output_of_script(const std::string& name) {
    return admin::output_of({.arguments = {mom_.home + "/mom_priv/" + name, "1.head"}})
        .value_or("failed");
  }

  test::Tree tree_;
  admin::Installation installed_{.module_dir = tree_.path("lib"),
                                 .libexec_dir = tree_.path("libexec/cputally")};
  Mom mom_{.program = tree_.path("sbin/pbs_mom"), .home = tree_.path("home")};
};

TEST_F(TorqueSetup, ASecondRunChangesNothingAndRemovalLeavesWhatWasThere) {
  ASSERT_TRUE(set_up());
  EXPECT_EQ(tree_.read("home/mom_priv/config"),
            concat("$pbsserver head\r\n$job_starter ", starter_path(mom_.home), "\r\n"));
  EXPECT_TRUE(plan_setup(installed_, mom_)->changes.empty());
  ASSERT_TRUE(remove());
  EXPECT_EQ(tree_.read("home/mom_priv/config"), "$pbsserver head\r\n");
  EXPECT_THAT(*list_directory(mom_.home + "/mom_priv", EntryKind::file),
              testing::ElementsAre("config"));
  EXPECT_FALSE(fs::exists(our_folder(mom_.home)));
}

TEST_F(TorqueSetup, OneShellScriptUnderTwoNamesIsEditedOnceAndKeepsItsNames) {
  const std::string script = "#!/usr/bin/env bash\nset -eu\necho \"${0##*/} $1\"";
  put_program("home/mom_priv/prologue", script);
  fs::create_symlink("prologue", tree_.path("home/mom_priv/prologue.parallel"));
  ASSERT_TRUE(set_up());
  EXPECT_EQ(tree_.read("home/mom_priv/prologue").size(),
            script.size() + hook_line(mom_.home).size() + 1);
  EXPECT_EQ(output_of_script("prologue.parallel"), "prologue.parallel 1.head\n");
  ASSERT_TRUE(remove());
  EXPECT_EQ(tree_.read("home/mom_priv/prologue"), script);
}

TEST_F(TorqueSetup, AProgramThatIsNoShellScriptIsCalledAndLaterPutBack) {
  const std::string script = "#!/usr/bin/awk -f\nBEGIN { print \"site\", ARGV[1] }\n";
  put_program("home/mom_priv/epilogue", script);
  ASSERT_TRUE(set_up());
  EXPECT_EQ(output_of_script("epilogue"), "site 1.head\n");
  ASSERT_TRUE(remove());
  EXPECT_EQ(tree_.read("home/mom_priv/epilogue"), script);
}

TEST_F(TorqueSetup, SuchAProgramUnderTwoNamesIsRefusedBeforeAnyChange) {
  put_program("home/mom_priv/epilogue", "#!/usr/bin/perl\n");
  fs::create_symlink("epilogue", tree_.path("home/mom_priv/epilogue.user"));
  EXPECT_THAT(set_up().error().message, HasSubstr("is no shell script"));
  EXPECT_FALSE(fs::exists(our_folder(mom_.home)));
}

TEST_F(TorqueSetup, WhatASiteAddsToOurScriptSurvivesRemoval) {
  ASSERT_TRUE(set_up());
  const std::string ours = tree_.read("home/mom_priv/prologue");
  fs::remove(tree_.path("home/mom_priv/prologue"));
  put_program("home/mom_priv/prologue", ours + "echo added\n");
  ASSERT_TRUE(remove());
  EXPECT_EQ(tree_.read("home/mom_priv/prologue"), "#!/bin/sh\necho added\n");
}

TEST_F(TorqueSetup, AStarterThatTheSiteNamesLaterIsChained) {
  ASSERT_TRUE(set_up());
  put_program("site-starter", "");
  tree_.write("home/mom_priv/config", concat(tree_.read("home/mom_priv/config"), "$job_starter ",
                                             tree_.path("site-starter"), "\n$job_starter /gone\n"));
  ASSERT_TRUE(set_up());
  EXPECT_EQ(Settings::of(mom_.home).site_starter, tree_.path("site-starter"));
  EXPECT_THAT(tree_.read("home/mom_priv/config"), testing::EndsWith("/cputally/starter\r\n"));
}

TEST_F(TorqueSetup, TheSitesPluginIsKeptAcrossAnUpgradeAndPutBack) {
  tree_.write("torque/libresource_plugin.so", "the site's");
  mom_.plugin = tree_.path("torque/libresource_plugin.so");
  ASSERT_TRUE(set_up());
  tree_.write("lib/torque/libresource_plugin.so", concat("newer ", kRunDirectory));
  ASSERT_TRUE(set_up());
  EXPECT_THAT(tree_.read("torque/libresource_plugin.so"), HasSubstr("newer"));
  EXPECT_EQ(tree_.read("torque/site-libresource_plugin.so"), "the site's");
  ASSERT_TRUE(remove());
  EXPECT_EQ(tree_.read("torque/libresource_plugin.so"), "the site's");
}

TEST_F(TorqueSetup, AServerBuiltWithoutPluginsIsRefused) {
  tree_.write("torque/libresource_plugin.so", "the site's");
  mom_.plugin = tree_.path("torque/libresource_plugin.so");
  put_program("sbin/pbs_server", "#!/bin/sh\necho \"Configure: '--prefix=/usr'\"\n");
  EXPECT_THAT(set_up().error().message, HasSubstr("without --with-resource-plugin"));
}

TEST_F(TorqueSetup, OnlyATorqueWithoutCgroupsNeedsTheStarterAndTheSetuidHelper) {
  fs::remove(installed_join(installed_));
  EXPECT_THAT(set_up().error().message, HasSubstr("join component"));
  mom_.has_cgroups = true;
  ASSERT_TRUE(set_up());
  EXPECT_EQ(tree_.read("home/mom_priv/config"), "$pbsserver head\r\n");
}

TEST_F(TorqueSetup, CheckpointingThatAStarterWouldBypassIsRefused) {
  tree_.write("home/mom_priv/config", "$checkpoint_run_exe /usr/bin/cr_run\n");
  EXPECT_THAT(set_up().error().message, HasSubstr("$checkpoint_run_exe"));
}

}  // namespace
}  // namespace cputally::torque
