// Makes the samples of a pyramid's level from those of the level before.
#pragma once

#include <cstdint>

#include "tamis/context.hpp"
#include "tamis/source.hpp"

namespace tamis::io {

/// A mean of labels invents labels, and the commonest of intensities is noise, so a doubt is not settled by a guess.
void check_can_shrink(const Description& image);

/// The same once its samples can be read, since only they can show that an unmarked image is a mask.
void check_can_shrink(const Description& image, Source& samples);

/// A block becomes its mean, with colours weighed by their alpha. Of labels it becomes the commonest value, or the
/// smallest of those that tie.
class Shrinker {
 public:
  /// It works on pieces of the smaller level that have the lengths `piece`.
  Shrinker(const Description& image, const Index& factors, const Index& piece, Context context);

  /// What a call to `read` takes.
  [[nodiscard]] std::int64_t memory_bytes() const { return piece_bytes_ * (weighs_by_alpha_ ? 2 : 1); }
  /// Fills a region of the smaller level. Any number of threads may call it at once, each with its own source.
  void read(Source& finer, const Index& start, const View& into) const;

 private:
  bool has_labels_;
  bool weighs_by_alpha_;
  Index factors_;
  Index piece_;
  std::int64_t piece_bytes_;
  Context context_;
};

}  // namespace tamis::io
