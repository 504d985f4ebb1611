#include "cuda/device/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "cuda/runtime/limits.hpp"

namespace tamis::cuda {

namespace {

Offsets strides_bytes(const Window& in, const Window& out, Slot slot) {
  return {in.strides[slot] * size_of(in.dtype), out.strides[slot] * size_of(out.dtype)};
}

}  // namespace

AxisMap axis_map(const Step& step, Slot slot, Border border, const Window& in, const Window& out) {
  const Offsets stride = strides_bytes(in, out, slot);
  return {step.in_extents[slot], border, in.spans[slot], stride.in, out.spans[slot].first, stride.out};
}

AxisMap axis_map(const Step& step, const Passes& passes, Slot slot, const Window& in, const Window& out) {
  return axis_map(step, slot, passes.along[slot] ? passes.along[slot]->border : Border::replicate, in, out);
}

Batch batch_of(const Window& in, const Window& out, std::span<const Slot> worked) {
  Batch batch{in.data, out.data, in.dtype, out.dtype};
  auto slots = all_slots;
  std::ranges::sort(slots, {}, [&](Slot slot) { return std::abs(out.strides[slot]); });
  for (const Slot slot : slots) {
    if (std::ranges::find(worked, slot) != worked.end()) continue;
    const Interval range = out.spans[slot].first;
    const Offsets stride = strides_bytes(in, out, slot);
    batch.in += in.spans[slot].local(range.begin) * stride.in;
    batch.size *= range.size();
    if (range.size() == 1) continue;
    if (batch.rank == 0 && slot == slot_x) batch.spare = out.spare;
    auto* last = batch.rank > 0 ? &batch.dimensions[batch.rank - 1] : nullptr;
    if (last != nullptr && stride.in == last->count * last->stride.in && stride.out == last->count * last->stride.out) {
      last->count *= range.size();
    } else {
      batch.dimensions[batch.rank++] = {range.size(), stride};
    }
  }
  return batch;
}

void Batch::pad(int granule) {
  std::int64_t& count = dimensions[0].count;
  if (rank < 2 || count < std::int64_t{8} * granule || count % granule == 0) return;
  real_count = count;
  count = round_up(count, granule);
  size = size / real_count * count;
}

int interleaved_channels(const Window& in, const Window& out, int most) {
  const auto is_interleaved = [](const Window& window) {
    return std::abs(window.strides[slot_c]) < std::abs(window.strides[slot_x]);
  };
  const std::int64_t channels = out.spans[slot_c].size();
  return channels <= most && is_interleaved(in) && is_interleaved(out) ? static_cast<int>(channels) : 1;
}

int interleaved_channels(const Step& step) {
  return step.interleaved && step.out_extents[slot_c] <= 4 ? static_cast<int>(step.out_extents[slot_c]) : 1;
}

TileLayout tile_layout(const Window& in, const Window& out, std::initializer_list<Slot> others, int channels,
                       int widest, int granule) {
  std::vector<Slot> worked(others);
  worked.push_back(slot_x);
  if (channels > 1) worked.push_back(slot_c);
  Batch batch = batch_of(in, out, worked);

  RowTiles tiles{channels, strides_bytes(in, out, slot_c)};
  if (channels > 1) batch.in += in.spans[slot_c].local(out.spans[slot_c].first.begin) * tiles.channel_stride.in;
  tiles.width = even_tile(out.spans[slot_x].size(), widest, granule);
  tiles.count = static_cast<unsigned>(ceil_div(out.spans[slot_x].size(), tiles.width));
  const Batch::Dimension& fastest = batch.dimensions[0];
  if (batch.rank > 0 && std::abs(fastest.stride.out) < std::abs(strides_bytes(in, out, slot_x).out)) {
    tiles.interleaved_items = static_cast<unsigned>(fastest.count);
  }
  return {batch, tiles};
}

}  // namespace tamis::cuda
