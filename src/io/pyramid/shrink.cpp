#include "io/pyramid/shrink.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/judge.hpp"
#include "core/names.hpp"
#include "core/samples.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/bytes.hpp"
#include "tamis/functions.hpp"

namespace tamis::io {

namespace {

/// The addresses of the rows that become one.
using Rows = std::vector<const std::byte*>;

template <class Void>
auto* address_in(const BasicView<Void>& view, const Index& index) {
  auto* address = static_cast<std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>*>(view.data);
  for (std::size_t i = 0; i < view.shape().rank(); ++i) address += index[i] * view.strides_bytes[i];
  return address;
}

/// The samples of a view, a block at a time.
template <class Sample>
class BlockReader {
 public:
  BlockReader(const ConstView& view, const Index& factors)
      : view_(view),
        factors_(factors),
        last_(view.shape().rank() - 1),
        samples_(std::accumulate(factors.begin(), factors.end(), std::int64_t{1}, std::multiplies{})) {}

  /// To the blocks that make the smaller image's row at `place`.
  void go_to(const Index& place) {
    Index first{};
    for (std::size_t i = 0; i < last_; ++i) first[i] = place[i] * factors_[i];
    rows_.assign(1, address_in(view_, first));
    for (std::size_t i = 0; i < last_; ++i) {
      const std::size_t more = rows_.size() * (std::min(factors_[i], view_.shape().lengths()[i] - first[i]) - 1);
      for (std::size_t k = 0; k < more; ++k) rows_.push_back(rows_[k] + view_.strides_bytes[i]);
    }
  }

  std::span<const Sample> block(std::int64_t x) {
    const std::int64_t end = std::min((x + 1) * factors_[last_], view_.shape().lengths()[last_]);
    std::size_t count = 0;
    for (const std::byte* row : rows_) {
      for (std::int64_t i = x * factors_[last_]; i < end; ++i) {
        samples_[count++] = load<Sample>(row + i * view_.strides_bytes[last_], std::endian::native);
      }
    }
    return {samples_.data(), count};
  }

 private:
  const ConstView& view_;
  Index factors_;
  std::size_t last_;
  Rows rows_;
  std::vector<Sample> samples_;
};

/// Sets each sample of `to` to what `reduce` makes of its block in each of the `readers`.
template <class Reduce, class... Readers>
void reduce_blocks(const View& to, const Reduce& reduce, Readers... readers) {
  const std::size_t last = to.shape().rank() - 1;
  Index row{1, 1, 1, 1, 1};
  row[last] = to.shape().lengths()[last];
  const BlockCover rows(row, {}, to.shape());
  for (std::int64_t number = 0; number < rows.count(); ++number) {
    const Index place = rows[number].start_in_region;
    (readers.go_to(place), ...);
    std::byte* const first = address_in(to, place);
    for (std::int64_t x = 0; x < row[last]; ++x) {
      store(first + x * to.strides_bytes[last], reduce(readers.block(x)...), std::endian::native);
    }
  }
}

template <class Sample>
Sample commonest_of(std::span<const Sample> block) {
  Sample best = block[0];
  std::ptrdiff_t best_count = 0;
  for (const Sample value : block) {
    const auto count = std::count(block.begin(), block.end(), value);
    if (2 * count > std::ssize(block)) return value;
    if (count > best_count || (count == best_count && value < best)) {
      best = value;
      best_count = count;
    }
  }
  return best;
}

template <class Sample>
Sample weighted_mean_of(std::span<const Sample> block, std::span<const Sample> weights) {
  double sum = 0;
  double weighted_sum = 0;
  double weight = 0;
  for (std::size_t i = 0; i < block.size(); ++i) {
    sum += static_cast<double>(block[i]);
    weighted_sum += static_cast<double>(block[i]) * static_cast<double>(weights[i]);
    weight += static_cast<double>(weights[i]);
  }
  return to_sample<Sample>(weight != 0 ? weighted_sum / weight : sum / static_cast<double>(block.size()));
}

void shrink_labels(const ConstView& from, const Index& factors, const View& to) {
  with_sample_type(from.dtype(), [&]<class Sample>(Sample) {
    reduce_blocks(to, commonest_of<Sample>, BlockReader<Sample>(from, factors));
  });
}

/// The mean with the samples of `alpha` for weights, or the plain mean where those are all zero.
void shrink_by_alpha(const ConstView& from, const ConstView& alpha, const Index& factors, const View& to) {
  with_sample_type(from.dtype(), [&]<class Sample>(Sample) {
    reduce_blocks(to, weighted_mean_of<Sample>, BlockReader<Sample>(from, factors),
                  BlockReader<Sample>(alpha, factors));
  });
}

void shrink_plainly(const ConstView& from, const Index& factors, const View& to, const Context& context) {
  Bin blocks;
  for (std::size_t i = 0; i < from.shape().rank(); ++i) blocks.factor.set(from.shape().axes()[i], factors[i]);
  bin(from, View(to.data, {to.shape(), to.dtype()}, to.strides_bytes), blocks, context);
}

}  // namespace

void check_can_shrink(const Description& image) {
  if (is_complex(image.dtype)) fail<ArgumentError>("complex samples take no ", "levels"_option);
  const bool is_wide = image.content == Content::unstated && is_integer(image.dtype) && size_of(image.dtype) >= 4;
  if (!is_wide && image.content != Content::likely_labels) return;
  fail<ArgumentError>("levels"_option, ": ",
                      is_wide ? text(name_of(image.dtype), " samples are often labels") : "the image looks like a mask",
                      ", and a mean would invent labels; give ", "labels"_option, " for the commonest value, or ",
                      "no-labels"_option, " for the mean");
}

void check_can_shrink(const Description& image, Source& samples) {
  if (image.content == Content::unstated) check_can_shrink(judged(samples));
}

Shrinker::Shrinker(const Description& image, const Index& factors, const Index& piece, Context context)
    : has_labels_(image.content == Content::labels),
      weighs_by_alpha_((image.color == Color::rgba || image.color == Color::gray_alpha) && image.shape.has(Axis::c) &&
                       !has_labels_),
      factors_(factors),
      piece_(piece),
      piece_bytes_(size_of(image.dtype)),
      context_(std::move(context)) {
  for (std::size_t i = 0; i < image.shape.rank(); ++i)
    piece_bytes_ *= std::min(piece[i] * factors[i], image.shape.lengths()[i]);
}

void Shrinker::read(Source& finer, const Index& start, const View& into) const {
  const Shape& whole = finer.description().shape;
  const Buffer samples = make_buffer(piece_bytes_);
  const Buffer weights = weighs_by_alpha_ ? make_buffer(piece_bytes_) : nullptr;
  const auto fetch = [&](const Buffer& buffer, const Index& first, const Index& lengths) {
    const Shape shape(whole.letters(), std::span(lengths).first(whole.rank()));
    View view(buffer.get(), {.shape = shape, .dtype = into.dtype(), .content = Content::intensities});
    finer.read(first, view);
    return view;
  };
  const BlockCover pieces(piece_, start, into.shape());
  for (std::int64_t number = 0; number < pieces.count(); ++number) {
    Overlap piece = pieces[number];
    Index first{};
    Index lengths{};
    for (std::size_t i = 0; i < whole.rank(); ++i) {
      first[i] = (start[i] + piece.start_in_region[i]) * factors_[i];
      lengths[i] = std::min(piece.lengths[i] * factors_[i], whole.lengths()[i] - first[i]);
    }
    const View from = fetch(samples, first, lengths);
    const View to = into.part(piece.start_in_region, piece.lengths);
    if (!weighs_by_alpha_) {
      has_labels_ ? shrink_labels(from, factors_, to) : shrink_plainly(from, factors_, to, context_);
      continue;
    }
    const std::size_t c = whole.position(Axis::c).value_or(0);
    const std::int64_t first_channel = std::exchange(first[c], whole.lengths()[c] - 1);
    lengths[c] = piece.lengths[c] = 1;
    const View alpha = fetch(weights, first, lengths);
    for (Index channel{}; channel[c] < to.shape().lengths()[c]; ++channel[c]) {
      if (first_channel + channel[c] == first[c]) {
        shrink_plainly(alpha, factors_, to.part(channel, piece.lengths), context_);
      } else {
        shrink_by_alpha(from.part(channel, lengths), alpha, factors_, to.part(channel, piece.lengths));
      }
    }
  }
}

}  // namespace tamis::io
