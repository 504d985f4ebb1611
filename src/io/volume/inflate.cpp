#include "io/volume/inflate.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "core/arithmetic.hpp"
#include "io/samples/codec.hpp"

namespace tamis::io {

namespace {

bool is_gzip_next(const inflate_state& state) {
  return is_gzip({reinterpret_cast<const char*>(state.next_in), state.avail_in});
}

/// Writers mix the two wrappers up, so the content decides.
void begin_stream(inflate_state& state) {
  isal_inflate_reset(&state);
  state.crc_flag = is_gzip_next(state) ? ISAL_GZIP : ISAL_ZLIB;
}

class Inflater final : public Decoder {
 public:
  Inflater(InputFile file, std::int64_t offset) : file_(std::move(file)), start_(offset) {}

  void restart() override {
    isal_inflate_init(&state_);
    next_input_ = start_;
    refill();
    begin_stream(state_);
  }

  void read(std::byte* into, std::int64_t bytes) override {
    if (read_some(into, bytes) < bytes) fail_truncated();
  }

  /// The checksum comes at the end of the stream.
  void finish() override {
    std::array<std::byte, 4 * kib> unused{};
    for (std::int64_t excess = 0; state_.block_state != ISAL_BLOCK_FINISH; excess += std::ssize(unused)) {
      if (excess > max_excess_bytes) fail_file(file_.location(), "it holds far more data than its header describes");
      if (!advance(unused.data(), std::ssize(unused))) fail_truncated();
    }
  }

  /// Stops early only at the end of the data.
  std::int64_t read_some(std::byte* into, std::int64_t bytes) {
    std::int64_t done = 0;
    while (done < bytes) {
      // A gzip file may be several streams in a row, as bgzip and `cat` make.
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        if (state_.avail_in < input_.size() / 2) refill();
        if (!is_gzip_next(state_)) break;
        begin_stream(state_);
      }
      if (!advance(into + done, bytes - done)) break;
      done = bytes - state_.avail_out;
    }
    return done;
  }

 private:
  static constexpr std::int64_t max_excess_bytes = 256 * mib;

  [[noreturn]] void fail_truncated() const {
    fail_file(file_.location(), "the file is truncated: its compressed data ends too soon");
  }

  void refill() {
    if (state_.avail_in > 0) std::memmove(input_.data(), state_.next_in, state_.avail_in);
    const auto count = file_.read_some(next_input_, &input_[state_.avail_in], std::ssize(input_) - state_.avail_in);
    next_input_ += count;
    state_.next_in = input_.data();
    state_.avail_in += count;
  }

  /// False when it can get no further.
  bool advance(std::byte* into, std::int64_t bytes) {
    if (state_.avail_in == 0) refill();
    const std::uint32_t input_before = state_.avail_in;
    state_.next_out = reinterpret_cast<std::uint8_t*>(into);
    state_.avail_out = bytes;
    const int status = isal_inflate(&state_);
    if (status != ISAL_DECOMP_OK) {
      fail_file(file_.location(), "its compressed data is damaged",
                status == ISAL_INCORRECT_CHECKSUM ? ": the checksum is wrong" : "");
    }
    return state_.avail_in < input_before || state_.avail_out < bytes || state_.block_state == ISAL_BLOCK_FINISH;
  }

  InputFile file_;
  std::int64_t start_;
  std::int64_t next_input_ = 0;
  inflate_state state_{};
  std::array<std::uint8_t, 128 * kib> input_{};
};

/// The last bytes of a stream. Only decoding tells its length, since gzip states that of one member, modulo 2^32.
class TailInflater final : public Decoder {
 public:
  TailInflater(InputFile file, std::int64_t offset, std::int64_t tail_bytes)
      : stream_(std::move(file), offset), tail_bytes_(tail_bytes) {}

  void restart() override {
    if (!stream_bytes_) {
      stream_.restart();
      stream_bytes_ = skip(std::numeric_limits<std::int64_t>::max());
      stream_.finish();
    }
    stream_.restart();
    skip(*stream_bytes_ - tail_bytes_);
  }

  void read(std::byte* into, std::int64_t bytes) override { stream_.read(into, bytes); }
  void finish() override { stream_.finish(); }

 private:
  std::int64_t skip(std::int64_t bytes) {
    std::int64_t done = 0;
    for (std::int64_t count = 1; done < bytes && count > 0; done += count) {
      count = stream_.read_some(unused_.data(), std::min(bytes - done, std::ssize(unused_)));
    }
    return done;
  }

  Inflater stream_;
  std::int64_t tail_bytes_;
  std::optional<std::int64_t> stream_bytes_;
  std::array<std::byte, 128 * kib> unused_{};
};

static_assert(sizeof(TailInflater) <= Decoder::memory_bytes);

void require_room(const InputFile& file, std::int64_t stream_offset, std::int64_t bytes_before, std::int64_t bytes) {
  if (bytes_before < 0 ||
      bytes_before / best_deflate_ratio + bytes / best_deflate_ratio >= file.size() - stream_offset) {
    fail_file(file.location(), "the file is truncated or damaged: its ", file.size(), " bytes cannot hold ",
              readable_bytes(bytes), " of compressed samples");
  }
}

}  // namespace

std::unique_ptr<Source> inflated_source(InputFile file, std::int64_t stream_offset, Description description,
                                        const RawLayout& layout) {
  require_room(file, stream_offset, layout.offset, description.bytes());
  return decoded_source(std::make_unique<Inflater>(std::move(file), stream_offset), std::move(description), layout);
}

std::unique_ptr<Source> inflated_tail_source(InputFile file, std::int64_t stream_offset, Description description,
                                             std::endian byte_order) {
  require_room(file, stream_offset, 0, description.bytes());
  auto decoder = std::make_unique<TailInflater>(std::move(file), stream_offset, description.bytes());
  return decoded_source(std::move(decoder), std::move(description), {.byte_order = byte_order});
}

std::unique_ptr<Source> raw_or_gzipped_source(InputFile file, Description description, const RawLayout& layout,
                                              const Context& context) {
  // Samples with no header before them may begin like gzip by chance, but then the size fits.
  if (is_gzip(file.read_text(0, 3)) && file.size() != description.bytes()) {
    return inflated_source(std::move(file), 0, std::move(description), layout);
  }
  return raw_source(std::move(file), std::move(description), layout, context);
}

std::string leading_bytes(const Location& location, std::int64_t bytes) {
  InputFile file(location);
  std::string head = file.read_text(0, bytes);
  if (!is_gzip(head)) return head;
  const auto inflater = std::make_unique<Inflater>(std::move(file), 0);
  inflater->restart();
  // In steps, since the size may come from a damaged header.
  head.clear();
  for (bool has_more = true; has_more && std::ssize(head) < bytes;) {
    const std::int64_t done = std::ssize(head);
    const std::int64_t wanted = std::min(bytes - done, 64 * kib);
    head.resize(done + wanted);
    head.resize(done + inflater->read_some(reinterpret_cast<std::byte*>(&head[done]), wanted));
    has_more = std::ssize(head) == done + wanted;
  }
  return head;
}

// libdeflate takes no stream in pieces, but is up to a fifth quicker than ISA-L on one that is whole.
bool inflate_whole(std::span<const std::byte> stream, std::span<std::byte> into) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decoder(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decoder) fail<MemoryError>("there is no memory for decompressing");
  const auto is_member_next = [&] { return is_gzip({reinterpret_cast<const char*>(stream.data()), stream.size()}); };
  do {
    const auto decode = is_member_next() ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
    std::size_t taken = 0;
    std::size_t made = 0;
    if (decode(decoder.get(), stream.data(), stream.size(), into.data(), into.size(), &taken, &made) !=
        LIBDEFLATE_SUCCESS)
      return false;
    stream = stream.subspan(taken);
    into = into.subspan(made);
  } while (is_member_next());
  return into.empty();
}

}  // namespace tamis::io
