#include "report/packing.h"

#include <utility>

namespace cputally::report {
namespace {

using Wide = unsigned __int128;

// Numbers take seven bits a byte; an unknown one is 0, and a known one 1 more than itself.
struct Packer {
  std::string& bytes;
  size_t size = 0;

  char* room(size_t count) {
    if (bytes.size() < size + count) bytes.resize(2 * (size + count));
    return bytes.data() + size;
  }
  void number(Wide value) {
    char* to = room(19);
    for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
    *to++ = static_cast<char>(value);
    size = to - bytes.data();
  }
  void one(std::string_view text) {
    number(text.size());
    size += text.copy(room(text.size()), text.size());
  }
  void one(const std::optional<uint32_t>& count) { number(count ? *count + Wide{1} : 0); }
  void one(const std::optional<Nanos>& time) { number(time ? time->count() + 1 : 0); }
  void one(const std::optional<Moment>& at) {
    number(at ? static_cast<uint64_t>(at->time_since_epoch().count()) + Wide{1} : 0);
  }
  template <class Plain>
  requires std::is_scalar_v<Plain>
  void one(Plain value) { number(static_cast<Wide>(value)); }
};

struct Unpacker {
  const char* at;

  Wide number() {
    if (static_cast<unsigned char>(*at) < 0x80) return static_cast<unsigned char>(*at++);
    Wide value = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*at++);
      value |= static_cast<Wide>(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }
  void one(std::string_view& text) {
    const auto size = static_cast<size_t>(number());
    text = {std::exchange(at, at + size), size};
  }
  void one(std::optional<uint32_t>& count) {
    if (const Wide value = number()) count = static_cast<uint32_t>(value - 1);
  }
  void one(std::optional<Nanos>& time) {
    if (const Wide value = number()) time = Nanos(static_cast<__int128>(value - 1));
  }
  void one(std::optional<Moment>& moment) {
    if (const Wide value = number()) {
      moment = Moment(std::chrono::milliseconds(static_cast<int64_t>(value - 1)));
    }
  }
  template <class Plain>
  requires std::is_scalar_v<Plain>
  void one(Plain& value) { value = static_cast<Plain>(number()); }
};

void code_all(auto& coder, auto&... members) { (coder.one(members), ...); }

void code_record(auto& coder, auto& r) {
  code_all(coder, r.kind, r.scheduler, r.partial, r.contradictory, r.scaled, r.runs, r.job,
           r.node_job, r.run, r.step, r.name, r.user, r.group, r.account, r.queue, r.host, r.cores,
           r.nodes, r.submitted, r.start, r.end, r.wall, r.cpu.user, r.cpu.system, r.cpu.total,
           r.missed);
}

void code_share(auto& coder, auto& share) {
  code_all(coder, share.host, share.cpu.user, share.cpu.system, share.cpu.total, share.allocated);
}

}  // namespace

std::string_view pack(const Record& record, std::string& scratch) {
  Packer packer{scratch};
  code_record(packer, record);
  packer.number(record.shares.size());
  for (const Share& share : record.shares) code_share(packer, share);
  return {scratch.data(), packer.size};
}

Record unpack(std::string_view bytes, std::vector<Share>& shares) {
  Unpacker unpacker{bytes.data()};
  Record record;
  code_record(unpacker, record);
  shares.assign(static_cast<size_t>(unpacker.number()), {});
  for (Share& share : shares) code_share(unpacker, share);
  record.shares = shares;
  return record;
}

}  // namespace cputally::report
