#include "plugin/torque/program/formats.h"

#include <gtest/gtest.h>

#include "plugin/torque/common/mom_config.h"
#include "plugin/torque/program/run.h"

namespace cputally::torque {
namespace {

using namespace std::chrono_literals;

TEST(MomConfig, TheLastCputmultCountsInAnyCaseAndSpacing) {
  EXPECT_EQ(MomConfig("$cputmult 3\r\n  $CPUTMULT\t0.5 # old nodes\r\n").cputmult(), 0.5);
  EXPECT_EQ(MomConfig("$cputmult 2x").cputmult(), 2);
}

TEST(MomConfig, WithoutAUsableCputmultTheFactorIsOne) {
  for (const char* text : {"", "# $cputmult 2", "cputmult 2", "$cputmultiplier 2", "$cputmult",
                           "$cputmult fast", "$cputmult -1", "$cputmult inf", "$cputmult nan"}) {
    EXPECT_EQ(MomConfig(text).cputmult(), 1) << text;
  }
}

TEST(MomConfig, FlagsAreSpelledAsPbsMomAllows) {
  for (const char* word : {"true", "Yes", "1", "ON"}) {
    EXPECT_TRUE(MomConfig(concat("$flag ", word)).flag("flag", false)) << word;
  }
  for (const char* word : {"False", "no", "0", "off"}) {
    EXPECT_FALSE(MomConfig(concat("$flag ", word)).flag("flag", true)) << word;
  }
  EXPECT_TRUE(MomConfig("$flag perhaps").flag("flag", true));
}

TEST(TorqueFormats, CputIsADurationOrBareSeconds) {
  EXPECT_TRUE(parse_cput("mem=4kb,cput=100:01:05,cput_user=2.000") == 360065s);
  EXPECT_TRUE(parse_cput("pcput=9,cput=75") == 75s);
}

TEST(TorqueFormats, AMissingOrGarbledCputIsUnknownAndNotZero) {
  for (const char* text : {"", "cput=", "cput_user=1.000", "cput=1:x", "cput=1:2:3:4"}) {
    EXPECT_FALSE(parse_cput(text).has_value()) << text;
  }
}

TEST(TorqueFormats, AHostNamedTwiceIsOneNode) {
  const Allocation first = parse_exec_host("a/0-3,6+b/0+a/7", 0);
  EXPECT_EQ(first.nodes, 2U);
  EXPECT_EQ(first.cores, 6U);
  EXPECT_EQ(parse_exec_host("a/0-3,6+b/0+a/7", 1).cores, 1U);
  EXPECT_EQ(parse_node_file("a\na\nb\na\n").nodes, 2U);
  EXPECT_EQ(parse_node_file("a\na\nb\na\n").cores, 3U);
}

TEST(TorqueFormats, AJobNameCannotPoseAsAnAttribute) {
  EXPECT_EQ(job_attribute("<Job_Name flags=\"1\">&lt;exec_host a&gt;x/0</Job_Name>\n"
                          "<exec_host flags=\"1\">n1/0</exec_host>",
                          "exec_host"),
            "n1/0");
}

TEST(TorqueResources, BothPartsGetTheFactor) {
  EXPECT_EQ(resources_of({{1500ms, 250ms}, Quality::final}, 2, 1),
            "cput_user=3.000 cput_sys=0.500 cput_nodes=1");
}

TEST(TorqueResources, OnlyAFinalFigureCountsItsNodeAndAPartialOneIsNoFigure) {
  EXPECT_EQ(resources_of({{1s, 0s}, Quality::running}, 1, 1),
            "cput_user=1.000 cput_sys=0.000 cput_nodes=0");
  EXPECT_EQ(resources_of({{1s, 0s}, Quality::partial}, 1, 1), "");
}

TEST(TorqueResources, AShareIsMarkedAlsoWhenTheNumberOfNodesIsUnknown) {
  for (const uint32_t nodes : {0U, 2U}) {
    EXPECT_TRUE(resources_of({{1s, 0s}, Quality::final}, 1, nodes)
                    .ends_with(" cput_scope=first_node_only"));
  }
}

TEST(TorqueRun, AnEmptyResultIsKeptApartFromNone) {
  torque::Run run{.program = "/p", .home = "/h", .job_file = "/h/1.JB", .shell = 9, .nodes = 2};
  EXPECT_EQ(torque::Run::parse(run.text())->result, std::nullopt);
  run.result = "";
  EXPECT_EQ(torque::Run::parse(run.text())->result, "");
}

TEST(TorqueRun, AFileCutShortIsRefused) {
  const std::string text = torque::Run{.program = "/p", .shell = 1234, .nodes = 16}.text();
  for (size_t size = 0; size < text.size(); ++size)
    EXPECT_FALSE(torque::Run::parse(text.substr(0, size)));
}

}  // namespace
}  // namespace cputally::torque
