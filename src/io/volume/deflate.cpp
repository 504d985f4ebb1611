#include "io/volume/deflate.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/host_copy.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/codec.hpp"
#include "io/samples/raw.hpp"
#include "io/volume/decoder.hpp"

namespace tamis::io {

namespace {

using namespace std::string_view_literals;

static_assert(std::endian::native == std::endian::little);

constexpr std::int64_t deflated_piece_bytes = 256 * kib;
/// Data that does not compress is stored, in blocks of 64 KiB with five bytes before each.
constexpr std::int64_t packed_piece_bytes = deflated_piece_bytes + kib;
/// So that threads which get easy pieces do not wait long for the others.
constexpr std::int64_t pieces_per_worker = 2;

struct Compressor {
  isal_zstream stream;
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL2_DEFAULT> tables;
};

/// Pieces are compressed apart. Each ends on a whole byte and none is marked as the last, so in a row they are one
/// stream.
class Deflater {
 public:
  Deflater(const File& file, std::int64_t offset, Wrapper wrapper, std::int64_t total_bytes, const Context& context)
      : file_(file),
        position_(offset),
        wrapper_(wrapper),
        checksum_(wrapper == Wrapper::gzip ? 0 : 1),
        workers_(context, sizeof(Compressor) + pieces_per_worker * (deflated_piece_bytes + packed_piece_bytes),
                 ceil_div(total_bytes, deflated_piece_bytes)),
        compressors_(workers_.count()),
        most_pieces_(workers_.count() * pieces_per_worker),
        plain_(make_buffer(most_pieces_ * deflated_piece_bytes)),
        packed_(make_buffer(most_pieces_ * packed_piece_bytes)) {
    // The gzip header has no name and no time, so equal images give equal files.
    put(wrapper == Wrapper::gzip ? "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv : "\x78\x01"sv);
  }

  [[nodiscard]] std::int64_t memory_bytes() const { return workers_.memory_bytes(); }

  void write(const void* from, std::int64_t bytes) {
    for (std::int64_t done = 0; done < bytes;) {
      const std::int64_t count = std::min(bytes - done, most_pieces_ * deflated_piece_bytes - waiting_);
      std::memcpy(plain_.get() + waiting_, static_cast<const std::byte*>(from) + done, count);
      done += count;
      waiting_ += count;
      if (waiting_ == most_pieces_ * deflated_piece_bytes) compress_waiting();
    }
  }

  /// Returns the offset in the file at which the stream ends.
  std::int64_t finish() {
    compress_waiting();
    put("\x03\0"sv);  // An empty block that is marked as the last.
    std::string trailer(wrapper_ == Wrapper::gzip ? 8 : 4, '\0');
    store(trailer.data(), checksum_, wrapper_ == Wrapper::gzip ? std::endian::little : std::endian::big);
    if (wrapper_ == Wrapper::gzip) store(&trailer[4], static_cast<std::uint32_t>(total_), std::endian::little);
    put(trailer);
    return position_;
  }

 private:
  void put(std::string_view bytes) {
    file_.write(position_, bytes);
    position_ += std::ssize(bytes);
  }

  void compress_waiting() {
    std::vector<std::string_view> pieces(ceil_div(waiting_, deflated_piece_bytes));
    workers_.for_each(std::ssize(pieces), [&](std::int64_t number, int worker) {
      pieces[number] = compress(number, compressors_[worker]);
    });
    const auto* const plain = reinterpret_cast<const unsigned char*>(plain_.get());
    checksum_ = (wrapper_ == Wrapper::gzip ? crc32_gzip_refl : isal_adler32)(checksum_, plain, waiting_);
    for (const std::string_view piece : pieces) put(piece);
    total_ += std::exchange(waiting_, 0);
  }

  std::string_view compress(std::int64_t number, Compressor& compressor) const {
    std::byte* const packed = packed_.get() + number * packed_piece_bytes;
    isal_zstream& stream = compressor.stream;
    isal_deflate_stateless_init(&stream);
    stream.level = 2;
    stream.level_buf = compressor.tables.data();
    stream.level_buf_size = compressor.tables.size();
    stream.flush = FULL_FLUSH;
    stream.next_in = reinterpret_cast<std::uint8_t*>(plain_.get() + number * deflated_piece_bytes);
    stream.avail_in = std::min(deflated_piece_bytes, waiting_ - number * deflated_piece_bytes);
    stream.next_out = reinterpret_cast<std::uint8_t*>(packed);
    stream.avail_out = packed_piece_bytes;
    if (isal_deflate_stateless(&stream) != COMP_OK) fail_file(file_.path(), "cannot compress it");
    return {reinterpret_cast<const char*>(packed), stream.total_out};
  }

  const File& file_;
  std::int64_t position_;
  Wrapper wrapper_;
  std::uint32_t checksum_;
  Workers workers_;
  std::vector<Compressor> compressors_;
  std::int64_t most_pieces_;
  Buffer plain_;
  Buffer packed_;
  std::int64_t waiting_ = 0;
  std::int64_t total_ = 0;
};

class DeflatedSink final : public Sink {
 public:
  DeflatedSink(OutputFile output, const Description& description, DeflatedLayout layout, const Context& context,
               std::optional<OutputFile> header)
      : output_(std::move(output)),
        header_(std::move(header)),
        layout_(std::move(layout)),
        shape_(description.shape),
        order_(stored_order(shape_, layout_.axes)),
        deflater_(output_.file(), layout_.offset, layout_.wrapper, description.bytes(), context) {
    output_.file().check_room(description.bytes() / best_deflate_ratio);
    deflater_.write(layout_.prefix.data(), std::ssize(layout_.prefix));
  }

  [[nodiscard]] Access access() const override {
    return {.order = order_, .sequential = true, .memory_bytes = deflater_.memory_bytes() + deflated_piece_bytes};
  }

  void write(const Index& start, const ConstView& from) override {
    check_next(start, from.shape());
    const ConstView stored = with_axes(from, layout_.axes);
    if (is_dense(stored)) return deflater_.write(stored.data, stored.description.bytes());
    const Buffer buffer = make_buffer(deflated_piece_bytes);
    const BlockCover cover(contiguous_block(stored.description, deflated_piece_bytes), {}, stored.shape());
    for (std::int64_t number = 0; number < cover.count(); ++number) {
      const Overlap overlap = cover[number];
      const ConstView part = stored.part(overlap.start_in_region, overlap.lengths);
      copy_on_host(part, View(buffer.get(), part.description));
      deflater_.write(buffer.get(), part.description.bytes());
    }
  }

  void commit() override {
    const std::int64_t stream_bytes = deflater_.finish() - layout_.offset;
    if (layout_.write_header) layout_.write_header((header_ ? *header_ : output_).file(), stream_bytes);
    header_ ? output_.commit_with_header(*header_) : output_.commit();
  }

 private:
  void check_next(const Index& start, const Shape& region) {
    std::int64_t first = 0;
    std::int64_t last = 0;
    for (const auto axis : std::span(order_).first(shape_.rank())) {
      first = first * shape_.lengths()[axis] + start[axis];
      last = last * shape_.lengths()[axis] + start[axis] + region.lengths()[axis] - 1;
    }
    if (first != next_sample_ || last - first + 1 != region.count()) {
      fail<ArgumentError>(output_.file().path().native(), ": a compressed file takes its samples in order only");
    }
    next_sample_ = last + 1;
  }

  OutputFile output_;
  std::optional<OutputFile> header_;
  DeflatedLayout layout_;
  Shape shape_;
  Index order_;
  Deflater deflater_;
  std::int64_t next_sample_ = 0;
};

}  // namespace

std::unique_ptr<Sink> deflated_sink(OutputFile output, const Description& description, DeflatedLayout layout,
                                    const Context& context, std::optional<OutputFile> header) {
  return std::make_unique<DeflatedSink>(std::move(output), description, std::move(layout), context, std::move(header));
}

}  // namespace tamis::io
