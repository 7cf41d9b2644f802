// A libcputally whose every call goes wrong in the way that FAULT names.
#include <unistd.h>

#include <stdexcept>
#include <string_view>

#include "cputally.h"

namespace {

constexpr std::string_view kFault = FAULT;

int misbehave() {
  if (kFault == "throwing") throw std::runtime_error("thrown by the stand-in");
  while (kFault == "hanging") pause();
  // Calling a library of another ABI is as good as a crash.
  __builtin_trap();  // unlike raise, no signal mask holds it back
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter)
uint32_t cputally_abi_version() { return CPUTALLY_ABI_VERSION + (kFault == "wrong-abi" ? 1 : 0); }
const char* cputally_last_error() { return "a stand-in"; }
int cputally_open(const cputally_options*, cputally_node**) { return misbehave(); }
void cputally_close(cputally_node*) { misbehave(); }
int cputally_get_settings(const cputally_node*, cputally_settings*) { return misbehave(); }
int cputally_job_open(cputally_node*, const cputally_job_info*, cputally_job**) {
  return misbehave();
}
void cputally_job_prepare(cputally_job*) { misbehave(); }
void cputally_job_enter(const cputally_job*) { misbehave(); }
int cputally_job_attach(cputally_job*, int32_t) { return misbehave(); }
int cputally_job_borrowed(cputally_job*) { return misbehave(); }
int cputally_job_sample(cputally_job*, cputally_usage*) { return misbehave(); }
int cputally_job_end(cputally_job*, const cputally_ending*, cputally_usage*) { return misbehave(); }
void cputally_job_recorded(cputally_job*) { misbehave(); }
void cputally_job_close(cputally_job*) { misbehave(); }
int cputally_sweep(cputally_node*) { return misbehave(); }
// NOLINTEND(readability-named-parameter)
