// The connected objects of an image of any size.
#pragma once

#include <cstdint>
#include <optional>

#include "ops/objects/stitching.hpp"

namespace tamis::objects {

/// It gives uint32 labels. With `Adjacency::of_background` it gives the uint8 mask of the foreground and of those
/// parts of the background that are kept. An image that is cut into blocks is read twice.
class Labelling final : public Procedure {
 public:
  Labelling(const Extents& extents, DType dtype, const Adjacency& adjacency, const Selection& selection = {})
      : extents_(extents), dtype_(dtype), adjacency_(adjacency), selection_(selection) {}

  [[nodiscard]] DType result_type() const { return adjacency_.of_background ? DType::uint8 : DType::uint32; }
  [[nodiscard]] std::int64_t least_bytes() const override;
  [[nodiscard]] double cost() const override;
  std::optional<Table> run(Workspace& workspace) const override;

 private:
  [[nodiscard]] bool needs_stitching(const Blocks& blocks) const;
  [[nodiscard]] std::int64_t bytes(const Blocks& blocks, const Workspace* workspace) const;
  void label_volume(const Blocks& blocks, std::int64_t volume, Workspace& workspace) const;

  Extents extents_;
  DType dtype_;
  Adjacency adjacency_;
  Selection selection_;
};

}  // namespace tamis::objects
