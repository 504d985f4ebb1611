#include "io/mrc/half_bytes.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/resources.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/bytes.hpp"
#include "io/volume/inflate.hpp"

namespace tamis::io {

namespace {

/// `first` counts half bytes.
void unpack_row(const std::uint8_t* __restrict from, std::int64_t first, std::uint8_t* __restrict to, std::int64_t step,
                std::int64_t count) {
  // The compiler vectorises a loop of fixed length.
  constexpr std::int64_t lanes = 16;
  std::int64_t i = 0;
  for (; first == 0 && step == 1 && i + 2 * lanes <= count; i += 2 * lanes) {
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      to[i + 2 * lane] = from[i / 2 + lane] & 15;
      to[i + 2 * lane + 1] = from[i / 2 + lane] >> 4;
    }
  }
  for (; i < count; ++i) to[i * step] = from[(first + i) / 2] >> 4 * ((first + i) % 2) & 15;
}

class HalfByteSource final : public Source {
 public:
  HalfByteSource(std::unique_ptr<Source> packed, Description description, Context context)
      : packed_(std::move(packed)), description_(std::move(description)), context_(std::move(context)) {}

  [[nodiscard]] const Description& description() const override { return description_; }

  [[nodiscard]] Access access() const override {
    Access access = packed_->access();
    access.memory_bytes += buffer_bytes;
    return access;
  }

  void read(const Index& start, const View& into) override {
    const std::size_t last = into.shape().rank() - 1;
    const BlockCover cover(contiguous_block({into.shape(), DType::uint8}, buffer_bytes - 1), {}, into.shape());
    for (std::int64_t number = 0; number < cover.count(); ++number) {
      const Overlap overlap = cover[number];
      Index at{};
      std::ranges::transform(start, overlap.start_in_region, at.begin(), std::plus{});
      const std::int64_t first = at[last] % 2;
      at[last] /= 2;
      Index lengths = overlap.lengths;
      lengths[last] = ceil_div(first + lengths[last], 2);
      const View packed(buffer_.get(), {into.shape().with_lengths(lengths), DType::uint8});
      packed_->read(at, packed);
      unpack(packed, first, into.part(overlap.start_in_region, overlap.lengths));
    }
  }

 private:
  static constexpr std::int64_t buffer_bytes = 4 * mib;

  void unpack(const ConstView& packed, std::int64_t first, const View& into) const {
    const auto lengths = into.shape().lengths();
    const std::size_t last = lengths.size() - 1;
    const std::int64_t rows = into.shape().count() / lengths[last];
    const std::int64_t rows_each = ceil_div(128 * kib, lengths[last]);
    thread_pool(context_).for_each(ceil_div(rows, rows_each), [&](std::int64_t task) {
      for (std::int64_t row = task * rows_each; row < std::min(rows, (task + 1) * rows_each); ++row) {
        auto* to = static_cast<std::uint8_t*>(into.data);
        std::int64_t rest = row;
        for (std::size_t i = last; i-- > 0; rest /= lengths[i]) to += rest % lengths[i] * into.strides_bytes[i];
        unpack_row(static_cast<const std::uint8_t*>(packed.data) + row * packed.shape().lengths()[last], first, to,
                   into.strides_bytes[last], lengths[last]);
      }
    });
  }

  std::unique_ptr<Source> packed_;
  Description description_;
  Context context_;
  Buffer buffer_ = make_buffer(buffer_bytes);
};

}  // namespace

std::unique_ptr<Source> half_byte_source(InputFile file, Description description, const RawLayout& layout,
                                         const Context& context) {
  Index lengths = lengths_of(description.shape);
  std::int64_t& row = lengths[description.shape.rank() - 1];
  row = ceil_div(row, 2);
  auto packed =
      raw_or_gzipped_source(std::move(file), {description.shape.with_lengths(lengths), DType::uint8}, layout, context);
  return std::make_unique<HalfByteSource>(std::move(packed), std::move(description), context);
}

}  // namespace tamis::io
