// What the reducing kernels are given, and their launches.
#pragma once

#include <cstdint>

#include "plan/statistics/walk.hpp"

namespace tamis::cuda {

/// What 64-bit atomics take.
using Word = unsigned long long;

/// A box of a reduction, and the summary that it is added to.
struct ReducedBox {
  GroupCells cells;
  /// 0 without a mask.
  int mask_bytes;
  std::uint64_t mask_nonzero;
  Word* summary;
  std::int64_t record_words;

  [[nodiscard]] constexpr Word* record(const GroupCells::Cell& of) const { return summary + of.group * record_words; }
};

void launch_saturation(const ReducedBox& box, KeyRange unsaturated, DType dtype, Stream stream);
void launch_tally(const ReducedBox& box, const Tally& rule, DType dtype, Stream stream);
void launch_nonzero_box(const Window& in, const Region& box, Word* record, Stream stream);
/// `table` is the rule's, in device memory.
void launch_histogram(const ReducedBox& box, const Reduction& reduction, const void* table, Stream stream);

}  // namespace tamis::cuda
