#include "plugin/slurm/step/record.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace cputally::slurm {
namespace {

using namespace std::chrono_literals;

// A model of slurmstepd's side, with the arithmetic of Slurm's own functions.
template <class Value>
Value* slurm_allocate(size_t count = 1) {
  auto* header = static_cast<size_t*>(std::calloc(1, 2 * sizeof(size_t) + count * sizeof(Value)));
  header[0] = 0x42;
  header[1] = count * sizeof(Value);
  return reinterpret_cast<Value*>(header + 2);
}

void slurm_free(void* block) { std::free(static_cast<size_t*>(block) - 2); }

struct ModelRecord {
  uint64_t seconds[2];
  uint32_t microseconds[2];
  uint64_t* largest;
  uint64_t* totals;
};

ModelRecord& model(void* record) { return *static_cast<ModelRecord*>(record); }

constexpr Accounting kModel{
    .create = [](void*) -> void* {
      auto* record = slurm_allocate<ModelRecord>();
      for (uint64_t** array : {&record->largest, &record->totals}) {
        std::fill_n(*array = slurm_allocate<uint64_t>(4), 4, UINT64_MAX);
      }
      return record;
    },
    .destroy =
        [](void* record) {
          slurm_free(model(record).largest);
          slurm_free(model(record).totals);
          slurm_free(record);
        },
    .setinfo =
        [](void* record, int what, void* data, uint16_t) {
          if (what == 8) model(record).totals[1] = *static_cast<uint64_t*>(data);
          for (int i = 0; what == 2 && i < 2; ++i) {
            const rusage& usage = *static_cast<rusage*>(data);
            const timeval time = i == 0 ? usage.ru_utime : usage.ru_stime;
            model(record).seconds[i] = std::max<uint64_t>(model(record).seconds[i], time.tv_sec);
            model(record).microseconds[i] = static_cast<uint32_t>(time.tv_usec);
          }
          return 0;
        },
    .getinfo =
        [](void* record, int, void* data, uint16_t) {
          const ModelRecord& from = model(record);
          *static_cast<rusage*>(data) = {
              .ru_utime = {static_cast<time_t>(from.seconds[0]), from.microseconds[0]},
              .ru_stime = {static_cast<time_t>(from.seconds[1]), from.microseconds[1]}};
          return 0;
        },
    .aggregate =
        [](void* into, void* from) {
          for (int i = 0; i < 2; ++i) model(into).seconds[i] += model(from).seconds[i];
        }};

class StepRecord : public ::testing::Test {
 protected:
  StepRecord() {
    step[0] = reinterpret_cast<void*>(0xdead0000beef0000);
    step[1] = reinterpret_cast<void*>(0x7000'0000'0008);
    step[2] = step;
    step[9] = record;
  }
  ~StepRecord() override {
    kModel.destroy(record);
    slurm_free(step);
  }

  Result<Record> find(const Accounting& accounting = kModel) {
    return Record::find(&handle, accounting);
  }

  void* record = kModel.create(nullptr);
  void** step = slurm_allocate<void*>(12);
  struct {
    int magic;
    void* plugin;
    int phase;
    void* step;
  } handle{0x00a5a500, nullptr, 0, step};
};

TEST_F(StepRecord, IsFoundAmongWildPointersAndTakesAFigureToTheMicrosecond) {
  ASSERT_TRUE(find().value().write({3s + 250us + 999ns, 1500ms}));
  EXPECT_THAT(model(record).seconds, ::testing::ElementsAre(3, 1));
  EXPECT_THAT(model(record).microseconds, ::testing::ElementsAre(250, 500'000));
  EXPECT_EQ(model(record).totals[0], 4500U);
  EXPECT_EQ(model(record).totals[1], UINT64_MAX);
  EXPECT_EQ(model(record).largest[0], UINT64_MAX);
}

TEST_F(StepRecord, OnePartCanFallWhileTheOtherRisesToAYearOnManyCores) {
  const Record found = find().value();
  model(record).seconds[0] = 90;
  const CpuTime time{2s, Nanos(24h) * 365 * 1024};
  ASSERT_TRUE(found.write(time));
  EXPECT_TRUE(found.read().value() == time);
}

TEST_F(StepRecord, IsNotGuessedAmongTwo) {
  step[5] = kModel.create(nullptr);
  EXPECT_THAT(find().error().message, ::testing::HasSubstr("2 candidates"));
  kModel.destroy(step[5]);
}

TEST_F(StepRecord, IsNotFoundOnceAnArrayOfItDiffers) {
  model(record).totals[2] = 1;
  EXPECT_FALSE(find());
}

TEST_F(StepRecord, IsNotLookedForBehindAHandleOfAnotherLayout) {
  handle.step = step + 1;
  EXPECT_FALSE(find());
  handle = {0x12345, nullptr, 0, step};
  EXPECT_FALSE(find());
}

TEST_F(StepRecord, IsLeftAloneOnceTheStepPointsElsewhere) {
  const Record found = find().value();
  step[9] = nullptr;
  EXPECT_FALSE(found.write({5s, 5s}));
  EXPECT_EQ(model(record).seconds[0], 0U);
}

TEST_F(StepRecord, KeepsSlurmsFigureIfOursDoesNotReadBack) {
  Accounting changed = kModel;
  changed.aggregate = [](void*, void*) {};
  const Record found = find(changed).value();
  model(record).seconds[0] = 7;
  model(record).microseconds[0] = 125;
  EXPECT_FALSE(found.write({9500ms, 0s}));
  EXPECT_TRUE(found.read().value() == CpuTime{7s + 125us});
  EXPECT_EQ(model(record).totals[0], UINT64_MAX);
}

TEST(Rounding, ExcusesOnlyWhatAPollAndWait3CanHaveCountedTwice) {
  EXPECT_TRUE(rounding_of(1605ms, 1605ms, 1) == 0s);  // all of it was waited for
  EXPECT_TRUE(rounding_of(1800ms, 800ms, 1) == 800ms);
  EXPECT_TRUE(rounding_of(30s, 3ms, 1) == 3ms);
  EXPECT_TRUE(rounding_of(100s, 60s, 4) == 8s);
  EXPECT_TRUE(rounding_of(1s, 2s, 1) == 0s);
}

}  // namespace
}  // namespace cputally::slurm
