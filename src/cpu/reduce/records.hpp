// How each rule of reduction adds samples to a group's record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "plan/reduction.hpp"

namespace tamis::cpu {

/// Dense samples of one group, from 1 to `tuning::run_samples` of them.
struct SampleRun {
  const std::byte* samples;
  std::int64_t count;
  std::int64_t group;
};

using RecordRun = std::function<void(const SampleRun& run, std::int64_t* record)>;

/// It refers to the table of `reduction`. A `NonzeroBox` has none, but a reducer of its own.
RecordRun recorder_for(const Reduction& reduction);

}  // namespace tamis::cpu
