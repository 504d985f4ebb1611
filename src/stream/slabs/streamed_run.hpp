// From sources to a sink under a budget of host memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stream/slabs/file_sweep.hpp"
#include "stream/tiles/tiled_run.hpp"

namespace tamis {

/// How streamed runs went.
struct StreamLog {
  /// The slabs and the memory of the latest, in a line.
  std::string slabs;
  std::vector<std::string> notes;
  StageSeconds seconds;
};

/// The program's code and stacks count towards a limit on the process too. Small budgets cannot spare room for them.
std::int64_t spared_for_code(std::int64_t budget);

/// Computes `region` of the graph's result, within the context's budget rather than `options.limit`, and never in
/// place. The graph's GPU must be current. It does not commit the sink.
void run_streamed(const KernelGraph& graph, const Region& region, Ends ends, const Context& context,
                  const RunOptions& options, StreamLog& log);

/// The note that an image went through a spool.
std::string spool_note(const char* what, const Description& image);

}  // namespace tamis
