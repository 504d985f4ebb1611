// Numbering the objects of a volume that is labelled block by block.
//
// Each block is labelled with one layer of the blocks before it. Every pair of neighbours then lies in some block, and
// two pieces are of one object just if they share a sample. Only the pieces on such a seam are remembered. Of the
// others it is enough to know how many there are in each *stretch*: a part of a block that is unbroken in raster order.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <vector>

#include "ops/objects/blocks.hpp"
#include "plan/objects/toolkit.hpp"

namespace tamis::objects {

/// Which objects are kept.
struct Selection {
  [[nodiscard]] bool keeps(std::int64_t size, bool on_edge) const {
    return size >= least_size && size <= most_size && !(on_edge && drops_edge);
  }
  bool operator==(const Selection&) const = default;

  std::int64_t least_size = 0;
  std::int64_t most_size = std::numeric_limits<std::int64_t>::max();
  bool drops_edge = false;
};

/// Every block is added, then the objects are counted, and then every block is numbered. Blocks come in their order.
class Stitching {
 public:
  /// What a block is labelled with.
  static constexpr Margin overlap{1, 0};

  Stitching(const Blocks& blocks, const Selection& selection);

  /// The most that a block's components, pieces and numbers take.
  static std::int64_t most_bytes(const Blocks& blocks);

  [[nodiscard]] std::vector<Piece> survey(std::int64_t block, const Components& components) const;
  void add(std::int64_t block, const Components& components, std::span<const Piece> pieces, const Workspace& workspace);
  /// Of those that are kept.
  std::int64_t count_objects();
  /// A palette that gives each piece the number of its object, or 0 if that is dropped. Numbers saturate.
  std::vector<std::uint32_t> number(std::int64_t block, std::span<const Piece> pieces);

  /// The place in the volume's raster order of a piece's first sample.
  [[nodiscard]] std::int64_t first_of(const Region& box, const Piece& piece) const;

 private:
  /// A piece on a seam. A root has the size and the edge of its whole tree, and the first sample of all.
  struct Seamed {
    std::int64_t first;
    std::int64_t size;
    std::size_t parent;
    /// The pieces off the seams that are kept and come before it in its stretch. In the end, its object's number.
    std::int64_t rank;
    std::uint32_t piece;
    bool on_edge;
  };

  [[nodiscard]] std::size_t stretch_of(std::int64_t first) const;
  std::size_t root(std::size_t seamed);
  void unite(std::size_t a, std::size_t b);

  Blocks blocks_;
  Selection selection_;
  std::deque<Seamed> seamed_;
  /// Where those of each block begin.
  std::vector<std::size_t> block_starts_{0};

  /// The pieces of the runs in a block's last layer, until the next block along that slot has come.
  struct Layer {
    std::int64_t block;
    std::vector<std::uint32_t> seamed;
  };
  PerSlot<std::deque<Layer>> waiting_;

  /// The pieces off the seams that are kept: first in each stretch, and then before the next to be numbered in it.
  std::vector<std::int64_t> inner_;
  /// The first samples of the objects on seams that are kept, ascending.
  std::vector<std::int64_t> seamed_firsts_;
};

}  // namespace tamis::objects
