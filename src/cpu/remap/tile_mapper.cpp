#include "cpu/remap/tile_mapper.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/arithmetic.hpp"
#include "cpu/remap/tuning.hpp"
#include "cpu/rows/prefetch.hpp"
#include "cpu/rows/rows.hpp"
#include "cpu/simd.hpp"
#include "plan/remap/blend.hpp"

namespace tamis::cpu {

namespace {

constexpr std::size_t x_axis = 2;
constexpr InSpace<std::int64_t> patch_strides{16, 4, 1};
constexpr std::int64_t patch_samples = 64;

DType box_type(const Step& step) { return remap_rule_of(step).taps() == 1 ? step.in_type : step.work_type; }

std::int64_t rows_of(const Region& tile) { return tile[slot_z].size() * tile[slot_y].size(); }

/// The first sample of the row with that number.
Extents row_start(const Region& tile, std::int64_t row, std::int64_t c) {
  const std::int64_t height = tile[slot_y].size();
  return {tile[slot_t].begin, c, tile[slot_z].begin + row / height, tile[slot_y].begin + row % height,
          tile[slot_x].begin};
}

}  // namespace

TileMapper::Places::Places(const Step& step, const TileRoom& room)
    : box_samples(std::max(room.box_samples, std::min(count(room.tile), tuning::patched_outputs) * patch_samples)) {
  std::int64_t used = 0;
  const auto take = [&](std::int64_t bytes) { return std::exchange(used, used + pitch_for(bytes)); };
  const std::int64_t width = round_up(room.tile[slot_x], remap_block);
  const std::int64_t rows = room.tile[slot_z] * room.tile[slot_y];
  const RemapRule& rule = remap_rule_of(step);
  for (std::size_t a = 0; a < along.size(); ++a) {
    along[a] = take(8 * width);
    positions[a] = take(a >= rule.first_displaced() ? 8 * width * rows : 0);
    fractions[a] = take(8 * width);
  }
  starts = take(rule.displacements.empty() ? 0 : 8 * rows);
  offsets = take(4 * width);
  results = take(8 * width);
  box = take((box_samples + 4) * size_of(box_type(step)));
  end = used;
}

std::int64_t TileMapper::bytes(const Step& step, const TileRoom& room) { return Places(step, room).end; }

TileMapper::TileMapper(const Step& step, const TileRoom& room, Inputs in, const Window& out, std::byte* memory)
    : step_(step),
      rule_(remap_rule_of(step)),
      kernels_(TAMIS_FOR_SIMD(remap_kernels)),
      in_(in),
      out_(out),
      memory_(memory),
      places_(step, room),
      dtype_(box_type(step)),
      source_{in.front(), step.in_extents, borders_, rule_.value} {
  for (std::size_t a = 0; a < space_slots.size(); ++a) borders_[space_slots[a]] = rule_.axes[a].border;
  for (std::size_t k = 0; k < narrow_weights_.size(); ++k) narrow_weights_[k] = rule_.weights[k / 4][k % 4];
  // Axes with one tap may leave their fractions at 0, and loads that run past a row must meet no slow subnormal
  // numbers.
  std::memset(memory, 0, places_.end);
}

void TileMapper::compute(const Region& tile) {
  const InSpace<Interval> box = survey(tile);
  if (std::ranges::any_of(box, [](Interval side) { return side.size() <= 0; })) return fill(tile);
  double samples = 1;
  for (const Interval side : box) samples *= static_cast<double>(side.size());
  const std::int64_t outputs = rows_of(tile) * tile[slot_x].size();
  if (samples <= static_cast<double>(std::min(places_.box_samples, outputs * tuning::sparse_box_ratio))) {
    return compute_from_box(tile, box);
  }
  if (rows_of(tile) == 1 && outputs <= tuning::patched_outputs) return compute_from_patches(tile);
  const Slot across = tile[slot_z].size() >= tile[slot_y].size() ? slot_z : slot_y;
  const std::int64_t longest_row = std::max(tuning::patched_outputs, rows_of(tile) > 1 ? 2 * tile[across].size() : 0);
  const Slot slot = tile[slot_x].size() > longest_row ? slot_x : across;
  Region first = tile;
  Region second = tile;
  first[slot].end = second[slot].begin = tile[slot].begin + tile[slot].size() / 2;
  compute(first);
  compute(second);
}

// The samples that fill a row up to a block repeat its last, so that they have taps in the box too.
InSpace<Interval> TileMapper::survey(const Region& tile) {
  axes_ = rule_.axes_at(tile[slot_t].begin);
  pitch_ = round_up(tile[slot_x].size(), remap_block);
  is_all_placed_ = true;
  InSpace<Interval> box{};
  for (std::size_t a = 0; a < box.size(); ++a) {
    const RemapAxis& axis = axes_[a];
    auto* const along = at<double>(places_.along[a]);
    for (std::int64_t i = 0; i < pitch_; ++i) {
      along[i] = axis.row.slopes[x_axis] * static_cast<double>(std::min(tile[slot_x].begin + i, tile[slot_x].end - 1));
    }
    const Range positions = a >= rule_.first_displaced() ? displace(a, tile) : axis.row.over(in_space(tile));
    is_all_placed_ = is_all_placed_ && axis.has(positions.low) && axis.has(positions.high);
    box[a] = axis.indices(positions);
  }
  return box;
}

Range TileMapper::displace(std::size_t a, const Region& tile) {
  const Window& field = in_[1 + a - rule_.first_displaced()];
  const RemapAxis& axis = axes_[a];
  const std::int64_t width = tile[slot_x].size();
  auto* const starts = at<double>(places_.starts);
  auto* const rows = at<double>(places_.positions[a]);
  for (std::int64_t row = 0; row < rows_of(tile); ++row) {
    if (const std::int64_t later = row + tuning::remap_rows_ahead; later < rows_of(tile)) {
      prefetch_bytes(field.at(row_start(tile, later, tile[slot_c].begin)), width * size_of(field.dtype));
    }
    const Extents start = row_start(tile, row, tile[slot_c].begin);
    double* const numbers = rows + row * pitch_;
    load_row(field.at(start), {field.dtype, field.strides[slot_x]}, width, reinterpret_cast<std::byte*>(numbers),
             DType::float64);
    std::fill(numbers + width, numbers + pitch_, numbers[width - 1]);
    starts[row] = axis.row.row_start(static_cast<double>(start[slot_z]), static_cast<double>(start[slot_y]));
  }
  const RowPositions line{.along = at<double>(places_.along[a]), .low = axis.domain.low, .high = axis.domain.high};
  const FoundPositions found = kernels_.displace(line, starts, rows, rows_of(tile), pitch_);
  is_all_placed_ = is_all_placed_ && found.are_all;
  return {found.least, found.greatest};
}

void TileMapper::aim(const InSpace<Interval>& box, const InSpace<std::int64_t>& strides) {
  first_varying_ = std::min(x_axis, rule_.first_displaced());
  for (std::size_t a = 0; a < lines_.size(); ++a) {
    const RemapAxis& axis = axes_[a];
    lines_[a] = {.along = at<double>(places_.along[a]),
                 .low = axis.domain.low,
                 .high = axis.domain.high,
                 .origin = static_cast<double>(box[a].begin + axis.before()),
                 .stride = static_cast<double>(strides[a]),
                 .fractions = at<void>(places_.fractions[a])};
    if (axis.taps > 1 || axis.row.slopes[x_axis] != 0) first_varying_ = std::min(first_varying_, a);
  }
}

void TileMapper::fill(const Region& tile) const {
  fill_row(rule_.value, tile[slot_x].size(), at<std::byte>(places_.results), dtype_);
  for (std::int64_t c = tile[slot_c].begin; c < tile[slot_c].end; ++c) {
    for (std::int64_t row = 0; row < rows_of(tile); ++row) store_results(row_start(tile, row, c), tile[slot_x].size());
  }
}

void TileMapper::load(const InSpace<Interval>& box, std::int64_t t, std::int64_t c) const {
  const Window& in = source_.window;
  const std::int64_t width = box[x_axis].size();
  const std::int64_t height = box[1].size();
  const std::int64_t row_bytes = width * size_of(dtype_);
  const RowFormat format{in.dtype, in.strides[slot_x]};
  const std::int64_t sample_bytes = size_of(in.dtype);
  const auto holds = [&](Slot slot, Interval side) {
    return in.spans[slot].first.contains(side.begin) && in.spans[slot].first.contains(side.end - 1);
  };
  const bool are_rows_inside = holds(slot_y, box[1]) && holds(slot_x, box[x_axis]);
  const std::int64_t row_step = in.strides[slot_y] * sample_bytes;
  const std::int64_t plane_step = in.strides[slot_z] * sample_bytes;
  const std::int64_t ahead = std::min(tuning::remap_rows_ahead, height);
  const bool prefetches = format.stride > 0 && format.stride <= 4;
  auto* to = at<std::byte>(places_.box);
  for (std::int64_t z = box[0].begin; z < box[0].end; ++z) {
    if (!are_rows_inside || !in.spans[slot_z].first.contains(z)) {
      for (std::int64_t y = box[1].begin; y < box[1].end; ++y, to += row_bytes) {
        source_.load({t, c, z, y, box[x_axis].begin}, slot_x, width, 1, to, dtype_);
      }
      continue;
    }
    const std::byte* const plane = in.at({t, c, z, box[1].begin, box[x_axis].begin});
    const bool has_next = z + 1 < box[0].end && in.spans[slot_z].first.contains(z + 1);
    for (std::int64_t y = 0; y < height; ++y, to += row_bytes) {
      if (const std::int64_t later = y + ahead; prefetches && (later < height || has_next)) {
        prefetch_bytes(plane + (later < height ? later * row_step : plane_step + (later - height) * row_step),
                       width * format.stride * sample_bytes);
      }
      if (in.dtype == dtype_ && format.stride == 1) {
        std::memcpy(to, plane + y * row_step, row_bytes);
      } else {
        load_row(plane + y * row_step, format, width, to, dtype_);
      }
    }
  }
}

void TileMapper::compute_from_box(const Region& tile, const InSpace<Interval>& box) {
  const InSpace<std::int64_t> strides{box[1].size() * box[x_axis].size(), box[x_axis].size(), 1};
  const std::int64_t width = tile[slot_x].size();
  const std::int64_t rows = rows_of(tile);
  const auto advance = [&](Extents& start) {
    if (++start[slot_y] < tile[slot_y].end) return;
    start[slot_y] = tile[slot_y].begin;
    ++start[slot_z];
  };
  aim(box, strides);
  for (std::int64_t c = tile[slot_c].begin; c < tile[slot_c].end; ++c) {
    load(box, tile[slot_t].begin, c);
    Extents start = row_start(tile, 0, c);
    Extents later = row_start(tile, tuning::remap_rows_ahead, c);
    for (std::int64_t row = 0; row < rows; ++row, advance(start), advance(later)) {
      if (out_.strides[slot_x] == 1 && row + tuning::remap_rows_ahead < rows) {
        prefetch_bytes(out_.at(later), width * size_of(out_.dtype));
      }
      if (locate(row, start)) {
        blend_row(strides, width);
      } else {
        fill_row(rule_.value, width, at<std::byte>(places_.results), dtype_);
      }
      store_results(start, width);
    }
  }
}

void TileMapper::compute_from_patches(const Region& tile) {
  aim({}, {});
  if (!locate(0, row_start(tile, 0, 0))) return fill(tile);
  const std::int64_t width = tile[slot_x].size();
  for (std::int64_t i = 0; i < pitch_; ++i)
    at<std::int32_t>(places_.offsets)[i] = std::min(i, width - 1) * patch_samples;
  for (std::int64_t c = tile[slot_c].begin; c < tile[slot_c].end; ++c) {
    for (std::int64_t i = 0; i < width; ++i) {
      InSpace<Interval> taps{};
      for (std::size_t a = 0; a < taps.size(); ++a) {
        const double position = lines_[a].start + lines_[a].along[i];
        taps[a] = axes_[a].indices({position, position});
      }
      for (std::int64_t row = 0; row < taps[0].size() * taps[1].size(); ++row) {
        const std::int64_t z = row / taps[1].size();
        const std::int64_t y = row % taps[1].size();
        const std::int64_t offset = i * patch_samples + z * patch_strides[0] + y * patch_strides[1];
        if (taps[x_axis].size() == 0) break;
        source_.load({tile[slot_t].begin, c, taps[0].begin + z, taps[1].begin + y, taps[x_axis].begin}, slot_x,
                     taps[x_axis].size(), 1, at<std::byte>(places_.box + offset * size_of(dtype_)), dtype_);
      }
    }
    blend_row(patch_strides, width);
    store_results(row_start(tile, 0, c), width);
  }
}

bool TileMapper::locate(std::int64_t row, const Extents& start) {
  double base = 0;
  for (std::size_t a = 0; a < lines_.size(); ++a) {
    RowPositions& line = lines_[a];
    if (a >= rule_.first_displaced()) {
      line.along = at<double>(places_.positions[a]) + row * pitch_;
      continue;
    }
    line.start = axes_[a].row.row_start(static_cast<double>(start[slot_z]), static_cast<double>(start[slot_y]));
    if (a >= first_varying_) continue;
    if (!axes_[a].has(line.start)) return false;
    base += (static_cast<double>(floor_of(line.start)) - line.origin) * line.stride;
  }
  const bool is_wide = rule_.taps() > 1 && dtype_ == DType::float64;
  kernels_.locate[is_wide ? 1 : 0](&lines_[first_varying_], static_cast<int>(lines_.size() - first_varying_), base,
                                   !is_all_placed_, at<std::int32_t>(places_.offsets), pitch_);
  return true;
}

void TileMapper::store_results(const Extents& start, std::int64_t width) const {
  store_at(at<void>(places_.results), dtype_, out_, start, slot_x, width, 1);
}

void TileMapper::blend_row(const InSpace<std::int64_t>& strides, std::int64_t width) const {
  if (rule_.taps() == 1) return pick_row(width);
  if (dtype_ == DType::float64) return blend_singly<double>(strides, width, false);
  const bool is_deep = axes_[0].taps > 1 && axes_[1].taps > 1;
  const RemapKernels::Blend kernel = kernels_.blend[rule_.taps() == 4 ? 1 : 0][is_deep ? 1 : 0];
  if (kernel == nullptr) return blend_singly<float>(strides, width, false);
  const std::size_t inner = axes_[1].taps > 1 ? 1 : 0;
  const RowTaps taps{at<float>(places_.box),
                     at<std::int32_t>(places_.offsets),
                     {axes_[inner].taps > 1 ? strides[inner] : 0, strides[0]},
                     {at<float>(places_.fractions[inner]), at<float>(places_.fractions[0])},
                     at<float>(places_.fractions[x_axis]),
                     axes_[x_axis].taps > 1,
                     narrow_weights_.data(),
                     static_cast<float>(rule_.value)};
  if (!kernel(taps, at<float>(places_.results), pitch_)) blend_singly<float>(strides, width, true);
}

template <class T>
void TileMapper::blend_singly(const InSpace<std::int64_t>& strides, std::int64_t width, bool only_mends) const {
  const TapWeights<T> weights = tap_weights_as<T>(rule_.weights);
  InSpace<std::int64_t> steps{};
  for (std::size_t a = 0; a < steps.size(); ++a) steps[a] = axes_[a].taps > 1 ? strides[a] : 0;
  const bool is_linear = rule_.taps() == 2;
  for (std::int64_t i = 0; i < width; ++i) {
    T& result = at<T>(places_.results)[i];
    const InSpace<T> fractions{at<T>(places_.fractions[0])[i], at<T>(places_.fractions[1])[i],
                               at<T>(places_.fractions[x_axis])[i]};
    if (fractions[x_axis] == no_place) {
      result = static_cast<T>(rule_.value);
      continue;
    }
    const T* const first = at<T>(places_.box) + at<std::int32_t>(places_.offsets)[i];
    const auto sample = [&](int z, int y, int x) { return first[z * steps[0] + y * steps[1] + x * steps[x_axis]]; };
    if (!only_mends && steps[0] == 0) {
      result = is_linear ? blend<2, false>(weights, fractions, sample) : blend<4, false>(weights, fractions, sample);
    } else if (!only_mends) {
      result = is_linear ? blend<2, true>(weights, fractions, sample) : blend<4, true>(weights, fractions, sample);
    }
    if (!std::isfinite(result)) result = weigh_plainly(axes_, weights, fractions, sample);
  }
}

void TileMapper::pick_row(std::int64_t width) const {
  const auto* const offsets = at<std::int32_t>(places_.offsets);
  const auto* const fractions = at<float>(places_.fractions[x_axis]);
  with_bits(dtype_, [&]<class Bits>(Bits) {
    Bits constant = 0;
    if (!is_all_placed_) fill_row(rule_.value, 1, reinterpret_cast<std::byte*>(&constant), dtype_);
    const Bits* const box = at<Bits>(places_.box);
    Bits* const results = at<Bits>(places_.results);
    for (std::int64_t i = 0; i < width; ++i) results[i] = fractions[i] == no_place ? constant : box[offsets[i]];
  });
}

}  // namespace tamis::cpu
