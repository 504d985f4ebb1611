#include "io/samples/raw.hpp"

#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/host_copy.hpp"
#include "core/resources.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/spread.hpp"

namespace tamis::io {

namespace {

/// Small enough to be swapped or rearranged while it is in the cache.
constexpr std::int64_t bytes_per_task = 512 * kib;
/// Reading past a gap of this size costs about as much as one more system call.
constexpr std::int64_t max_gap_bytes = 2 * kib;
/// Runs of this size are not joined at the price of a copy.
constexpr std::int64_t long_run_bytes = 64 * kib;

Index stored_strides(const Description& description, std::string_view axes) {
  const Index order = stored_order(description.shape, axes);
  Index strides{};
  std::int64_t stride = size_of(description.dtype);
  for (std::size_t i = description.shape.rank(); i-- > 0;) {
    strides[order[i]] = stride;
    stride *= description.shape.lengths()[order[i]];
  }
  return strides;
}

class RawSource final : public Source {
 public:
  RawSource(InputFile file, Description description, RawSamples samples)
      : file_(std::move(file)), description_(std::move(description)), samples_(std::move(samples)) {}

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] Access access() const override { return samples_.access(); }
  void read(const Index& start, const View& into) override { samples_.read(file_, start, into); }

 private:
  InputFile file_;
  Description description_;
  RawSamples samples_;
};

class RawSink final : public Sink {
 public:
  RawSink(OutputFile output, RawSamples samples, std::optional<OutputFile> header)
      : output_(std::move(output)), samples_(std::move(samples)), header_(std::move(header)) {}

  [[nodiscard]] Access access() const override { return samples_.access(); }
  void write(const Index& start, const ConstView& from) override { samples_.write(output_.file(), start, from); }
  void commit() override { header_ ? output_.commit_with_header(*header_) : output_.commit(); }

 private:
  OutputFile output_;
  RawSamples samples_;
  std::optional<OutputFile> header_;
};

}  // namespace

/// Cuts a region into boxes, one for each task, and a box into runs, one for each system call.
/// Here, axes are counted in the order in which they are stored.
class RawSamples::Transfer {
 public:
  struct Box {
    Index start{};
    Index lengths{};
  };

  Transfer(const RawSamples& samples, const Index& start, const ConstView& view, std::int64_t max_gap)
      : samples_(samples), rank_(view.shape().rank()), first_byte_(samples.offset_), first_in_run_(rank_) {
    std::int64_t span = size_of(view.dtype());
    for (std::size_t i = rank_; i-- > 0;) {
      const auto axis = samples.order_[i];
      const std::int64_t stride = samples.strides_[axis];
      const std::int64_t length = lengths_[axis] = view.shape().lengths()[axis];
      first_byte_ += start[axis] * stride;
      const bool is_seamless = length == 1 || (stride == span && view.strides_bytes[axis] == stride);
      if (first_in_run_ == i + 1 && (is_seamless || (stride - span <= max_gap && span < long_run_bytes))) {
        first_in_run_ = i;
        if (!is_seamless) needs_buffer_ = true;
      }
      buffer_strides_[axis] = first_in_run_ == i && length > 1 ? stride : span;
      span += (length - 1) * buffer_strides_[axis];
      if (i + 1 == rank_ || buffer_strides_[axis] <= bytes_per_task) cut_ = i;
    }
    const auto axis = samples.order_[cut_];
    step_ = std::clamp<std::int64_t>(bytes_per_task / buffer_strides_[axis], 1, lengths_[axis]);
  }

  /// False if each run lies in the view as it does in the file.
  [[nodiscard]] bool needs_buffer() const { return needs_buffer_; }

  [[nodiscard]] std::int64_t boxes() const {
    std::int64_t count = ceil_div(lengths_[samples_.order_[cut_]], step_);
    for (std::size_t i = 0; i < cut_; ++i) count *= lengths_[samples_.order_[i]];
    return count;
  }

  [[nodiscard]] Box box(std::int64_t number) const {
    Box box{{}, lengths_};
    for (std::size_t i = cut_ + 1; i-- > 0;) {
      const auto axis = samples_.order_[i];
      const std::int64_t step = i == cut_ ? step_ : 1;
      const std::int64_t count = ceil_div(lengths_[axis], step);
      box.start[axis] = number % count * step;
      box.lengths[axis] = std::min(step, lengths_[axis] - box.start[axis]);
      number /= count;
    }
    return box;
  }

  [[nodiscard]] Box whole() const { return {{}, lengths_}; }

  /// Allocates `buffer`, and returns it as a view of a box in which the runs lie as they do in the file.
  View buffer_for(const Box& box, Buffer& buffer) const {
    buffer = make_buffer(span(box, buffer_strides_, 0));
    return {buffer.get(), {samples_.shape_.with_lengths(box.lengths), samples_.dtype_}, buffer_strides_};
  }

  /// Calls `move(file_offset, memory_offset, bytes)` for each run of a box that has `strides` in memory.
  template <class Move>
  void for_each_run(const Box& box, const Index& strides, const Move& move) const {
    const std::int64_t bytes = span(box, samples_.strides_, first_in_run_);
    std::int64_t first = first_byte_;
    for (std::size_t axis = 0; axis < rank_; ++axis) first += box.start[axis] * samples_.strides_[axis];
    for (std::int64_t run = 0;; ++run) {
      std::int64_t in_file = first;
      std::int64_t in_memory = 0;
      std::int64_t rest = run;
      for (std::size_t i = first_in_run_; i-- > 0;) {
        const auto axis = samples_.order_[i];
        in_file += rest % box.lengths[axis] * samples_.strides_[axis];
        in_memory += rest % box.lengths[axis] * strides[axis];
        rest /= box.lengths[axis];
      }
      if (rest > 0) return;
      move(in_file, in_memory, bytes);
    }
  }

 private:
  [[nodiscard]] std::int64_t span(const Box& box, const Index& strides, std::size_t first) const {
    std::int64_t bytes = size_of(samples_.dtype_);
    for (std::size_t i = first; i < rank_; ++i) {
      bytes += (box.lengths[samples_.order_[i]] - 1) * strides[samples_.order_[i]];
    }
    return bytes;
  }

  const RawSamples& samples_;
  std::size_t rank_;
  std::int64_t first_byte_;
  std::size_t first_in_run_;
  Index lengths_{};
  Index buffer_strides_{};
  bool needs_buffer_ = false;
  /// A box is 1 long on the axes before `cut_`, `step_` long on it, and whole on those after it.
  std::size_t cut_ = 0;
  std::int64_t step_ = 1;
};

Index stored_order(const Shape& shape, std::string_view axes) {
  Index order{0, 1, 2, 3, 4};
  // An axis that is not named comes first: npos + 1 is 0.
  std::stable_sort(order.begin(), order.begin() + shape.rank(), [&](std::int64_t a, std::int64_t b) {
    return axes.find(letter(shape.axes()[a])) + 1 < axes.find(letter(shape.axes()[b])) + 1;
  });
  return order;
}

RawSamples::RawSamples(const Description& description, const RawLayout& layout, Context context)
    : RawSamples(description, layout, stored_strides(description, layout.axes), std::move(context)) {
  order_ = stored_order(shape_, layout.axes);
}

RawSamples::RawSamples(const Description& description, const RawLayout& layout, const Index& strides, Context context)
    : shape_(description.shape),
      dtype_(description.dtype),
      offset_(layout.offset),
      swapped_(layout.byte_order != std::endian::native && size_of(dtype_) > 1),
      strides_(strides),
      context_(std::move(context)),
      writer_(std::make_unique<BulkWriter>(offset_, description.bytes(), context_)) {
  std::stable_sort(order_.begin(), order_.begin() + shape_.rank(),
                   [&](std::int64_t a, std::int64_t b) { return strides[a] > strides[b]; });
}

Access RawSamples::access() const {
  const std::int64_t most_bytes = std::min(bytes_per_task, shape_.count() * size_of(dtype_));
  return {.order = order_, .memory_bytes = thread_pool(context_).threads() * most_bytes};
}

void RawSamples::read(const InputFile& file, const Index& start, const View& into) const {
  const Transfer transfer(*this, start, into, max_gap_bytes);
  thread_pool(context_).for_each(transfer.boxes(), [&](std::int64_t number) {
    const Transfer::Box box = transfer.box(spread_task(number, transfer.boxes(), thread_pool(context_).threads()));
    const View part = into.part(box.start, box.lengths);
    Buffer buffer;
    const View runs = transfer.needs_buffer() ? transfer.buffer_for(box, buffer) : part;
    transfer.for_each_run(box, runs.strides_bytes, [&](std::int64_t in_file, std::int64_t at, std::int64_t bytes) {
      std::byte* const run = static_cast<std::byte*>(runs.data) + at;
      file.read(in_file, run, bytes);
      if (swapped_) swap_bytes(run, bytes, dtype_);
    });
    if (buffer) copy_on_host(runs, part);
  });
}

void RawSamples::write(const File& file, const Index& start, const ConstView& from) const {
  const Transfer transfer(*this, start, from, 0);
  const auto write_runs = [&](const Transfer::Box& box, const ConstView& runs) {
    transfer.for_each_run(box, runs.strides_bytes, [&](std::int64_t in_file, std::int64_t at, std::int64_t bytes) {
      writer_->write(file, in_file, static_cast<const std::byte*>(runs.data) + at, bytes);
    });
  };
  // The kernel does best with few, long writes.
  if (!transfer.needs_buffer() && !swapped_) return write_runs(transfer.whole(), from);
  thread_pool(context_).for_each(transfer.boxes(), [&](std::int64_t number) {
    const Transfer::Box box = transfer.box(number);
    Buffer buffer;
    const View dense = transfer.buffer_for(box, buffer);
    copy_on_host(from.part(box.start, box.lengths), dense);
    if (swapped_) swap_bytes(dense.data, dense.description.bytes(), dtype_);
    write_runs(box, dense);
  });
}

std::unique_ptr<Source> raw_source(InputFile file, Description description, const RawLayout& layout,
                                   const Context& context) {
  file.require(layout.offset, description.bytes());
  RawSamples samples(description, layout, context);
  return raw_source(std::move(file), std::move(description), std::move(samples));
}

std::unique_ptr<Source> raw_source(InputFile file, Description description, RawSamples samples) {
  return std::make_unique<RawSource>(std::move(file), std::move(description), std::move(samples));
}

std::unique_ptr<Sink> raw_sink(OutputFile output, const Description& description, const RawLayout& layout,
                               const Context& context, std::optional<OutputFile> header) {
  output.file().reserve(layout.offset + description.bytes());
  return std::make_unique<RawSink>(std::move(output), RawSamples(description, layout, context), std::move(header));
}

}  // namespace tamis::io
