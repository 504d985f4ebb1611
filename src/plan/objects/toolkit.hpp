// The kernels that find and measure objects. Each works on a block of one t and one c.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "plan/procedure.hpp"

namespace tamis {

namespace objects {

class Ledger;

/// With this, an index into a block has 32 bits, and no digit of a sum overflows within one.
inline constexpr std::int64_t most_block_samples = std::int64_t{1} << 30;

/// Which samples belong to objects: all but zeros and NaNs.
struct Foreground {
  explicit Foreground(DType dtype);

  template <class Bits>
  [[nodiscard]] constexpr bool holds(Bits bits) const {
    return static_cast<Bits>((bits & static_cast<Bits>(magnitude)) - 1) < static_cast<Bits>(largest);
  }

  std::uint64_t magnitude;
  std::uint64_t largest;
};

/// Which samples join.
struct Adjacency {
  /// The most axes along which two neighbours differ.
  int connectivity = 1;
  /// The background's samples, instead of those of the foreground that have equal values.
  bool of_background = false;
};

/// What a block's faces are, along z, y and x.
struct Faces {
  /// The first layer belongs to the block before, and counts there.
  bool is_borrowed[3];
  bool starts_at_edge[3];
  bool ends_at_edge[3];
};

/// What one block has of an object. It starts as zeros, and each member only grows.
struct Piece {
  /// The index of its first sample in the block.
  [[nodiscard]] constexpr std::uint32_t first() const { return ~inverted_first; }

  std::uint32_t inverted_first;
  std::uint32_t size;
  std::uint32_t on_edge;
};

/// The pieces in a block, numbered from 1 in the order of their first samples. It does not need the samples any more.
class Components {
 public:
  virtual ~Components() = default;

  /// The most that it takes of the room, for a block of these extents. A survey or a palette comes on top.
  static std::int64_t most_bytes(const Extents& extents);

  [[nodiscard]] virtual std::int64_t count() const = 0;
  [[nodiscard]] virtual std::vector<Piece> survey(const Faces& faces) const = 0;
  /// Fills a dense window of uint32 or uint8 within the block with `palette[number]`, where 0 stands for no piece.
  /// Without a palette it writes the numbers themselves.
  virtual void paint(std::span<const std::uint32_t> palette, const Window& out) const = 0;
};

/// The maxima of `sign` times a response that exceed the threshold.
struct PeakRule {
  double threshold;
  double sign;
};

struct Peak {
  double response;
  /// From its sample, along z, y and x.
  double shift[3];
  /// The bits of the label at its sample.
  std::uint64_t label;
};

}  // namespace objects

/// Windows are dense, except that a second image may have strides of 0.
class ObjectToolkit {
 public:
  virtual ~ObjectToolkit() = default;

  /// The result must not outlive the workspace.
  [[nodiscard]] virtual std::unique_ptr<objects::Components> connect(const Window& samples,
                                                                     const objects::Adjacency& adjacency,
                                                                     const Workspace& workspace) const = 0;

  /// Adds the block to the ledger. Apart from what grows with the labels, it takes up to a byte for each sample.
  /// `values` may be null.
  virtual void measure(const Window& labels, const Window* values, objects::Ledger& ledger,
                       const Workspace& workspace) const = 0;

  /// Writes 1 to the uint8 `mask` at each sample of its box that no neighbour in `response` exceeds, and 0 elsewhere.
  virtual void mark_peaks(const Window& response, const objects::PeakRule& rule, const Window& mask,
                          const Workspace& workspace) const = 0;

  /// For samples of `response`, by their index. `labels` may be null.
  [[nodiscard]] virtual std::vector<objects::Peak> refine_peaks(const Window& response, const Window* labels,
                                                                std::span<const std::uint32_t> indices,
                                                                const Workspace& workspace) const = 0;
};

const ObjectToolkit& object_toolkit_of(const Workspace& workspace);

}  // namespace tamis
