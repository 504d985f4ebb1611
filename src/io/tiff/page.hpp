// Reads rectangles of one page.
#pragma once

#include <optional>

#include "io/samples/bytes.hpp"
#include "io/tiff/block_stream.hpp"
#include "io/tiff/handle.hpp"
#include "io/tiff/page_format.hpp"
#include "tamis/view.hpp"

namespace tamis::io::tiff {

/// One thread at a time may use it. It keeps its place, so the next rectangle in the same block is cheap.
class Page {
 public:
  /// With `decodes_by_row`, compressed strips are never decoded whole, and going back in one starts it again.
  Page(const Location& location, std::int64_t directory, const Rendering& rendering, bool decodes_by_row);

  [[nodiscard]] const PageFormat& format() const { return format_; }
  /// What reading takes at most.
  [[nodiscard]] std::int64_t memory_bytes() const;
  /// Says that the samples lie `bytes` further on than the directory states.
  void shift(std::int64_t bytes) { shift_ = bytes; }
  /// Fills `into`, whose axes are yxc, from `start` on.
  void read(const Index& start, const View& into);

 private:
  struct Block {
    std::uint32_t number;
    int plane;
    std::int64_t top;
    std::int64_t rows;
    std::int64_t offset;
    std::int64_t bytes;
    /// The writer left it out, and it counts as zeros.
    bool is_empty;
  };

  [[nodiscard]] std::int64_t band_rows() const;
  [[nodiscard]] Block block_at(int plane, std::int64_t y, std::int64_t x) const;
  void read_block(const Block& block, const Index& start, const View& into);
  const std::byte* stored_rows(const Block& block, std::int64_t first, std::int64_t count);
  void read_uncompressed(const Block& block, std::int64_t first, std::int64_t count);
  void decode_rows(const Block& block, std::int64_t first, std::int64_t count);
  void decode_jpeg_2000_block(const Block& block, void* into) const;
  void decode_block(const Block& block, void* into);
  void stream_rows(BlockStream& stream, std::byte* into, std::int64_t count);
  void to_native_order(std::byte* rows, std::int64_t bytes) const;

  PageHandle handle_;
  PageFormat format_;
  bool decodes_by_row_;
  bool is_lsm_;
  bool is_bit_reversed_;
  /// Without one, libtiff decodes.
  std::optional<BlockStream> stream_;
  /// A whole decoded block, or else a band of its rows.
  Buffer stored_;
  Buffer unpacked_;
  std::int64_t current_block_ = -1;
  std::int64_t next_row_ = 0;
  std::int64_t shift_ = 0;
};

}  // namespace tamis::io::tiff
