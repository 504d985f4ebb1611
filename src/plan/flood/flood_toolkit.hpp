// The watershed as the one fixed point of a local rule, so that the order of the work cannot change it.
//
// Each sample takes its water from the face neighbour whose own comes first. Water always comes after its source, and
// a source that comes earlier never gives a later level or step. So from a dry start those two only fall, to the same
// end in any order. The labels then follow from the seeds outwards.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "plan/engine.hpp"

/// nvcc unrolls by itself, and does not know this.
#ifdef __CUDACC__
#define TAMIS_UNROLL_NEIGHBOURS
#else
#define TAMIS_UNROLL_NEIGHBOURS _Pragma("GCC unroll 6")
#endif

namespace tamis {

inline constexpr std::uint32_t dry_steps = std::numeric_limits<std::uint32_t>::max();

/// How the flood has come to a sample. Its members are in the order in which they count.
template <class Real>
struct Water {
  /// The highest pass on the way.
  Real level = std::numeric_limits<Real>::infinity();
  /// The samples that it has crossed at that level. Only a seed has 0.
  std::uint32_t steps = dry_steps;
  std::uint32_t label = 0;

  [[nodiscard]] constexpr std::uint64_t rank_on_level() const { return std::uint64_t{steps} << 32 | label; }
  constexpr bool operator==(const Water& other) const {
    return level == other.level && rank_on_level() == other.rank_on_level();
  }
  constexpr bool operator<(const Water& other) const {
    return level < other.level || (level == other.level && rank_on_level() < other.rank_on_level());
  }

  /// What it becomes in a neighbour of this height. Adding 0 leaves only one kind of zero to compare by its bytes.
  [[nodiscard]] constexpr Water passed_on(Real height) const {
    const bool rises = height > level;
    const std::uint32_t further = steps < dry_steps - 1 ? steps + 1 : steps;
    return {rises ? height + 0 : level, rises ? 1 : further, label};
  }
};

/// How far the six neighbours are, before and after along z, y and x. Where there is none it is 0, which does no harm:
/// a sample's own water comes after its source's.
template <class Offset>
using Neighbours = std::array<Offset, 6>;

/// The rule, for a sample that is no seed.
template <class Real, class Offset>
constexpr Water<Real> inflow(const Water<Real>* own, const Neighbours<Offset>& around, Real height) {
  Real level = own[around[0]].level;
  TAMIS_UNROLL_NEIGHBOURS
  for (std::size_t i = 1; i < around.size(); ++i) level = own[around[i]].level < level ? own[around[i]].level : level;
  std::uint64_t rank = ~std::uint64_t{0};
  TAMIS_UNROLL_NEIGHBOURS
  for (const Offset offset : around) {
    // Without a branch, since which neighbour is lowest cannot be foreseen.
    const std::uint64_t offered = own[offset].rank_on_level() | (own[offset].level > level ? ~std::uint64_t{0} : 0);
    rank = offered < rank ? offered : rank;
  }
  const Water<Real> source{level, static_cast<std::uint32_t>(rank >> 32), static_cast<std::uint32_t>(rank)};
  return source.passed_on(height);
}

/// A dense block that is flooded.
struct Terrain {
  /// float32 or float64, which is `Real`.
  DType dtype;
  /// Samples above this are walls, as NaNs are. They stay dry.
  double highest;
  /// Along z, y and x.
  std::array<std::int64_t, 3> lengths;
  const std::byte* heights;
  std::byte* water;

  [[nodiscard]] constexpr std::int64_t samples() const { return lengths[0] * lengths[1] * lengths[2]; }
};

/// The part of a terrain whose water may change.
using OpenBox = std::array<Interval, 3>;

/// The water that a sample starts with. It returns false for a seed that is no label.
template <class Real, class Seed>
constexpr bool start_water(Water<Real>& water, Real height, Real highest, Seed seed) {
  const double value = seed;
  const bool is_label = value >= 0 && value <= dry_steps && static_cast<std::uint32_t>(seed) == seed;
  const bool springs = is_label && seed != 0 && height <= highest;
  water = springs ? Water<Real>{height + 0, 0, static_cast<std::uint32_t>(seed)} : Water<Real>{};
  return is_label;
}

template <class Real>
constexpr std::uint32_t label_in(const Water<Real>& water, Real height, Real highest, std::uint32_t unreached) {
  if (!(height <= highest)) return 0;
  return water.steps == dry_steps ? unreached : water.label;
}

class FloodToolkit {
 public:
  virtual ~FloodToolkit() = default;

  /// Leaves all dry but the seeds, which are uint32 or float64. It returns whether they all are labels.
  [[nodiscard]] virtual bool start(const Terrain& terrain, const Window& seeds, const Queue& queue) const = 0;

  /// Applies the rule until it holds in all of `open`. It takes as many bytes as the heights have.
  virtual void settle(const Terrain& terrain, const OpenBox& open, const Queue& queue) const = 0;

  /// A sample that is dry but no wall gets `unreached`.
  virtual void collect(const Terrain& terrain, std::uint32_t unreached, std::uint32_t* labels,
                       const Queue& queue) const = 0;
};

}  // namespace tamis
