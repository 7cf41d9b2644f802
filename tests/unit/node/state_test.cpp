#include "node/job_state.h"
#include "tests/support/printers.h"

namespace cputally {
namespace {

using namespace std::chrono_literals;

// Stored data opens in every later release: never edit this text, add the next version's beside it.
constexpr std::string_view kStateVersion1 =
    R"({"account":"acc","attaches":2,"boot":"b","cores":4,"ended":true,"gap":"attached_late",)"
    R"("group":"g","host":"n1","job":"12.s","keeper_path":"/k","keeper_pid":9,"keeper_start":77,)"
    R"("name":"x","nodes":2,"queue":"q","run":"1","scheduler":"pbs","sources":[{)"
    R"("baseline":[[1,0],2,3],"carried":[[4,0],[0,5]],"cgroup":1,"inode":42,"last":[[6,7],8,9],)"
    R"("leaf":"run-1","lost":true,"origin":"a","path":"a/cputally/pbs-12.s","read":true,)"
    R"("reset":true,"used":[[32292864000,1],[2,0]]}],"start_ms":1798884755184,"step":"0",)"
    R"("user":"u","version":1})"
    "\n";

TEST(State, Version1OpensWhole) {
  const JobState state = decode_state(kStateVersion1).value();
  EXPECT_EQ(state.info.id, "12.s");
  EXPECT_EQ(state.info.cores, 4);
  EXPECT_EQ(state.gap, Gap::attached_late);
  EXPECT_EQ(state.sources.at(0).counter.used, (CpuTime{Nanos(32292864000s) + 1ns, 2s}));
  EXPECT_EQ(encode_state(state), kStateVersion1);
}

TEST(State, ANewerVersionIsNamedAsSuch) {
  EXPECT_EQ(decode_state(R"({"version":2,"job":[]})").error().code, EPROTONOSUPPORT);
}

TEST(State, DamageIsAnErrorAndNeverAZero) {
  for (size_t length = 0; length + 1 < kStateVersion1.size(); ++length) {
    EXPECT_FALSE(decode_state(kStateVersion1.substr(0, length))) << length;
  }
  EXPECT_FALSE(decode_state(R"({"version":1})"));
  EXPECT_FALSE(decode_state(R"({"version":1,"job":"1","sources":[{"path":"a"}]})"));
  EXPECT_FALSE(decode_state(std::string(60000, '[')));
}

TEST(State, AMemberOfTheWrongKindIsDamageAndAnUnknownOneIsIgnored) {
  const auto with = [](std::string_view member, std::string_view of_source = R"("inode":1)") {
    return decode_state(concat(R"({"version":1,"job":"1",)", member,
                               R"(,"sources":[{"cgroup":2,"path":"a",)", of_source, "}]}"));
  };
  const char* unknown = R"("later":{"job":"2","used":[1,{"sources":[{}]}]},"more":[null,-1.5])";
  const JobState state = with(unknown, unknown).value();
  EXPECT_EQ(state.info.id, "1");
  EXPECT_EQ(state.sources.size(), 1U);
  for (const char* member :
       {R"("user":1)", R"("user":{})", R"("cores":"1")", R"("cores":-1)", R"("cores":4294967296)",
        R"("keeper_pid":1.5)", R"("ended":1)", R"("gap":null)", R"("sources":[1])",
        R"("sources":["a"])", R"("sources":{})", R"("sources":[1,{"cgroup":2,"path":"b"}])"}) {
    EXPECT_FALSE(with(member)) << member;
  }
  for (const char* member :
       {R"("used":1)", R"("used":[[1,0]])", R"("used":[[1,0],[1,0],1])", R"("used":[[1,0],[1,-1]])",
        R"("used":[[1,0],[1,0],{}])", R"("last":[[1,0],"1",2])", R"("cgroup":3)"}) {
    EXPECT_FALSE(with(R"("run":"")", member)) << member;
  }
}

TEST(State, CannotNameSomeoneElsesCgroupAsOurs) {
  const auto with_path = [](std::string_view path) {
    return decode_state(concat(
        R"({"version":1,"job":"1","sources":[{"cgroup":2,"leaf":"l","path":")", path, R"("}]})"));
  };
  EXPECT_TRUE(with_path("cputally/pbs-1"));
  EXPECT_FALSE(with_path("system.slice"));
  EXPECT_FALSE(with_path("cputally/../system.slice"));
  EXPECT_FALSE(with_path("/etc/cputally"));
}

}  // namespace
}  // namespace cputally
