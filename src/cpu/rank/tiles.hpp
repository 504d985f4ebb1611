// The frame of every rank kernel. A thread loads a tile with its border into dense scratch, where each sample of a
// window is a fixed offset, whatever the window's shape and the array's layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "core/arithmetic.hpp"
#include "cpu/passes/layout.hpp"
#include "cpu/rank/rank_kernels.hpp"
#include "cpu/rows/extended_rows.hpp"
#include "plan/engine.hpp"
#include "plan/rank/rule.hpp"

namespace tamis::cpu {

/// Rows can be so short that finding them would take longer than filtering them, were this a call or a loop.
inline std::int64_t dot(const Extents& a, const Extents& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4];
}

/// How a tile lies in scratch. Positions count from its first corner.
struct RankLayout {
  /// The channels of `tile` are interleaved, unless the window spans channels.
  RankLayout(const Rank& rank, const Extents& tile, std::int64_t key_bytes);

  [[nodiscard]] std::int64_t offset_bytes(const Extents& position) const { return size * dot(position, strides); }
  /// The samples in a row of outputs, and in all the inputs.
  [[nodiscard]] std::int64_t width() const { return outputs[slot_x] * channels; }
  [[nodiscard]] std::int64_t samples() const { return count(inputs) * channels; }
  /// Room for that many samples and the kernels' slack.
  [[nodiscard]] std::int64_t room(std::int64_t length) const { return pitch_for(length * size + rank_slack); }
  [[nodiscard]] std::int64_t output_rows() const { return count(outputs) / outputs[slot_x]; }

  std::int64_t size;
  std::int64_t channels;
  /// These do not count interleaved channels.
  Extents outputs;
  Extents inputs{};
  /// Of the inputs, in samples.
  Extents strides{};
};

/// Calls `visit` with each position in a box, with x fastest, that is 0 along the slot `held`.
void for_each_line(const Extents& box, Slot held, const std::function<void(const Extents&)>& visit);
/// Moves on in that order, and says whether the box had another position.
inline bool next_line(Extents& position, const Extents& box, Slot held) {
  for (std::size_t slot = slot_count; slot-- > 0; position[slot] = 0) {
    if (slot != held && ++position[slot] < box[slot]) return true;
  }
  return false;
}

/// A tile under way: it loads samples as keys, and stores keys as samples.
class RankTile : public RankLayout {
 public:
  /// `spare` has room for a row of outputs.
  RankTile(const Step& step, const KeyKernels& kernels, const KeyCode& code, const Window& in, const Window& out,
           const Region& region, std::byte* spare);

  /// Where the part of a row is that lies in the array. Null unless its samples are dense and need no converting.
  [[nodiscard]] const std::byte* inner_samples(const Extents& position) const {
    const auto has = [&](Slot slot) { return inner_[slot].contains(position[slot]); };
    if (!(has(slot_y) && has(slot_z) && has(slot_c) && has(slot_t))) return nullptr;
    return source_.window.data + (first_inner_ + dot(position, source_.window.strides)) * size;
  }
  [[nodiscard]] std::int64_t input_pitch() const { return source_.window.strides[slot_y] * size; }
  /// Where a kernel may put a row of keys itself, or null if it needs `store_row`.
  [[nodiscard]] std::byte* direct_row(const Extents& position) const;
  [[nodiscard]] std::int64_t direct_pitch(Slot slot) const { return out_.strides[slot] * size; }

  void load_row(const Extents& position, std::byte* to) const;
  void load(std::byte* to) const;
  void store_row(const Extents& position, const std::byte* keys) const;
  /// The largest of some rows of keys, which it may put in `room` on the way.
  void store_largest(const Extents& position, std::span<const std::byte* const> rows, std::byte* room,
                     const std::byte* ahead) const;
  /// From rows that are `pitch` bytes apart, in the order of `for_each_line`.
  void store(const std::byte* keys, std::int64_t pitch) const;

 private:
  [[nodiscard]] Extents input_at(const Extents& position) const;
  [[nodiscard]] Extents output_at(const Extents& position) const;
  [[nodiscard]] std::byte* output_row(const Extents& position) const {
    return first_output_ + dot(position, out_.strides) * size;
  }
  void load_extended(const Extents& position, Interval along, std::byte* row) const;

  const Rank& rank_;
  const KeyKernels& kernels_;
  const KeyCode& code_;
  Extended source_;
  const Window& out_;
  const Region& region_;
  std::byte* spare_;
  /// The positions of the inputs that `inner_samples` finds, and where the first row's would be in the window.
  Region inner_{};
  std::int64_t first_inner_ = 0;
  std::byte* first_output_;
  const RowKernels& rows_ = row_kernels_for(DType::float32);
  bool is_dense_;
  bool streams_;
};

class RankKernel : public UnaryKernel {
 public:
  explicit RankKernel(const Step& step);

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& out, int threads) const final;

 protected:
  /// The most outputs of a tile in an array of these extents. By default its inputs fill the cache.
  [[nodiscard]] virtual Extents tile_for(const Extents& out) const;
  /// What a thread needs. It does not fall as a tile grows.
  [[nodiscard]] virtual std::int64_t bytes_for(const RankLayout& layout) const = 0;
  virtual void compute_tile(const RankTile& tile, std::byte* memory) const = 0;

  [[nodiscard]] const Rank& rank() const { return std::get<Rank>(step_.rule); }
  [[nodiscard]] std::int64_t channels_for(const Extents& out) const;

  Step step_;
  std::int64_t key_bytes_;
  KeyCode code_;
  const KeyKernels& kernels_;
  /// What the kernel's own tables hold.
  std::int64_t table_bytes_ = 0;

 private:
  void compute(const Window& in, const Window& out, const Queue& queue) const final;
  [[nodiscard]] Tiling tiling_of(const Region& region, int threads) const;
  [[nodiscard]] std::int64_t threads_for(const Extents& out, int threads) const;
  [[nodiscard]] std::int64_t thread_bytes(const Extents& tile) const;
};

const RankKernels& rank_kernels_in_use();

/// Where tables by the size of a key have `dtype`.
int key_index(DType dtype);

}  // namespace tamis::cpu
