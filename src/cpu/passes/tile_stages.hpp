// One thread's stages for a recipe, from the input window to the output window.
#pragma once

#include <array>
#include <optional>

#include "cpu/passes/across.hpp"
#include "cpu/passes/along.hpp"
#include "cpu/passes/exact_mean.hpp"
#include "cpu/passes/reader.hpp"
#include "cpu/passes/recipe.hpp"

namespace tamis::cpu {

class TileStages {
 public:
  /// No tile exceeds `most`. It takes no memory but the arena's.
  TileStages(const Recipe& recipe, const Layout& layout, const Window& in, const Sizes& most, Arena& arena);
  TileStages(const TileStages&) = delete;
  TileStages& operator=(const TileStages&) = delete;

  /// What the constructor takes from its arena.
  static std::int64_t scratch_bytes(const Recipe& recipe, const Layout& layout, const Sizes& most);

  void compute(const Region& tile, const Window& out);

 private:
  struct Term {
    std::optional<Reader> reader;
    std::optional<ExactMean> exact;
    std::array<std::optional<Across>, 2> across;
    std::optional<AlongShifted> shifted;
    std::optional<AlongPermuted> permuted;
    std::optional<AlongTransposed> transposed;
    Stage* last = nullptr;
    /// No part holds slices from both sides of a multiple of this, unless it is 0.
    std::int64_t slice_run = 0;
  };

  void build(Term& term, std::span<const LinePass> passes, const Window& in, const Sizes& most, Arena& arena);
  void produce(const Part& part, const RowBuffer& buffer, std::int64_t width);

  const Recipe& recipe_;
  Setup setup_;
  std::array<Term, direction_count> terms_;
  std::int64_t row_batch_;
  /// Whether the last stage heeds `RowBuffer::streamed`, and `RowBuffer::type`.
  bool last_streams_ = false;
  bool last_converts_ = false;
  RowBuffer results_;
  /// For the terms after the first.
  std::array<RowBuffer, direction_count - 1> later_terms_{};
};

}  // namespace tamis::cpu
