#include "io/folder/slices.hpp"

#include <algorithm>
#include <utility>

#include "core/host_copy.hpp"
#include "core/resources.hpp"
#include "io/folder/name_template.hpp"
#include "io/folder/slice_headers.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/raw.hpp"
#include "io/samples/region.hpp"

namespace tamis::io {

namespace {

/// The axes of a grid of files, and then those of a slice that they do not replace.
Shape stacked_shape(const Arrangement& grid, const Shape& slice) {
  std::string letters = grid.axes;
  std::vector<std::int64_t> lengths = grid.lengths;
  for (const Axis axis : slice.axes()) {
    if (letters.find(letter(axis)) != std::string::npos) continue;
    letters += letter(axis);
    lengths.push_back(slice.length(axis));
  }
  return {letters, lengths};
}

Arrangement as_given(const Location& name, const Arrangement& grid, const Shape& slice) {
  if (grid.axes[0] == NameTemplate::counter) {
    Arrangement row = in_a_row(name, grid.files, slice);
    row.notes = grid.notes;
    return row;
  }
  for (const char axis : grid.axes) {
    if (const std::int64_t length = slice.length(axis_named(axis)); length > 1) {
      fail_file(name, "its names count along ", axis, ", but ", grid.files.front().filename(), " has ", length,
                " there itself; give ", "join"_option(std::string(1, axis)), " to put the files end to end");
    }
  }
  return grid;
}

class SliceStack final : public Source {
 public:
  /// `given` is null unless the user has named the axes of the files.
  SliceStack(Location name, const std::vector<Location>& files, const Arrangement* given, SliceOpener open_slice,
             const ReadOptions& options, const Context& context)
      : name_(std::move(name)), open_slice_(std::move(open_slice)), context_(context), slice_context_(context) {
    slice_ = open_slice_(files.front(), context)->description();
    const bool is_row = options.axes && options.axes->size() == row_rank();
    if (given != nullptr) {
      grid_ = as_given(name_, *given, slice_.shape);
    } else {
      grid_ = is_row ? in_a_row(name_, files, slice_.shape) : as_named(name_, files, slice_.shape);
    }
    shape_ = stacked_shape(grid_, slice_.shape);
    if (!grid_.before_gaps.empty() && !options.axes) {
      fail_file(name_, "the numbers in its names skip after ", first_few(grid_.before_gaps),
                ", so what follows would be out of place; add what is missing, or give ",
                "axes"_option(shape_.letters()), " to stack the files evenly all the same");
    }
    // Small slices are read side by side with a thread each; large ones in turn, each with all threads.
    const int threads = thread_pool(context).threads();
    const bool side_by_side =
        threads > 1 && std::ssize(files) >= threads && Workers(context, slice_.bytes(), threads).count() == threads;
    if (side_by_side) slice_context_ = Context({.threads = 1, .memory = memory_budget(context)});

    const std::vector<SliceHeader> headers = read_headers();
    check_alike(name_, headers, options);
    if (!have_same_layout(headers.front().description, slice_))
      fail_file(files.front(), "it differs from the other slices");
    description_ = joined_description(name_, headers, grid_, shape_, is_row || given != nullptr);
    std::vector<std::string> told;
    for (const SliceHeader& header : headers) {
      for (const std::string& note : header.notes) told.push_back(text(header.name, " (", note, ')'));
    }
    for (const std::string& note : grid_.notes) notes_.push_back(text(name_.name(), ": ", note));
    if (!told.empty()) notes_.push_back(text(name_.name(), ": about its slices: ", first_few(told)));

    const Access& inner = headers.front().access;
    std::int64_t memory_bytes = 0;
    for (const SliceHeader& header : headers) memory_bytes = std::max(memory_bytes, header.access.memory_bytes);
    at_once_ = side_by_side ? Workers(context, memory_bytes + 1, threads).count() : 1;
    const std::string letters = slice_.shape.letters();
    Index block = inner.block;
    // Any slice can be begun afresh, so only one too large to be taken whole makes the stack sequential.
    const bool sequential = inner.sequential && slice_.bytes() > memory_budget(context) / 8;
    if (inner.sequential && !sequential) block = lengths_of(slice_.shape);
    std::string stored = grid_.axes;
    for (std::size_t i = 0; i < letters.size(); ++i) stored += letters[inner.order[i]];
    access_ = {reordered(block, letters, shape_.letters(), 1), stored_order(shape_, stored), sequential,
               at_once_ * memory_bytes};
    std::fill_n(access_.block.begin(), grid_.axes.size(), 1);
    open_.resize(at_once_);
    is_checked_.resize(grid_.files.size());
  }

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] Access access() const override { return access_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_; }

  void read(const Index& start, const View& into) override {
    const View region(into.data, {shape_.with_lengths(lengths_of(into.shape())), into.dtype()}, into.strides_bytes);
    Index one_file = lengths_of(shape_);
    std::fill_n(one_file.begin(), grid_.axes.size(), 1);
    const BlockCover cover(one_file, start, region.shape());
    const std::string letters = slice_.shape.letters();
    // A slice always has the same worker, which keeps it open: the next region often goes on in it.
    std::vector<std::vector<std::int64_t>> shares(at_once_);
    for (std::int64_t i = 0; i < cover.count(); ++i) shares[file_at(cover[i].block) % at_once_].push_back(i);
    std::erase(shares, std::vector<std::int64_t>{});
    thread_pool(context_).for_each(std::ssize(shares), [&](std::int64_t share) {
      for (const std::int64_t i : shares[share]) {
        const Overlap part = cover[i];
        const std::int64_t number = file_at(part.block);
        const Index first = reordered(part.start_in_block, shape_.letters(), letters);
        const View piece = with_axes(region.part(part.start_in_region, part.lengths), letters);
        slice(number).read(first, piece);
        if (has_last_sample(slice_.shape, first, piece.shape())) is_checked_[number] = 1;
        // Only of a sequential stack is the last sample sure to be read.
        if (!access_.sequential) reach_checksum(open_[number % at_once_]);
      }
    });
    if (!has_last_sample(shape_, start, region.shape())) return;
    for (const OpenSlice& kept : open_) reach_checksum(kept);
  }

 private:
  struct OpenSlice {
    std::int64_t number = -1;
    std::unique_ptr<Source> source;
  };

  /// A row lies along a new axis, or along the slice's own z or t if that has length 1.
  [[nodiscard]] std::size_t row_rank() const {
    const Shape& shape = slice_.shape;
    return shape.rank() + (shape.has(shape.length(Axis::z) == 1 ? Axis::z : Axis::t) ? 0 : 1);
  }

  [[nodiscard]] std::int64_t file_at(const Index& place) const {
    std::int64_t number = 0;
    for (std::size_t i = 0; i < grid_.axes.size(); ++i) number = number * grid_.lengths[i] + place[i];
    return number;
  }

  [[nodiscard]] std::vector<SliceHeader> read_headers() const {
    std::vector<SliceHeader> headers(grid_.files.size());
    thread_pool(context_).for_each(std::ssize(headers), [&](std::int64_t i) {
      const auto source = open_slice_(grid_.files[i], slice_context_);
      headers[i] = {grid_.files[i].filename(), source->description(), source->access(), source->notes()};
      // Thousands of slices may each repeat a large record.
      if (headers[i].description.records == slice_.records) headers[i].description.records = slice_.records;
    });
    return headers;
  }

  void reach_checksum(const OpenSlice& kept) {
    if (kept.number < 0 || is_checked_[kept.number] != 0) return;
    if (kept.source->access().sequential) read_last_sample(*kept.source);
    is_checked_[kept.number] = 1;
  }

  Source& slice(std::int64_t number) {
    OpenSlice& kept = open_[number % at_once_];
    if (kept.number != number) {
      reach_checksum(kept);
      kept = {};
      kept.source = open_slice_(grid_.files[number], slice_context_);
      if (!have_same_layout(kept.source->description(), slice_))
        fail_file(grid_.files[number], "it changed while it was being read");
      kept.number = number;
    }
    return *kept.source;
  }

  Location name_;
  SliceOpener open_slice_;
  Context context_;
  Context slice_context_;
  Description slice_;
  Arrangement grid_;
  /// With the letters of the grid and of the slices, which a description that is a guess does not have.
  Shape shape_;
  Description description_;
  std::vector<std::string> notes_;
  Access access_;
  int at_once_ = 1;
  std::vector<OpenSlice> open_;
  /// For each file, whether it was read to its end. Bytes rather than bits, since threads set them at once.
  std::vector<std::uint8_t> is_checked_;
};

}  // namespace

std::unique_ptr<Source> stack_slices(const Location& name, const std::vector<Location>& files, SliceOpener open_slice,
                                     const ReadOptions& options, const Context& context) {
  return std::make_unique<SliceStack>(name, files, nullptr, std::move(open_slice), options, context);
}

std::unique_ptr<Source> stack_slices(const Location& name, const Arrangement& grid, SliceOpener open_slice,
                                     const ReadOptions& options, const Context& context) {
  return std::make_unique<SliceStack>(name, grid.files, &grid, std::move(open_slice), options, context);
}

}  // namespace tamis::io
