// The stage for a pass across rows or across slices. It keeps the inputs of its window in a ring.
#pragma once

#include "cpu/passes/line_pass.hpp"
#include "cpu/passes/reader.hpp"
#include "cpu/passes/stage.hpp"

namespace tamis::cpu {

class Across final : public Stage {
 public:
  /// `reader` is `source` if that is a reader, and otherwise null. No box exceeds `most`.
  Across(const Setup& setup, const LinePass& pass, Stage& source, Reader* reader, const Sizes& most, Arena& arena);

  void start(const Box& box, const Extents& corner) override;
  void produce(const Part& part, const RowBuffer& buffer) override;

 private:
  /// Rows by an index along the pass and one along the other direction.
  struct RowGrid {
    std::byte* data = nullptr;
    std::int64_t step = 0;
  };

  /// Whether reading the input where it lies is faster than copying it into the ring.
  [[nodiscard]] bool prefers_input() const;
  /// In bytes, for the input where it lies.
  [[nodiscard]] std::int64_t prefetch_distance() const;
  void tabulate();
  void fetch(Interval reach);
  void compute(Interval outputs, Interval others, const RowBuffer& buffer);
  [[nodiscard]] RowBuffer buffer_on(const RowGrid& grid, std::int64_t index, std::int64_t other) const;
  [[nodiscard]] Part part_of(Interval along, Interval others) const;

  const Setup& setup_;
  const LinePass& pass_;
  Stage& source_;
  Reader* reader_;
  Direction along_;
  Direction other_;
  /// The outputs computed at once, and the inputs asked for at once.
  std::int64_t advance_;
  std::int64_t ahead_;
  /// Whether the ring holds whole slices of the tile, and not just the rows of one part.
  bool keeps_slices_;
  std::int64_t pitch_;
  std::int64_t capacity_;
  std::int64_t depth_;
  RowGrid ring_;
  RowGrid constant_;
  /// A run of outputs, waiting to be asked for.
  RowGrid waiting_;
  /// For each index along the other direction.
  RowGrid carried_;
  /// Where each input of the tile lies, once it is fetched.
  const std::byte** table_;

  Box box_{};
  std::int64_t width_ = 0;
  Interval reach_;
  /// The part of the reach that the source gives; the rest is the constant, or repeats its ends.
  Interval given_;
  bool borrows_ = false;
  Stored stored_ = Stored::work;
  Interval others_;
  std::int64_t fetched_ = 0;
  Interval run_;
};

}  // namespace tamis::cpu
