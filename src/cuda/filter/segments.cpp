#include "cuda/filter/segments.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "cuda/runtime/limits.hpp"
#include "cuda/tuning.hpp"

namespace tamis::cuda {

Segments::Segments(const Step& step, Slot slot, const Window& in, const Window& out)
    : batch(batch_of(in, out, {&slot, 1})), axis(axis_map(step, std::get<Passes>(step.rule), slot, in, out)) {
  const auto& passes = std::get<Passes>(step.rule);
  const auto& filter = std::get<Filter>(passes.along[slot]->rule);
  anchor = filter.anchor;
  taps = static_cast<int>(filter.weights.size());
  value = static_cast<float>(passes.value);
  const Batch::Dimension& fastest = batch.dimensions[0];
  is_along_memory = fastest.count < 8 || std::abs(axis.out_stride) < std::abs(fastest.stride.out);
}

Segments Segments::cut(int line_count, int most_threads, int granule, int granules_per_thread) const {
  constexpr int warp = 32;
  Segments result = *this;
  result.line_bits = std::countr_zero(static_cast<unsigned>(line_count));
  result.start = axis.out.begin / granule * granule;
  const std::int64_t outputs = axis.out.end - result.start;
  const int per_thread = granules_per_thread * granule;
  result.length = round_up(even_tile(outputs, most_threads / line_count * per_thread, granule), granule);
  result.count = static_cast<unsigned>(ceil_div(outputs, result.length));
  result.threads = round_up(line_count * ceil_div(result.length, per_thread), warp);

  const int spacing = warp / line_count;
  result.pitch = (ceil_div(result.inputs(), spacing) | 1) * spacing;
  result.parts = std::max(result.threads / (is_along_memory ? warp : 1) / line_count, 1);
  const auto share_of = [&](int all) {
    // Odd parts use different banks.
    return is_along_memory ? round_up(ceil_div(all, result.parts), warp) : ceil_div(all, result.parts) | 1;
  };
  result.staged_share = share_of(result.inputs());
  result.stored_share = share_of(result.length);
  if (is_along_memory) return result;
  result.batch.pad(line_count);
  if (result.count > 1 && result.batch.size > line_count << tuning::neighbour_bits) {
    result.neighbour_bits = tuning::neighbour_bits;
  }
  return result;
}

}  // namespace tamis::cuda
