#include <cstdint>
#include <string_view>

namespace cputally {
void FUZZ_ONE(std::string_view input);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cputally::FUZZ_ONE({reinterpret_cast<const char*>(data), size});
  return 0;
}
