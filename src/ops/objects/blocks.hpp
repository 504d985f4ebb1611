// Cutting an image into blocks that fit a procedure's room.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "plan/procedure.hpp"

namespace tamis::objects {

inline constexpr std::array object_slots{slot_z, slot_y, slot_x};

/// Whether the ends of a slot count as the image's edge. Those of length 1 do not, so a single plane is a 2D image.
bool has_edge(const Extents& image, Slot slot);

/// The blocks of a *volume*, which is one t and one c of an image, in raster order.
class Blocks {
 public:
  /// The room that work on one of these blocks takes.
  using Bytes = std::function<std::int64_t(const Blocks&)>;

  /// The largest that fit, and whole planes or else whole rows if those can be had.
  static Blocks fitting(const Extents& image, std::int64_t room, const Bytes& bytes);
  static Blocks smallest(const Extents& image);

  [[nodiscard]] const Extents& image() const { return image_; }
  [[nodiscard]] std::int64_t volumes() const { return image_[slot_t] * image_[slot_c]; }
  /// In each volume.
  [[nodiscard]] std::int64_t count() const { return count_along(slot_z) * count_along(slot_y) * count_along(slot_x); }
  [[nodiscard]] std::int64_t count_along(Slot slot) const;
  [[nodiscard]] bool is_cut(Slot slot) const { return lengths_[slot] < image_[slot]; }
  /// Of the largest block, with a margin of so many samples in all along each slot that is cut.
  [[nodiscard]] Extents extents(std::int64_t margin = 0) const;

  /// With so many samples before and after it, as far as the image has them.
  [[nodiscard]] Region box(std::int64_t volume, std::int64_t block, Margin margin = {}) const;
  /// The share of the work that is done after a block.
  [[nodiscard]] double share_done(std::int64_t volume, std::int64_t block) const;

  /// The room that it takes to read or write a block with such a margin.
  [[nodiscard]] std::int64_t bytes_of(const Workspace* workspace, Workspace::Image image, DType dtype,
                                      std::int64_t margin = 0) const;

 private:
  explicit Blocks(const Extents& image);

  Extents image_;
  Extents lengths_;
};

/// A second input, as its procedure has to know it.
struct Companion {
  /// A block that spans `box`, with strides of 0 where the image is repeated.
  [[nodiscard]] Block read(Workspace& workspace, const Region& box) const;

  Extents extents;
  DType dtype;
};

}  // namespace tamis::objects
