// What the stub, the tally and setup agree on. setup copies the stub, so an old one can meet a new
// tally: a change to a role's arguments or to Outcome needs a new name for that role.
#pragma once

#include <cstdint>

namespace cputally::htcondor {

// Files beside the stub. All but the stub may be symbolic links.
constexpr const char* kStubFile = "htcondor-stub";
constexpr const char* kTallyFile = "htcondor-tally";
constexpr const char* kSiteWrapperFile = "site-wrapper";
constexpr const char* kSiteStarterFile = "site-starter";
// Called by one of these names, the stub stands in for condor_starter. By the second it makes no
// cgroup on a host that has come to use v2, where HTCondor makes its own.
constexpr const char* kStarterFile = "starter";
constexpr const char* kStarterUnlessV2File = "starter-unless-v2";

// The tally's roles. Its standard input is a socket to the stub.
//
// "job-1 PID": says kReady once PID is counted, reads an Outcome, says kDone, and exits. With
// nothing to count it says only kDone.
constexpr const char* kJobRole = "job-1";
// "slot-1 SLOT": as root, moves its parent into a new cgroup for the slot, and exits.
constexpr const char* kSlotRole = "slot-1";
constexpr char kReady = 'r';
constexpr char kDone = 'd';

// The cgroup that kSlotRole makes is ORIGIN/htcondor/cputally_SLOT.
constexpr const char* kSlotGroupPrefix = "cputally_";

struct Outcome {
  int64_t user_microseconds = 0;  // that the stub has waited for
  int64_t system_microseconds = 0;
  int64_t milliseconds_left = 0;  // before the stub gives up on the tally
  int64_t began_unready = 0;      // the job did not wait for kReady
};

// Attributes of the job.
constexpr const char* kUserSeconds = "CpuTallyUserSeconds";
constexpr const char* kSystemSeconds = "CpuTallySystemSeconds";
constexpr const char* kAverageCores = "CpuTallyAverageCores";
constexpr const char* kQuality = "CpuTallyQuality";
constexpr const char* kNote = "CpuTallyNote";
constexpr const char* kStartDate = "CpuTallyStartDate";
constexpr const char* kFailedStartDate = "CpuTallyFailedStartDate";

}  // namespace cputally::htcondor
