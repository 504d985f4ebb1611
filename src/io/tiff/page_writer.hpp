// The samples of a new file's pages, or of one level of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/samples/codec.hpp"
#include "io/samples/raw.hpp"
#include "io/tiff/page_layout.hpp"

namespace tamis::io::tiff {

class PageWriter {
 public:
  /// The header needs 16 bytes, but the kernel's copy can take twice as long when the two sides are aligned unlike.
  static constexpr std::int64_t samples_offset = 256;

  /// The pages go through `page_axes`. It writes from `end` on and moves that, and plain pages must be the first thing
  /// in the file. `file` and `end` must outlive it.
  PageWriter(const File& file, std::int64_t& end, const Description& description, const PageLayout& layout,
             std::string page_axes, const Context& context);

  [[nodiscard]] const PageLayout& layout() const { return layout_; }
  [[nodiscard]] std::int64_t pages() const { return pages_; }

  /// As those of a `Sink`.
  [[nodiscard]] Access access() const;
  void write(const Index& start, const ConstView& from);

  /// Sets the tags that say where a page's blocks are.
  void place(std::int64_t page, bool is_big, Tags& tags) const;

 private:
  struct Extent {
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
  };

  [[nodiscard]] std::string stored_axes() const;
  /// Along tzcyx.
  [[nodiscard]] Index block_lengths() const;

  const File& file_;
  std::int64_t& end_;
  Shape shape_;
  PageLayout layout_;
  std::string page_axes_;
  Index page_strides_;
  std::int64_t pages_;
  RawSamples samples_;
  ParallelEncoder encoder_;
  std::vector<Extent> extents_;
};

/// t, z and c as the image orders them, which OME-TIFF can follow.
std::string page_axes_in_order(const Shape& shape);

/// What every page but the first has. Where `first` has its own value for one of those tags, they all take that, and
/// otherwise it gets theirs.
Tags common_tags(const PageLayout& layout, Tags& first);

}  // namespace tamis::io::tiff
