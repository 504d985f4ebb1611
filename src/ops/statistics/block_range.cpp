#include "ops/statistics/block_range.hpp"

#include <algorithm>
#include <cmath>

#include "plan/reduction.hpp"

namespace tamis {

Range block_range(const Workspace& workspace, const Block& block) {
  const DType dtype = block.window.dtype;
  const Region box = whole(extents_of(block.window.region()));
  const std::unique_ptr<Reducer> reducer = workspace.engine().start({Tally{}, box, dtype});
  reducer->add(dense_window(block.window.data, dtype, box), box, workspace.queue());
  const Summary tally = reducer->finish(workspace.queue());
  if (tally[Tally::finite] == 0) return {0, 0};
  const auto value = [&](std::int64_t key) {
    return static_cast<double>(value_of_key(static_cast<std::uint64_t>(key), dtype));
  };
  return {std::min(value(~tally[Tally::inverted_least]), 0.0), std::max(value(tally[Tally::greatest]), 0.0)};
}

double normalizing_scale(double largest, DType dtype) {
  const int most = dtype == DType::float64 ? 1000 : 120;
  return largest > 0 ? std::ldexp(1.0, std::clamp(-std::ilogb(largest), -most, most)) : 1;
}

}  // namespace tamis
