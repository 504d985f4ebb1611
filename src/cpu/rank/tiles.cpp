#include "cpu/rank/tiles.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "cpu/rank/tuning.hpp"
#include "cpu/rows/items.hpp"
#include "cpu/rows/prefetch.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"

namespace tamis::cpu {

namespace {

bool changes_bits(const KeyCode& code) { return code.flip != 0; }

bool has_dense_rows(const Window& window, std::int64_t channels) {
  return RowFormat{window.dtype, window.strides[slot_x], channels, window.strides[slot_c]}.is_dense();
}

Extents within(Extents tile, const Extents& out) {
  for (const Slot slot : all_slots) tile[slot] = std::min(tile[slot], out[slot]);
  return tile;
}

}  // namespace

const RankKernels& rank_kernels_in_use() { return TAMIS_FOR_SIMD(rank_kernels); }

int key_index(DType dtype) { return std::countr_zero(static_cast<unsigned>(size_of(dtype))); }

RankLayout::RankLayout(const Rank& rank, const Extents& tile, std::int64_t key_bytes)
    : size(key_bytes), channels(rank.size[slot_c] == 1 ? tile[slot_c] : 1), outputs(tile) {
  outputs[slot_c] /= channels;
  std::int64_t stride = channels;
  for (std::size_t slot = slot_count; slot-- > 0; stride *= inputs[slot]) {
    inputs[slot] = outputs[slot] + rank.size[slot] - 1;
    strides[slot] = stride;
  }
}

void for_each_line(const Extents& box, Slot held, const std::function<void(const Extents&)>& visit) {
  Extents position{};
  for (bool is_inside = true; is_inside; is_inside = next_line(position, box, held)) visit(position);
}

RankTile::RankTile(const Step& step, const KeyKernels& kernels, const KeyCode& code, const Window& in,
                   const Window& out, const Region& region, std::byte* spare)
    : RankLayout(std::get<Rank>(step.rule), extents_of(region), size_of(step.out_type)),
      rank_(std::get<Rank>(step.rule)),
      kernels_(kernels),
      code_(code),
      source_{in, step.in_extents, rank_.border, rank_.value},
      out_(out),
      region_(region),
      spare_(spare),
      first_output_(out.at(output_at({}))),
      is_dense_(has_dense_rows(out, channels)),
      streams_(is_dense_ && is_streamed(out) && width() * size >= tuning::rank_streamed_row) {
  if (in.dtype != out.dtype || !has_dense_rows(in, channels)) return;
  const Extents first = input_at({});
  Region inner;
  for (const Slot slot : all_slots) {
    const Interval inside{std::max<std::int64_t>(first[slot], 0),
                          std::min(first[slot] + inputs[slot], step.in_extents[slot])};
    if (inside.size() <= 0) return;
    inner[slot] = {inside.begin - first[slot], inside.end - first[slot]};
    first_inner_ += (in.spans[slot].local(inside.begin) - (slot == slot_x ? 0 : inner[slot].begin)) * in.strides[slot];
  }
  inner_ = inner;
}

Extents RankTile::output_at(const Extents& position) const {
  Extents start{};
  for (const Slot slot : all_slots) start[slot] = region_[slot].begin + position[slot];
  return start;
}

Extents RankTile::input_at(const Extents& position) const {
  Extents start{};
  for (const Slot slot : all_slots) start[slot] = region_[slot].begin + position[slot] - rank_.anchor[slot];
  return start;
}

std::byte* RankTile::direct_row(const Extents& position) const {
  const bool is_direct = is_dense_ && !streams_ && !changes_bits(code_) && width() * size >= rank_slack;
  return is_direct ? output_row(position) : nullptr;
}

void RankTile::load_extended(const Extents& position, Interval along, std::byte* row) const {
  if (along.size() == 0) return;
  Extents start = input_at(position);
  start[slot_x] += along.begin;
  std::byte* const to = row + along.begin * channels * size;
  source_.load(start, slot_x, along.size(), channels, to, out_.dtype);
  if (changes_bits(code_)) kernels_.encode(to, to, along.size() * channels, code_);
}

void RankTile::load_row(const Extents& position, std::byte* to) const {
  const std::byte* const samples = inner_samples(position);
  if (samples == nullptr) return load_extended(position, {0, inputs[slot_x]}, to);
  const Interval inner = inner_[slot_x];
  const std::int64_t pixel = channels * size;
  if (changes_bits(code_)) {
    kernels_.encode(samples, to + inner.begin * pixel, inner.size() * channels, code_);
  } else {
    rows_.copy(samples, to + inner.begin * pixel, inner.size() * pixel);
  }
  const auto load_margin = [&](Interval margin, std::int64_t edge) {
    // The general way takes as long as the filter on a row of some hundred samples.
    if (rank_.border[slot_x] != Border::replicate) return load_extended(position, margin, to);
    if (margin.size() > 0) copy_items(to + edge * pixel, 0, to + margin.begin * pixel, pixel, margin.size(), pixel);
  };
  load_margin({0, inner.begin}, inner.begin);
  load_margin({inner.end, inputs[slot_x]}, inner.end - 1);
}

void RankTile::load(std::byte* to) const {
  // The processor does not foresee short rows.
  const std::int64_t bytes = inner_[slot_x].size() * channels * size;
  for_each_line(inputs, slot_x, [&](const Extents& position) {
    Extents later = position;
    later[slot_y] += tuning::rank_rows_ahead;
    const bool looks_ahead = bytes <= tuning::rank_short_row && later[slot_y] < inputs[slot_y];
    if (const std::byte* const row = looks_ahead ? inner_samples(later) : nullptr) prefetch_bytes(row, bytes);
    load_row(position, to + offset_bytes(position));
  });
}

void RankTile::store_row(const Extents& position, const std::byte* keys) const {
  if (changes_bits(code_)) {
    if (is_dense_ && !streams_) return kernels_.decode(keys, output_row(position), width(), code_);
    kernels_.decode(keys, spare_, width(), code_);
    keys = spare_;
  }
  if (streams_) return rows_.stream(keys, output_row(position), width() * size);
  store_at(keys, out_.dtype, out_, output_at(position), slot_x, outputs[slot_x], channels);
}

void RankTile::store_largest(const Extents& position, std::span<const std::byte* const> rows, std::byte* room,
                             const std::byte* ahead) const {
  const std::int64_t bytes = width() * size;
  std::byte* const to = output_row(position);
  const bool is_in_pieces = (reinterpret_cast<std::intptr_t>(to) | bytes) % 16 == 0;
  if (is_dense_ && bytes >= rank_slack && (is_in_pieces || !streams_)) {
    return kernels_.store_largest(rows.data(), std::ssize(rows), to, width(), ahead, code_, streams_);
  }
  kernels_.largest(rows.data(), std::ssize(rows), room, width(), ahead);
  store_row(position, room);
}

void RankTile::store(const std::byte* keys, std::int64_t pitch) const {
  for_each_line(outputs, slot_x, [&](const Extents& position) {
    store_row(position, keys);
    keys += pitch;
  });
}

RankKernel::RankKernel(const Step& step)
    : step_(step),
      key_bytes_(size_of(step.out_type)),
      code_(key_code_of(step)),
      kernels_(rank_kernels_in_use().keys[key_index(step.out_type)]) {}

std::int64_t RankKernel::channels_for(const Extents& out) const {
  return step_.interleaved && rank().size[slot_c] == 1 && fits_in_pixel(step_.in_extents[slot_c]) ? out[slot_c] : 1;
}

Extents RankKernel::tile_for(const Extents& out) const {
  const Extents& window = rank().size;
  const std::int64_t channels = channels_for(out);
  const auto samples = [&](const Extents& tile) { return RankLayout(rank(), within(tile, out), key_bytes_).samples(); };
  // A tile as large as the window loads no input more than twice along each slot.
  Extents tile = window;
  tile[slot_c] *= channels;
  tile[slot_x] = std::max(window[slot_x], rank_slack / key_bytes_);
  const std::int64_t most = std::max(tuning::rank_tile_samples, 4 * count(window));
  while (samples(tile) > most) {
    std::int64_t& longest = *std::ranges::max_element(tile);
    longest = ceil_div(longest, 2);
  }
  const auto doubles = [&](Slot slot, std::int64_t limit) {
    Extents larger = tile;
    larger[slot] *= 2;
    if (tile[slot] >= std::min(limit, out[slot]) || samples(larger) * key_bytes_ > tuning::rank_tile_bytes)
      return false;
    tile = larger;
    return true;
  };
  // Borders cost most while a tile is a few windows high. After that long rows gain more, as memory streams better.
  const std::int64_t row = tuning::rank_row_bytes / (channels * key_bytes_);
  for (const auto& [windows, width] : {std::pair(2, row / 8), std::pair(4, row), std::pair(256, row)}) {
    for (bool has_grown = true; has_grown;) {
      has_grown = doubles(slot_x, out[slot_y] == 1 ? out[slot_x] : width);
      for (const Slot slot : {slot_y, slot_z, slot_t, slot_c}) {
        if (slot == slot_y || window[slot] > 1) has_grown |= doubles(slot, windows * window[slot]);
      }
    }
  }
  return tile;
}

std::int64_t RankKernel::threads_for(const Extents& out, int threads) const {
  const double work = static_cast<double>(count(out)) * (rank().cost + static_cast<double>(tuning::sample_work));
  return static_cast<std::int64_t>(
      std::min(static_cast<double>(threads), 1 + work / static_cast<double>(tuning::thread_work)));
}

// Tiles come from the whole array, so that a smaller part of it never needs more scratch.
Tiling RankKernel::tiling_of(const Region& region, int threads) const {
  const std::int64_t workers = threads_for(extents_of(region), threads);
  Extents tile = within(tile_for(step_.out_extents), extents_of(region));
  for (const Slot slot : {slot_t, slot_z, slot_y}) {
    while (workers > 1 && Tiling(region, tile).size() < 2 * workers && tile[slot] >= 2 * rank().size[slot]) {
      tile[slot] = ceil_div(tile[slot], 2);
    }
  }
  return {region, tile};
}

std::int64_t RankKernel::thread_bytes(const Extents& tile) const {
  const RankLayout layout(rank(), tile, key_bytes_);
  return layout.room(layout.width()) + round_up(bytes_for(layout), 64);
}

std::int64_t RankKernel::scratch_bytes(const Extents& out, int threads) const {
  const std::int64_t workers = std::min(threads_for(out, threads), tiling_of(whole(out), threads).size());
  return table_bytes_ + workers * thread_bytes(within(tile_for(step_.out_extents), out));
}

void RankKernel::compute(const Window& in, const Window& out, const Queue& queue) const {
  const int threads = queue.pool.threads();
  const Tiling tiling = tiling_of(out.region(), threads);
  const std::int64_t workers = std::min(threads_for(extents_of(out.region()), threads), tiling.size());
  const std::int64_t bytes = thread_bytes(tiling.largest());
  const Scratch scratch = queue.allocate(workers * bytes);
  std::atomic<std::int64_t> next = 0;
  queue.pool.for_each(workers, [&](std::int64_t worker) {
    std::byte* const memory = scratch.get() + worker * bytes;
    for (std::int64_t i = next++; i < tiling.size(); i = next++) {
      const Region region = tiling[i];
      const RankTile tile(step_, kernels_, code_, in, out, region, memory);
      compute_tile(tile, memory + tile.room(tile.width()));
    }
    row_kernels_for(DType::float32).finish_streaming();
  });
}

}  // namespace tamis::cpu
