// Images side by side along an axis.
#include "tamis/ops/join.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/names.hpp"
#include "core/samples.hpp"
#include "ops/regions/joined_source.hpp"
#include "ops/regions/parts.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/geometry.hpp"
#include "plan/second_input.hpp"

namespace tamis {

namespace {

/// Whether every value of `narrow` is one of `wide`.
bool holds_all(DType wide, DType narrow) {
  if (wide == narrow) return true;
  const auto is_signed = [](DType dtype) {
    return with_sample_type(dtype, []<class T>(T) { return std::numeric_limits<T>::is_signed; });
  };
  if (size_of(wide) <= size_of(narrow)) return false;
  return !is_integer(wide) || (is_integer(narrow) && (is_signed(wide) || !is_signed(narrow)));
}

/// The smallest type that holds all of these, or else float64.
DType common_type(std::span<const DType> types) {
  using enum DType;
  for (const DType candidate : {uint8, int8, uint16, int16, float16, bfloat16, uint32, int32, float32, uint64, int64}) {
    if (std::ranges::all_of(types, [&](DType dtype) { return holds_all(candidate, dtype); })) return candidate;
  }
  return float64;
}

void check_joined_place(const Builder& builder, const Description& other, Axis axis, std::int64_t start,
                        const Message& which) {
  // It should lie where the samples before it end. The image's own origin is what formats write that know of none.
  Description expected = builder.image();
  expected.shape = with_length(expected.shape, axis, other.shape.length(axis));
  std::string_view what = misfit(expected, other);
  if (what == "origin" && is_spatial(axis)) {
    follow_pick(expected, axis, {.offset = start}, start);
    what = misfit(expected, other);
  }
  const std::vector<std::string>& names = expected.channel_names;
  if (axis != Axis::c && names != other.channel_names && std::ranges::is_permutation(names, other.channel_names)) {
    builder.refuse(which, " has the same channels in another order; select and join them in the image's, or give ",
                   "by-index"_option);
  }
  if (what.empty()) return;
  builder.refuse(which,
                 what == "origin" && is_spatial(axis) ? Message(" does not begin where the one before it ends")
                                                      : Message(" has another ", what, " than the image"),
                 "; bring it onto the image's grid with resize ", "like"_option, ", or give ", "by-index"_option,
                 " if its place means nothing");
}

/// The images of the option, checked, and each with the names of its axes. `first` is the image's shape as it came.
std::vector<SecondInput> checked_parts(const Builder& builder, const Join& options, const Shape& first, Axis axis) {
  const Shape& shape = builder.shape();
  std::vector<SecondInput> parts = options.with;
  std::int64_t length = shape.length(axis);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Message which = parts.size() == 1 ? Message("with"_option) : Message("image ", i + 1, " of ", "with"_option);
    std::optional<Description>& given = parts[i].description;
    if (!given) builder.refuse(which, " is no image");
    Description& other = *given;
    if (is_complex(other.dtype)) builder.refuse(which, " holds ", name_of(other.dtype), "; it must be real");
    for (const Shape& names : {first, shape}) {
      if (!other.shape.is_guess() || other.shape.rank() != names.rank()) continue;
      other.shape = Shape(names.letters(), other.shape.lengths());
    }
    for (const Axis each : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
      if (each == axis || other.shape.length(each) == shape.length(each)) continue;
      builder.refuse(which, " is (", named_lengths(other.shape), ") and the image is (", named_lengths(first),
                     "); they may differ only along ", letter(axis));
    }
    if (!options.by_index) check_joined_place(builder, other, axis, length, which);
    length += other.shape.length(axis);
    builder.check_length("with"_option, length);
  }
  return parts;
}

/// The entries of all, with blank ones for the images that have none.
template <class Entry>
std::vector<Entry> joined_entries(std::span<const Description> all, std::vector<Entry> Description::*entries) {
  std::vector<Entry> joined;
  if (std::ranges::all_of(all, &std::vector<Entry>::empty, entries)) return joined;
  for (const Description& each : all) {
    const std::size_t end = joined.size() + each.shape.length(Axis::c);
    joined.insert(joined.end(), (each.*entries).begin(), (each.*entries).end());
    joined.resize(end);
  }
  return joined;
}

void describe_joined(Description& result, std::span<const Description> all, Axis axis) {
  const auto agree = [&](auto member) {
    return std::ranges::count(all, all.front().*member, member) == std::ssize(all);
  };
  if (axis == Axis::c) {
    const bool is_unknown = agree(&Description::color) && result.color == Color::unknown;
    result.color = is_unknown ? Color::unknown : Color::separate;
    result.channel_names = joined_entries(all, &Description::channel_names);
    result.displays = joined_entries(all, &Description::displays);
  } else {
    const auto contradicts = [&](const Description& each) {
      return !each.channel_names.empty() && each.channel_names != all.front().channel_names;
    };
    if (std::ranges::any_of(all, contradicts)) result.channel_names.clear();
    if (!agree(&Description::vector_frame)) result.vector_frame.reset();
  }
  if (agree(&Description::content)) return;
  // Where only some are labels, no default suits them all, so resampling is to ask.
  const auto may_be_labels = [](Content content) {
    return content == Content::labels || content == Content::likely_labels;
  };
  result.content =
      std::ranges::any_of(all, may_be_labels, &Description::content) ? Content::likely_labels : Content::unstated;
}

/// An input of the program for each array, and for each run of files of one type.
void add_parts(Builder& builder, std::span<const SecondInput> parts, Axis axis, std::vector<Branch>& branches) {
  const Shape shape = builder.shape();
  const auto differs = [](const SecondInput& a, const SecondInput& b) {
    return !a.source || !b.source || a.source->description().dtype != b.source->description().dtype;
  };
  while (!parts.empty()) {
    const std::size_t run = std::min<std::size_t>(std::ranges::adjacent_find(parts, differs) - parts.begin() + 1,  //
                                                  parts.size());
    const SecondInput part = run == 1 ? parts.front() : joined_source(parts.first(run), shape, axis);
    const Shape own = with_length(shape, axis, part.description.value_or(Description()).shape.length(axis));
    branches.push_back({builder.any_input("with"_option, part, own), own});
    parts = parts.subspan(run);
  }
}

/// A step has only so many inputs, so more are joined in a tree.
void append_joins(Builder& builder, std::vector<Branch> branches, Axis axis) {
  while (true) {
    std::vector<Branch> joined;
    for (std::size_t first = 0; first < branches.size(); first += max_inputs) {
      builder.resume(branches[first]);
      std::vector<NodeId> others;
      std::vector<DType> types{builder.stored_type()};
      std::int64_t length = builder.shape().length(axis);
      for (std::size_t i = first + 1; i < std::min(first + max_inputs, branches.size()); ++i) {
        others.push_back(branches[i].node);
        types.push_back(builder.step_of(branches[i].node).out_type);
        length += branches[i].shape.length(axis);
      }
      if (!others.empty()) {
        builder.append(Concatenation{builder.slot(axis)}, with_length(builder.shape(), axis, length), others);
        builder.writes(common_type(types));
      }
      if (branches.size() <= max_inputs) return;
      joined.push_back(builder.branch());
    }
    branches = std::move(joined);
  }
}

void plan(Builder& builder, const Join& options) {
  if (options.with.empty()) builder.refuse("give ", "with"_option, ", one image or more");
  if (!options.along) builder.refuse("give ", "along"_option, ", such as ", example("c"));
  if (is_complex(builder.image().dtype)) builder.refuse("it takes real samples, not ", name_of(builder.image().dtype));
  const Axis axis = *options.along;
  builder.require_certain(axis);
  const Shape first = builder.shape();
  builder.reshape(with_axis(first, axis));
  const std::vector<SecondInput> parts = checked_parts(builder, options, first, axis);

  std::vector all{builder.image()};
  for (const SecondInput& part : parts) all.push_back(part.description.value_or(Description()));
  std::vector<DType> types(all.size());
  std::ranges::transform(all, types.begin(), &Description::dtype);
  const DType dtype = common_type(types);
  const auto lost = std::ranges::find_if_not(types, [&](DType each) { return holds_all(dtype, each); });
  if (lost != types.end() && !options.dtype) {
    builder.refuse("no type holds all values of ", name_of(*lost), " and of the other images; choose one with ",
                   "dtype"_option);
  }

  std::vector branches{builder.branch()};
  add_parts(builder, parts, axis, branches);
  append_joins(builder, std::move(branches), axis);
  // What the chain has not rounded yet stays so.
  builder.description().dtype = dtype;
  describe_joined(builder.description(), all, axis);
}

}  // namespace

Declarations declare_join() {
  return {declare<Join>(
      plan,
      {.summary = "Put other images after this one, along an old or a new axis",
       .details = "An exact copy. The images have the same lengths along the other axes, which match by name. The "
                  "result has the smallest type that holds them all, and the first image's geometry.",
       .options = {option<&Join::with>("with", "FILE...", "The images that follow, in their order",
                                       Option::Use::required),
                   option<&Join::along>("along", "AXIS", "The axis to join along", Option::Use::required),
                   option<&Join::by_index>("by-index", "", "Join them wherever they lie in space"),
                   dtype_option<Join>()},
       .examples = {"dark.tif frames.tif --with flat.tif mask.tif --along c"},
       .doctest = R"(
>>> tamis.join(np.array([1, 2]), [np.array([3, 4]), np.array([5, 6])], "t").tolist()
[[1, 2], [3, 4], [5, 6]]
)"})};
}

}  // namespace tamis
