#include "plugin/slurm/admin/setup.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "plugin/slurm/admin/plugstack.h"
#include "tests/support/tree.h"

namespace cputally::slurm {
namespace {

using ::testing::HasSubstr;

class SlurmSite : public ::testing::Test {
 protected:
  SlurmSite() {
    install_module("0x160508");
    tree.write("etc/slurm.conf",
               "JobAcctGatherType=jobacct_gather/linux\n"
               "AccountingStorageType=accounting_storage/slurmdbd\n");
  }

  void install_module(const std::string& version) const {
    tree.write("usr/cputally/spank_cputally.so", "\177ELF built for Slurm " + version + '\0');
    tree.write("usr/cputally/slurm_step.so", "");
    tree.write("usr/cputally/plugstack.conf", "optional " + module_path(context.installed));
  }

  Host host() const {
    return {SlurmConf::load(tree.path("etc/slurm.conf")).value(), release, true};
  }

  // How many changes it took.
  static size_t apply(const Result<admin::Plan>& plan) {
    EXPECT_TRUE(carry_out(plan.value(), admin::Mode::apply, [](const std::string&) {}));
    return plan->changes.size();
  }

  size_t install() const { return apply(plan_install(context, host())); }
  size_t remove() const { return apply(plan_removal(context, host())); }

  std::string complaints() const {
    std::string all;
    for (const admin::Finding& finding : examine(context, host())) {
      if (finding.verdict != admin::Verdict::ok) all += finding.text + '\n';
    }
    return all;
  }

  test::Tree tree{{"cputally.yaml", ""}};
  admin::Context context{{.module_dir = tree.path("usr/cputally")}, tree.path("cputally.yaml")};
  Release release{22, 5};
};

TEST_F(SlurmSite, AFileThatSetupMadeGoesWithItsRemovalAndOneThatWasThereStays) {
  EXPECT_THAT(complaints(), HasSubstr("does not load cputally"));
  EXPECT_EQ(install(), 1U);
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(install(), 0U);
  EXPECT_EQ(remove(), 1U);
  EXPECT_FALSE(std::filesystem::exists(tree.path("etc/plugstack.conf")));
  EXPECT_EQ(remove(), 0U);

  tree.write("etc/plugstack.conf", "");
  install();
  remove();
  EXPECT_TRUE(std::filesystem::exists(tree.path("etc/plugstack.conf")));
}

TEST_F(SlurmSite, TheStackIsFoundHoweverSlurmConfSpellsIt) {
  for (const char* spelling : {
           "PlugStackConfig=stacks/site.conf\n",
           "\xEF\xBB\xBFplugstackconfig = stacks/site.conf # ours\r\n",
           "#PlugStackConfig=old\n\n  PLUGSTACKCONFIG=\"stacks/site.conf\"",
           "PlugStackConfig=\\\n  stacks/site.conf\n",
           "ClusterName=North\nInclude %c.conf\n",
       }) {
    tree.write("etc/north.conf", "PlugStackConfig=stacks/site.conf\n");
    tree.write("etc/slurm.conf", spelling);
    EXPECT_EQ(host().conf.plugstack(), tree.path("etc/stacks/site.conf")) << spelling;
  }
}

TEST_F(SlurmSite, IncludesThatGoInACircleEnd) {
  tree.write("etc/plugstack.conf", "include ./plugstack.conf\n");
  EXPECT_EQ(install(), 1U);
  tree.write("etc/slurm.conf", "Include slurm.conf\n");
  EXPECT_THAT(SlurmConf::load(tree.path("etc/slurm.conf")).error().message, HasSubstr("circle"));
}

TEST_F(SlurmSite, ALineThatTheSitePutInAnIncludedFileCounts) {
  tree.write("etc/plugstack.conf", "include conf.d/*.conf\n");
  tree.write("etc/conf.d/a.conf", "optional x.so\noptional " + module_path(context.installed));
  EXPECT_EQ(install(), 0U);
  EXPECT_EQ(complaints(), "");
  EXPECT_EQ(remove(), 1U);
  EXPECT_THAT(tree.read("etc/conf.d/a.conf"), ::testing::MatchesRegex("optional x.so\n?"));
}

TEST_F(SlurmSite, ARequiredLineOrAnotherPrefixsIsReplaced) {
  for (const std::string& wrong : {"required " + module_path(context.installed),
                                   std::string("include /gone/cputally/plugstack.conf")}) {
    tree.write("etc/plugstack.conf", "# optional spank_cputally.so\n" + wrong + "\n");
    EXPECT_NE(complaints(), "");
    EXPECT_EQ(install(), 1U);
    EXPECT_EQ(tree.read("etc/plugstack.conf"),
              concat("# optional spank_cputally.so\ninclude ", list_path(context.installed),
                     " # added by cputally setup\n"));
  }
}

TEST_F(SlurmSite, AModuleFitsEveryMicroReleaseAndNoOther) {
  install_module("0x160501");
  EXPECT_EQ(install(), 1U);
  release = {24, 11};
  EXPECT_THAT(complaints(), HasSubstr("built for Slurm 22.05, and this host has 24.11"));
  EXPECT_FALSE(plan_install(context, host()));
  EXPECT_EQ(remove(), 1U);
}

TEST_F(SlurmSite, AnUncheckedReleaseIsNamedUnlessTheSiteOptsIn) {
  install_module("0x1a0b00");
  release = {26, 11};
  install();
  EXPECT_THAT(complaints(), HasSubstr("not checked against Slurm 26.11"));
  tree.write("cputally.yaml", "slurm_unchecked_releases: yes\n");
  EXPECT_EQ(complaints(), "");
}

TEST_F(SlurmSite, SettingsThatKeepFiguresOutOfSacctAreNamed) {
  tree.write("etc/slurm.conf", "JobAcctGatherType=jobacct_gather/none\n");
  EXPECT_THAT(complaints(), ::testing::AllOf(HasSubstr("only the journal"), HasSubstr("sacct")));
}

TEST_F(SlurmSite, APrefixThatSlurmCannotSpellIsRefused) {
  EXPECT_FALSE(stack_line({.module_dir = "/opt/my tools/cputally"}));
}

}  // namespace
}  // namespace cputally::slurm
