// A row of a deskewed light sheet is a weighted sum of up to four rows of the input.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <optional>

#include "core/arithmetic.hpp"
#include "cpu/passes/layout.hpp"
#include "cpu/remap/remap.hpp"
#include "cpu/remap/tuning.hpp"
#include "cpu/rows/extended_rows.hpp"
#include "cpu/rows/rows.hpp"
#include "plan/remap/rule.hpp"
#include "plan/steps/border.hpp"

namespace tamis::cpu {

namespace {

class SheetKernel final : public UnaryKernel {
 public:
  explicit SheetKernel(const Step& step)
      : step_(step),
        rule_(remap_rule_of(step)),
        slide_(rule_.slide.value_or(0)),
        kernels_(row_kernels_for(step.work_type)),
        dtype_(rule_.taps() == 1 ? step.in_type : step.work_type) {
    for (std::size_t a = 0; a < space_slots.size(); ++a) borders_[space_slots[a]] = rule_.axes[a].border;
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& out, int threads) const override {
    return workers_for(out, threads) * rows * pitch_of(out);
  }

 private:
  /// Of a thread's scratch: the inputs, and then the result.
  static constexpr std::int64_t rows = 5;

  static std::int64_t workers_for(const Extents& out, int threads) {
    return std::min<std::int64_t>(threads, ceil_div(count(out), 4 * tuning::remap_thread_samples));
  }

  [[nodiscard]] std::int64_t pitch_of(const Extents& out) const {
    return pitch_for(std::min(out[slot_x], tuning::sheet_width) * size_of(dtype_));
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const Extents extents = extents_of(out.region());
    const Tiling tiling(out.region(), {1, 1, tuning::sheet_planes, tuning::sheet_rows, tuning::sheet_width});
    const std::int64_t workers = workers_for(extents, queue.pool.threads());
    const std::int64_t pitch = pitch_of(extents);
    const Scratch scratch = queue.allocate(workers * rows * pitch);
    std::atomic<std::int64_t> next = 0;
    queue.pool.for_each(workers, [&](std::int64_t worker) {
      std::byte* const memory = scratch.get() + worker * rows * pitch;
      std::memset(memory, 0, rows * pitch);
      for (std::int64_t i = next++; i < tiling.size(); i = next++) {
        const Region tile = tiling[i];
        for (std::int64_t z = tile[slot_z].begin; z < tile[slot_z].end; ++z) {
          for (std::int64_t y = tile[slot_y].begin; y < tile[slot_y].end; ++y) {
            const Extents start{tile[slot_t].begin, tile[slot_c].begin, z, y, tile[slot_x].begin};
            make_row(in, start, tile[slot_x].size(), memory, pitch);
            store_at(memory + (rows - 1) * pitch, dtype_, out, start, slot_x, tile[slot_x].size(), 1);
          }
        }
      }
    });
  }

  void make_row(const Window& in, const Extents& start, std::int64_t width, std::byte* memory,
                std::int64_t pitch) const {
    std::array<Extents, 4> sources{};
    std::array<double, 4> weights{};
    std::int64_t taps = 0;
    std::int64_t constants = 0;
    for (const SheetTap& tap :
         sheet_taps(rule_.axes[0].row, rule_.axes[1].row, slide_, rule_.taps() == 1, start[slot_z], start[slot_y])) {
      if (tap.weight == 0) continue;
      Extents& source = sources[taps] = start;
      source[slot_z] = border_index(tap.plane, step_.in_extents[slot_z], borders_[slot_z]);
      source[slot_y] = border_index(tap.row, step_.in_extents[slot_y], borders_[slot_y]);
      if (source[slot_z] == outside || source[slot_y] == outside) ++constants;
      weights[taps++] = tap.weight;
    }
    std::byte* const result = memory + (rows - 1) * pitch;
    if (constants == taps) return fill_row(rule_.value, width, result, dtype_);
    const RowFormat format{in.dtype, in.strides[slot_x]};
    if (taps == 1) return load_row(in.at(sources[0]), format, width, result, dtype_);

    const bool is_plain = constants == 0 && format.is_dense() && width >= kernels_.lanes;
    const std::optional<Stored> stored = is_plain ? stored_as(in.dtype, dtype_) : std::nullopt;
    std::array<const std::byte*, 4> table{};
    std::array<float, 4> narrow_weights{};
    for (std::int64_t k = 0; k < taps; ++k) {
      narrow_weights[k] = static_cast<float>(weights[k]);
      table[k] = stored ? in.at(sources[k]) : memory + k * pitch;
      if (stored) continue;
      if (sources[k][slot_z] == outside || sources[k][slot_y] == outside) {
        fill_row(rule_.value, width, memory + k * pitch, dtype_);
      } else {
        load_row(in.at(sources[k]), format, width, memory + k * pitch, dtype_);
      }
    }
    const void* const typed =
        dtype_ == DType::float32 ? static_cast<const void*>(narrow_weights.data()) : weights.data();
    kernels_.weigh({typed, taps}, {table.data(), 0, stored.value_or(Stored::work)}, {result, pitch}, 1,
                   std::max(width, kernels_.lanes));
  }

  Step step_;
  const RemapRule& rule_;
  double slide_;
  const RowKernels& kernels_;
  /// Of the scratch.
  DType dtype_;
  PerSlot<Border> borders_{};
};

}  // namespace

std::unique_ptr<Kernel> prepare_sheet(const Step& step) { return std::make_unique<SheetKernel>(step); }

}  // namespace tamis::cpu
