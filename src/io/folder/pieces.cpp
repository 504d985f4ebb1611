#include "io/folder/pieces.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "core/host_copy.hpp"
#include "core/names.hpp"
#include "core/resources.hpp"
#include "io/folder/slice_headers.hpp"
#include "io/metadata/overrides.hpp"
#include "io/metadata/words.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/raw.hpp"
#include "io/samples/region.hpp"

namespace tamis::io {

namespace {

/// What the pieces themselves call the axis along which they are joined. `--axes` may rename it. And the frames of a
/// file that says nothing about them are read as z.
Axis own_axis(const Description& piece, Axis wanted, const ReadOptions& options) {
  const Shape& shape = piece.shape;
  if (options.axes && options.axes->size() == shape.rank()) {
    return shape.axes()[Shape(*options.axes, shape.lengths()).position(wanted).value_or(0)];
  }
  const bool has_frames = wanted == Axis::t && !options.axes && !shape.has(Axis::t) && shape.length(Axis::z) > 1 &&
                          !piece.geometry.spacing[Axis::z];
  return has_frames ? Axis::z : wanted;
}

/// With that length along `axis`, which becomes its slowest if it is new.
Shape with_length(const Shape& shape, Axis axis, std::int64_t length) {
  const std::string letters = shape.has(axis) ? shape.letters() : letter(axis) + shape.letters();
  std::vector<std::int64_t> lengths;
  for (const char name : letters) lengths.push_back(name == letter(axis) ? length : shape.length(axis_named(name)));
  return {letters, lengths};
}

class JoinedPieces final : public Source {
 public:
  JoinedPieces(const Location& name, std::vector<Piece> pieces, Axis wanted, const ReadOptions& options,
               const Context& context)
      : pieces_(std::move(pieces)) {
    std::vector<SliceHeader> headers(pieces_.size());
    thread_pool(context).for_each(std::ssize(headers), [&](std::int64_t i) {
      const auto source = pieces_[i].open();
      headers[i] = {pieces_[i].name, source->description(), source->access(), source->notes()};
    });
    const SliceHeader model =
        *std::ranges::max_element(headers, {}, [](const SliceHeader& each) { return each.description.shape.rank(); });
    axis_ = own_axis(model.description, wanted, options);
    for (const SliceHeader& each : headers) {
      check_fits(name, each, model, wanted);
      shapes_.push_back(each.description.shape);
      starts_.push_back(starts_.back() + each.description.shape.length(axis_));
    }
    shape_ = with_length(model.description.shape, axis_, starts_.back());
    find_access(headers, model);
    describe(name, std::move(headers), options);
    if (axis_ == wanted || options.axes) return;

    std::string letters = shape_.letters();
    std::ranges::replace(letters, letter(axis_), letter(wanted));
    description_ = with_overrides(description_, {.axes = letters});
    if (std::ranges::count(shapes_, shapes_.front()) == std::ssize(shapes_)) {
      notes_.push_back(text(
          name.name(), ": its files state no times, so their planes are taken for frames; volumes need no joining"));
    }
  }

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] Access access() const override { return access_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_; }

  void read(const Index& start, const View& into) override {
    const View region(into.data, {shape_.with_lengths(lengths_of(into.shape())), into.dtype()}, into.strides_bytes);
    const std::size_t along = shape_.position(axis_).value_or(0);
    const std::int64_t end = start[along] + region.shape().lengths()[along];
    for (auto next = std::ranges::upper_bound(starts_, start[along]); next[-1] < end; ++next) {
      const std::size_t number = next - starts_.begin() - 1;
      Index in_region{};
      Index in_piece = start;
      Index lengths = lengths_of(region.shape());
      const std::int64_t first = std::max(start[along], next[-1]);
      in_region[along] = first - start[along];
      in_piece[along] = first - next[-1];
      lengths[along] = std::min(end, *next) - first;
      const std::string letters = shapes_[number].letters();
      in_piece = reordered(in_piece, shape_.letters(), letters);
      const View part = with_axes(region.part(in_region, lengths), letters);
      piece(number).read(in_piece, part);
      if (has_last_sample(shapes_[number], in_piece, part.shape())) checked_.insert(number);
    }
  }

 private:
  void check_fits(const Location& name, const SliceHeader& each, const SliceHeader& model, Axis wanted) const {
    const Description& a = model.description;
    const Description& b = each.description;
    const auto fits = [&](Axis axis) { return axis == axis_ || a.shape.length(axis) == b.shape.length(axis); };
    if (a.dtype == b.dtype && std::ranges::all_of(a.shape.axes(), fits) && std::ranges::all_of(b.shape.axes(), fits))
      return;
    const auto words = [](const SliceHeader& header) {
      const Shape& shape = header.description.shape;
      return text(header.name, " is ", lengths_text(shape), " (", shape.letters(), ") ",
                  name_of(header.description.dtype));
    };
    fail_file(name, "its files differ in more than their length on ", letter(wanted), ": ", words(model), ", but ",
              words(each), "; choose those of one image with a quoted pattern, or name their axes with ",
              "axes"_option);
  }

  void find_access(const std::vector<SliceHeader>& headers, const SliceHeader& model) {
    const std::string letters = model.description.shape.letters();
    std::string stored(1, letter(axis_));
    for (std::size_t i = 0; i < letters.size(); ++i) {
      if (letters[model.access.order[i]] != stored[0]) stored += letters[model.access.order[i]];
    }
    access_ = {reordered(model.access.block, letters, shape_.letters(), 1), stored_order(shape_, stored)};
    for (const SliceHeader& each : headers) {
      access_.sequential = access_.sequential || each.access.sequential;
      access_.memory_bytes = std::max(access_.memory_bytes, each.access.memory_bytes);
    }
  }

  /// The pieces are judged as slices are, once their lengths no longer differ.
  void describe(const Location& name, std::vector<SliceHeader> headers, const ReadOptions& options) {
    std::vector<std::string> told;
    for (SliceHeader& each : headers) {
      each.description.shape = shape_;
      for (const std::string& note : each.notes) told.push_back(text(each.name, " (", note, ')'));
    }
    if (!told.empty()) notes_.push_back(text(name.name(), ": about its pieces: ", first_few(told)));
    check_alike(name, headers, options);
    const std::optional<double> step = headers.front().description.geometry.spacing[Axis::t];
    for (SliceHeader& each : headers) {
      each.description.shape = with_length(shape_, axis_, 1);
      const std::optional<double>& own = each.description.geometry.spacing[Axis::t];
      if (!step || !own || options.spacing[Axis::t] || std::abs(*own / *step - 1) <= 0.01) continue;
      fail_file(name, "its files differ in their time step, as ", headers.front().name, " and ", each.name,
                " do, and no ", "input-spacing"_option, " replaces it");
    }
    description_ = joined_description(name, headers, {text(letter(axis_)), {std::ssize(headers)}, {}}, shape_, false);
  }

  Source& piece(std::size_t number) {
    if (open_ && open_number_ == number) return *open_;
    // The checksum of a stream is at its end.
    if (open_ && open_->access().sequential && checked_.insert(open_number_).second) read_last_sample(*open_);
    open_.reset();
    std::unique_ptr<Source> source = pieces_[number].open();
    if (source->description().shape != shapes_[number] || source->description().dtype != description_.dtype) {
      fail<FileError>(pieces_[number].name, ": it changed while it was being read");
    }
    open_number_ = number;
    return *(open_ = std::move(source));
  }

  std::vector<Piece> pieces_;
  std::vector<Shape> shapes_;
  /// Where each begins, and where the last ends.
  std::vector<std::int64_t> starts_{0};
  /// These two have the letters of the pieces.
  Axis axis_ = Axis::t;
  Shape shape_;
  Description description_;
  Access access_;
  std::vector<std::string> notes_;
  std::unique_ptr<Source> open_;
  std::size_t open_number_ = 0;
  /// The pieces that have been read to their ends.
  std::set<std::size_t> checked_;
};

}  // namespace

std::unique_ptr<Source> join_pieces(const Location& name, std::vector<Piece> pieces, Axis axis,
                                    const ReadOptions& options, const Context& context) {
  return std::make_unique<JoinedPieces>(name, std::move(pieces), axis, options, context);
}

}  // namespace tamis::io
