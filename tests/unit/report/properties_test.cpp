#ifdef CPUTALLY_HAS_RAPIDCHECK
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <set>

#include "core/text.h"
#include "report/collator.h"
#include "report/packing.h"
#include "report/tally.h"
#include "report/values.h"

namespace cputally::report {
namespace {

using std::chrono::milliseconds;

template <class Property>
void expect_always(Property property) {
  ::setenv("RC_PARAMS", "seed=1", 0);
  EXPECT_TRUE(rc::check(property));
}

TEST(Fields, JoinBackIntoTheLineAtAnyLength) {
  expect_always([] {
    const auto line = *rc::gen::resize(
        300, rc::gen::container<std::string>(rc::gen::element('a', ':', '\0', '\xff')));
    Fields fields;
    fields.split(line, ":");
    std::string joined(fields[0]);
    for (size_t i = 1; i < fields.size(); ++i) joined += concat(':', fields[i]);
    RC_ASSERT(joined == line);
    RC_ASSERT(fields.size() == static_cast<size_t>(std::ranges::count(line, ':')) + 1);
  });
}

TEST(Durations, AreTheSameInEverySpelling) {
  expect_always([](uint32_t s) {
    const std::string tail = concat(s / 60 % 60, ':', s % 60, ".25");
    const Nanos expected = std::chrono::seconds(s) + milliseconds(250);
    RC_ASSERT((parse_duration(concat(s, ".25")) == expected));
    RC_ASSERT((parse_duration(concat(s / 3600, ':', tail)) == expected));
    RC_ASSERT((parse_duration(concat(s / 86400, '-', s / 3600 % 24, ':', tail)) == expected));
  });
}

TEST(Packing, LosesNothing) {
  expect_always([](const std::string& name, uint64_t time, uint32_t cores, int32_t end) {
    const Nanos wide(static_cast<__int128>(time) * 1000);
    const std::array shares{Share{name, {.user = wide}}};
    const Record record{.name = name,
                        .cores = cores,
                        .end = Moment(milliseconds(end)),
                        .cpu = {.total = wide},
                        .shares = shares};
    std::string bytes;
    std::vector<Share> room;
    const Record back = unpack(pack(record, bytes), room);
    RC_ASSERT((back.name == name && back.cores == cores && back.end == record.end));
    RC_ASSERT((back.cpu.total == wide && !back.cpu.user && !back.start));
    RC_ASSERT((back.shares.size() == 1 && back.shares[0].cpu.user == wide));
  });
}

TEST(Collator, CountsEachRunOnceHoweverTheInputsOverlap) {
  expect_always([](const std::vector<std::set<uint8_t>>& inputs) {
    Tally tally({Key::user});
    Collator collator(tally);
    std::set<uint8_t> all;
    for (const auto& input : inputs) {
      collator.begin_input(&input == &inputs.back());
      for (const uint8_t job : input) {
        all.insert(job);
        const std::string id = std::to_string(job);
        collator.add({.job = id, .end = Moment(milliseconds(job * 37 % 101))});
      }
    }
    RC_ASSERT(collator.finish().has_value());
    RC_ASSERT(tally.total().jobs == all.size());
  });
}

}  // namespace
}  // namespace cputally::report
#endif
