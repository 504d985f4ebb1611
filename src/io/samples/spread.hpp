// An order of tasks that keeps threads apart in memory.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tamis::io {

/// The task for the `turn`-th taker, so that each of the `threads` works through a run of its own. Where two threads
/// touch a fresh huge page at once, the kernel clears one for each, and that costs as much as the reading.
constexpr std::int64_t spread_task(std::int64_t turn, std::int64_t tasks, std::int64_t threads) {
  constexpr std::int64_t longest_run = 32;
  const std::int64_t first = turn - turn % (threads * longest_run);
  const std::int64_t run = std::min(longest_run, (tasks - first) / threads);
  const std::int64_t place = turn - first;
  return place < run * threads ? first + place % threads * run + place / threads : turn;
}

}  // namespace tamis::io
