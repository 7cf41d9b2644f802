#include "plugin/pbs/meter/meter.h"

#include <gmock/gmock.h>

namespace {

// What the library below answers, and what it was told.
struct Library {
  cputally_settings settings{.correct_totals = 1};
  bool borrowed = false;
  int status = CPUTALLY_OK;
  cputally_usage usage{
      .quality = CPUTALLY_FINAL, .user_ns = 1'200'400'000, .system_ns = 350'000'000};
  cputally_ending ending{};
  bool recorded = false;
} library;

}  // namespace

uint32_t cputally_abi_version() { return CPUTALLY_ABI_VERSION; }
const char* cputally_last_error() { return "why"; }
int cputally_open(const cputally_options*, cputally_node**) { return CPUTALLY_OK; }
void cputally_close(cputally_node*) {}
int cputally_get_settings(const cputally_node*, cputally_settings* settings) {
  *settings = library.settings;
  return CPUTALLY_OK;
}
int cputally_job_open(cputally_node*, const cputally_job_info*, cputally_job** job) {
  *job = reinterpret_cast<cputally_job*>(&library);
  return CPUTALLY_OK;
}
int cputally_job_attach(cputally_job*, int32_t) { return library.status; }
int cputally_job_borrowed(cputally_job*) { return library.borrowed ? 1 : 0; }
int cputally_job_sample(cputally_job*, cputally_usage* usage) {
  *usage = library.usage;
  return library.status;
}
int cputally_job_end(cputally_job* job, const cputally_ending* ending, cputally_usage* usage) {
  library.ending = *ending;
  return cputally_job_sample(job, usage);
}
void cputally_job_recorded(cputally_job*) { library.recorded = true; }
void cputally_job_close(cputally_job*) {}
int cputally_sweep(cputally_node*) { return CPUTALLY_OK; }

namespace cputally::pbs {
namespace {

struct PbsMeter : testing::Test {
  PbsMeter() { library = {}; }

  // The answer's first line.
  std::string end(const MomView& mom, double cputmult = 1) const {
    Meter meter;
    testing::internal::CaptureStdout();
    if (meter.open("n1", nullptr, cputmult)) meter.end(job, mom);
    const std::string lines = testing::internal::GetCapturedStdout();
    return lines.substr(0, lines.find('\n'));
  }

  const cputally_job_info job{.id = "7", .cores = 4};
  const std::string nothing = "closing\t\t";
  const std::string unscaled = "set\t7\tcput_user=1200e-3\tcput_sys=350e-3\tcput_nodes=1";
};

TEST_F(PbsMeter, GivesMillisecondsAndTheNearestSecond) {
  EXPECT_EQ(end({1, 1, true}), unscaled + "\tcput=2");
  EXPECT_TRUE(library.recorded);
}

TEST_F(PbsMeter, LeavesCputAloneWhenTold) {
  library.settings.correct_totals = 0;
  EXPECT_EQ(end({1, 1, true}), unscaled);
}

TEST_F(PbsMeter, AppliesCputmultToOursAndTakesItOffMoms) {
  EXPECT_EQ(end({1, 2, true}, 2),
            "set\t7\tcput_user=2401e-3\tcput_sys=700e-3\tcput_nodes=1\tcput=3");
  EXPECT_EQ(library.ending.total_ns, 1'000'000'000U);
}

TEST_F(PbsMeter, TheConfiguredFactorWins) {
  library.settings.cpu_factor = 1;
  EXPECT_EQ(end({1, 2, true}, 2), unscaled + "\tcput=2");
}

TEST_F(PbsMeter, BesideTheStockHookNoFactorAppliesOrInflatesItsTotal) {
  library.borrowed = true;
  EXPECT_EQ(end({1, 1, true}, 0.5), unscaled + "\tcput=2");
  EXPECT_EQ(library.ending.total_ns, 1'000'000'000U);
}

TEST_F(PbsMeter, AllowsForMomsRoundingByProcessesButNeverMoreThanHalf) {
  end({1, 3, true});
  EXPECT_EQ(library.ending.rounding_ns, 1'500'000'000U);
  end({2, 1000, true});
  EXPECT_EQ(library.ending.rounding_ns, (4 + 2) * 2'000'000'000ULL);
}

TEST_F(PbsMeter, RecordsNeitherAPartialFigureNorAnUndefinedResource) {
  EXPECT_EQ(end({1, 1, false}), nothing);
  library.usage.quality = CPUTALLY_PARTIAL;
  EXPECT_EQ(end({1, 1, true}), nothing);
  EXPECT_FALSE(library.recorded);
}

TEST_F(PbsMeter, AnUnseenJobIsZeroOnlyIfMomStartedNothing) {
  library.status = CPUTALLY_UNSEEN;
  EXPECT_EQ(end({0, 0, true}), "set\t7\tcput_user=0\tcput_sys=0\tcput_nodes=1");
  EXPECT_EQ(end({std::nullopt, 0, true}), "fault\t7\twhy");
  EXPECT_EQ(end({1, 0, true}), "fault\t7\twhy");
}

}  // namespace
}  // namespace cputally::pbs
