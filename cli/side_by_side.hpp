// The small files of a batch, several at a time. Opening, decoding and closing one leave all threads but one idle.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "worker.hpp"

namespace tamis::cli {

/// Runs those of the jobs that are small, on the CPU, and shares the threads and the memory of `context` among them.
/// The result is empty for each that is still to be run: it is large, or has failed, perhaps for want of memory.
std::vector<std::optional<Done>> run_side_by_side(std::span<const Job> jobs, const syntax::ParsedPipeline& words,
                                                  const Settings& settings, const Context& context,
                                                  const std::string& label);

}  // namespace tamis::cli
