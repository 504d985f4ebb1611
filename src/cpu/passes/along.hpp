// The stages for a pass along the rows. All give the same bits.
#pragma once

#include "cpu/passes/line_pass.hpp"
#include "cpu/passes/row_border.hpp"

namespace tamis::cpu {

/// A filter that reads each row at every shift. Best for short windows, and for rows that come singly.
class AlongShifted final : public Stage {
 public:
  /// No box exceeds `most`.
  AlongShifted(const Setup& setup, const LinePass& pass, Stage& source, const Sizes& most, Arena& arena);

  void start(const Box& box, const Extents& corner) override;
  void produce(const Part& part, const RowBuffer& buffer) override;

 private:
  const Setup& setup_;
  const LinePass& pass_;
  BorderedRows inputs_;
  std::int64_t width_ = 0;
};

/// A resampling whose inputs are dealt out to the lanes of the outputs.
class AlongPermuted final : public Stage {
 public:
  /// Whether it can make this pass, and is the quickest at it.
  static bool takes(const LinePass& pass, std::int64_t lanes, std::int64_t channels);

  /// No box exceeds `most`.
  AlongPermuted(const Setup& setup, const LinePass& pass, Stage& source, const Sizes& most, Arena& arena);

  void start(const Box& box, const Extents& corner) override;
  void produce(const Part& part, const RowBuffer& buffer) override;

 private:
  void tabulate();
  /// Tabulates one more vector, for the samples from `first` on. Returns how many it takes.
  std::int64_t add_vector(std::int64_t first);

  const Setup& setup_;
  const LinePass& pass_;
  BorderedRows inputs_;
  bool permutes_;
  /// For `outputs_`.
  Picks picks_{};
  Interval outputs_{};
  std::int64_t width_ = 0;
};

/// Any pass: a batch of rows is transposed, so that the kernels for passes across rows apply, with a row in each lane.
class AlongTransposed final : public Stage {
 public:
  /// No box exceeds `most`.
  AlongTransposed(const Setup& setup, const LinePass& pass, Stage& source, const Sizes& most, Arena& arena);

  void start(const Box& box, const Extents& corner) override;
  void produce(const Part& part, const RowBuffer& buffer) override;

 private:
  void transform(const std::byte* const* in, std::byte* const* out);

  const Setup& setup_;
  const LinePass& pass_;
  Stage& source_;
  /// The rows transposed at once, and the bytes that one pixel of each takes.
  std::int64_t group_;
  std::int64_t column_bytes_;
  /// The outputs computed at once.
  std::int64_t segment_;
  RowBuffer inputs_;
  std::byte* columns_;
  std::byte* constant_;
  std::byte* results_;
  std::byte* carried_;
  /// The column of each input of the tile.
  const std::byte** table_;
  const std::byte** in_rows_;
  std::byte** out_rows_;

  Interval outputs_;
  Interval reach_;
  Interval given_;
};

}  // namespace tamis::cpu
