#include "side_by_side.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <mutex>

#include "core/arithmetic.hpp"
#include "core/resources.hpp"
#include "interrupt.hpp"
#include "progress.hpp"

namespace tamis::cli {

namespace {

/// A larger image keeps all threads busy by itself.
constexpr std::int64_t largest_small_bytes = 32 * mib;
constexpr std::int64_t least_lane_bytes = 64 * mib;

}  // namespace

std::vector<std::optional<Done>> run_side_by_side(std::span<const Job> jobs, const syntax::ParsedPipeline& words,
                                                  const Settings& settings, const Context& context,
                                                  const std::string& label) {
  std::vector<std::optional<Done>> results(jobs.size());
  std::vector<std::size_t> small;
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    std::error_code is_no_file;
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(jobs[i].input, is_no_file));
    if (is_no_file || size > largest_small_bytes) continue;
    small.push_back(i);
    bytes += size;
  }
  ThreadPool& pool = thread_pool(context);
  const std::int64_t budget = memory_budget(context);
  const auto lanes = std::min<std::int64_t>({pool.threads(), budget / least_lane_bytes, std::ssize(small)});
  if (lanes < 2) return results;

  Settings share = settings;
  share.context = {
      .device = Device::cpu(), .threads = static_cast<int>(pool.threads() / lanes), .memory = budget / lanes};
  share.quiet = true;
  ProgressBar bar(label, bytes, settings);
  const Progress progress = bar.watching(context).progress();
  std::mutex drawing;
  std::atomic<std::size_t> next = 0;
  pool.for_each(lanes, [&](std::int64_t /*lane*/) {
    // Each has its own, since a second input is read by one thread at a time.
    std::optional<Worker> worker;
    for (std::size_t turn = next++; turn < small.size(); turn = next++) {
      check_interrupt();
      try {
        if (!worker) worker.emplace(words, share, "");
        results[small[turn]] =
            worker->run_if_small(jobs[small[turn]], std::min(largest_small_bytes, budget / lanes / 4));
      } catch (const std::exception&) {
        worker.reset();
      }
      if (const std::unique_lock lock(drawing, std::try_to_lock); lock) {
        progress(static_cast<double>(turn + 1) / static_cast<double>(small.size()));
      }
    }
  });
  return results;
}

}  // namespace tamis::cli
