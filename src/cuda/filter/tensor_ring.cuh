// The window of 16 lines in shared memory, and its products with the weights.
#pragma once

#include "cuda/filter/tensor_pass.cuh"

namespace tamis::cuda::tensor {

/// The tiles of a step, which one warp takes.
inline constexpr int along = 4;
inline constexpr int step_length = along * side;
/// The warps of a team share a ring, and each takes a step of a stride.
inline constexpr int members = 2;
inline constexpr int stride_length = members * step_length;

class Ring {
 public:
  static constexpr int tiles(const Axis& axis) { return axis.lead(step_length) / side + members * along; }

  /// It starts so that `slide` reads whole groups of `along` tiles, which do not wrap.
  __device__ Ring(const Axis& axis, SharedTile* first, int member, bool by_moments)
      : axis_(axis),
        first_(first),
        size_(tiles(axis)),
        newest_((axis.diagonals - (by_moments ? 1 : 0)) % along + member * along) {}

  /// A tile of this step's inputs, or with -1 the one before them.
  [[nodiscard]] __device__ SharedTile& place(int tile) const {
    return first_[wrapped(newest_ + tile < 0 ? size_ - 1 : newest_ + tile)];
  }
  __device__ void advance() { newest_ = wrapped(newest_ + members * along); }

  /// With `direct_weights`: adds the first `n` tiles of the outputs that this step's inputs complete.
  template <Factor kind, int n>
  __device__ __forceinline__ void filter(const SharedTile* weights, Floats (&results)[along]) const {
    Floats sums[n];
    slide(
        axis_.diagonals, group_before(axis_.diagonals),
        [&](const SharedTile& tile) { return tile.factor<kind>(lane_); },
        [&](int d, const auto& inputs) {
          if (d == 0) each<n>([&](int tile, int i) { sums[tile][i] = 0; });
          const Halves weight = (weights++)->load(lane_);
          add_small_products<kind>(weight, inputs, sums);
          add_high_products<kind>(weight.high, inputs, sums);
        },
        // The cores round towards 0, which would add up in a longer sum.
        [&] {
          each<n>([&](int tile, int i) { results[tile][i] = fmaf(axis_.scale_out, sums[tile][i], results[tile][i]); });
        });
  }

  /// With `moment_weights`: adds the last two diagonals, if there are outputs yet. The low halves of the tiles that
  /// have then met both make way for their moments. Every member of the team calls it.
  template <Factor kind>
  __device__ __forceinline__ void take_moments(int team, const SharedTile* weights, bool has_outputs,
                                               Floats (&sums)[along]) const {
    Halves inputs[along + 1];
#pragma unroll
    for (int i = 0; i <= along; ++i) inputs[i] = place(i - 1).factor<kind>(lane_);
    const uint4 polynomials = weights[2].high[lane_];
    synchronize_team(team, members);
#pragma unroll
    for (int i = 0; i < along; ++i) place(i - 1).low[lane_] = moments_of<kind>(inputs[i], polynomials);
    if (!has_outputs) return;
#pragma unroll
    for (int d = 0; d < 2; ++d) {
      const Halves weight = weights[d].load(lane_);
      const auto own = [&](int i) -> const Halves& { return inputs[d + i]; };
      add_small_products<kind>(weight, own, sums);
      add_high_products<kind>(weight.high, own, sums);
    }
  }

  /// Adds the other diagonals, once the team has taken the moments, and scales the sums.
  template <Factor kind>
  __device__ __forceinline__ void add_moments(const SharedTile* weights, Floats (&sums)[along]) const {
    const int group = group_before(axis_.diagonals - 1);
    const uint4* next = weights[2].low + lane_;
    uint4 oldest[along];
#pragma unroll
    for (int i = 0; i < along; ++i) oldest[i] = load_matrices<kind == Factor::right>(first_[group + i].high + lane_);
    add_products<kind>(
        *next, [&](int i) -> const uint4& { return oldest[i]; }, sums);
    slide(
        axis_.diagonals - 3, group, [&](const SharedTile& tile) { return tile.low[lane_]; },
        [&](int, const auto& moments) { add_products<kind>(uint4(*(next += warp_size)), moments, sums); }, [] {});
    each<along>([&](int tile, int i) { sums[tile][i] *= axis_.scale_out; });
  }

 private:
  template <int n, class Visit>
  static __device__ __forceinline__ void each(const Visit& visit) {
#pragma unroll
    for (int i = 0; i < 8 * n; ++i) visit(i / 8, i % 8);
  }

  /// A right factor has the middle two of its registers the other way round.
  template <Factor kind>
  static __device__ __forceinline__ uint4 reordered(const uint4& factor) {
    return kind == Factor::left ? factor : uint4{factor.x, factor.z, factor.y, factor.w};
  }

  template <Factor kind>
  static __device__ __forceinline__ uint4 moments_of(const Halves& inputs, const uint4& polynomials) {
    float sums[4] = {};
    add_product(reordered<kind>(inputs.low), {polynomials.x, polynomials.y}, sums);
    add_product(reordered<kind>(inputs.high), {polynomials.x, polynomials.y}, sums);
    const unsigned upper = to_halves(sums[0], sums[1]);
    const unsigned lower = to_halves(sums[2], sums[3]);
    return reordered<kind>({upper, lower, to_halves(sums[0] - value_of<__half>(upper), sums[0]),
                            to_halves(sums[2] - value_of<__half>(lower), sums[2])});
  }

  /// Calls `add(d, inputs)` for each of so many diagonals, where d counts within groups of `along`, and `end_group()`
  /// after each of those. `inputs(i)` is what `load` made of the tile for output tile i. The first follows `group`.
  template <class Load, class Add, class EndGroup>
  __device__ __forceinline__ void slide(int diagonals, int group, const Load& load, const Add& add,
                                        const EndGroup& end_group) const {
    using Tile = decltype(load(*first_));
    Tile window[along];
#pragma unroll
    for (int i = 1; i < along; ++i) window[i - 1] = load(first_[group + i]);
    const auto add_group = [&](int count) {
      group = wrapped(group + along);
#pragma unroll
      for (int d = 0; d < along; ++d) {
        if (d > 0 && d >= count) break;
        window[(d + along - 1) % along] = load(first_[group + d]);
        add(d, [&](int i) -> const Tile& { return window[(d + i) % along]; });
      }
      end_group();
    };
#pragma unroll 1
    for (; diagonals >= along; diagonals -= along) add_group(along);
    if (diagonals > 0) add_group(diagonals);
  }

  [[nodiscard]] __device__ int wrapped(int tile) const { return tile < size_ ? tile : tile - size_; }
  [[nodiscard]] __device__ int group_before(int distance) const { return wrapped(newest_ - distance + size_); }

  const Axis& axis_;
  SharedTile* first_;
  int size_;
  int newest_;
  const int lane_ = threadIdx.x % warp_size;
};

}  // namespace tamis::cuda::tensor
