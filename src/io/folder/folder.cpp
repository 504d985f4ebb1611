#include "io/folder/folder.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "core/resources.hpp"
#include "io/folder/field_grid.hpp"
#include "io/folder/pieces.hpp"
#include "io/folder/slices.hpp"
#include "io/metadata/words.hpp"
#include "io/open.hpp"
#include "io/samples/noted_source.hpp"
#include "io/series.hpp"
#include "io/store/listing.hpp"

namespace tamis::io {

namespace {

struct Contents {
  std::vector<Location> images;
  /// That of the first image. Null for raw data.
  const Format* format = nullptr;
  std::vector<Location> left_out;
};

/// One that is only read, and whose files each hold a whole acquisition.
bool is_container(const Format* format) {
  return format != nullptr && format->create == nullptr && format->list_files == nullptr;
}

/// Slices often lie beside the microscope's file that they came from, and such files beside a preview or their XML.
/// So those count only if theirs is the commonest format, and then nothing else does.
void part_from_containers(std::vector<const Format*>& found) {
  const Format* commonest = nullptr;
  std::pair<std::ptrdiff_t, bool> best{};
  for (const Format& format : formats()) {
    const std::pair rank(std::ranges::count(found, &format), !is_container(&format));
    if (rank.first == 0 || rank <= best) continue;
    best = rank;
    commonest = &format;
  }
  for (const Format*& each : found) {
    if (each != commonest && (is_container(each) || is_container(commonest))) each = nullptr;
  }
}

/// A file that has an image's extension but not its content is a damaged slice: without it, all that follow would be
/// out of place.
const Format* format_of_entry(const Location& entry) {
  const bool is_folder = entry.is_folder();
  const Format* const named = format_of_name(entry.key());
  const bool is_named_so = !is_folder && named != nullptr && !is_container(named);
  if (!is_folder && !is_named_so && !entry.is_file()) return nullptr;
  const Probe probe(entry);
  const Format* const format = format_of_content(probe);
  if (format == nullptr && is_named_so) fail_unrecognised(probe);
  return format;
}

/// So is one that is named like the slices, whose format may have no extension.
void check_none_is_lost(const Contents& contents, const std::vector<Location>& unrecognised) {
  if (unrecognised.empty()) return;
  std::set<std::string> patterns;
  for (const Location& image : contents.images) patterns.insert(name_pattern(image));
  for (const Location& file : unrecognised) {
    if (file.is_file() && patterns.contains(name_pattern(file))) fail_unrecognised(Probe(file));
  }
}

Contents sort_out(const std::vector<Location>& entries, const ReadOptions& options, const Context& context) {
  Contents contents;
  if (is_raw(options)) {
    for (const Location& entry : entries) (entry.is_file() ? contents.images : contents.left_out).push_back(entry);
    return contents;
  }
  std::vector<const Format*> found(entries.size());
  thread_pool(context).for_each(std::ssize(entries), [&](std::int64_t i) { found[i] = format_of_entry(entries[i]); });
  // A scanner's series, in a format that is only read, often lies among previews and converted copies.
  const auto own_order = std::ranges::find_if(found, [](const Format* each) {
    return each != nullptr && each->list_files != nullptr && each->create == nullptr;
  });
  if (own_order == found.end()) part_from_containers(found);
  // Likewise, a store among files is no slice.
  bool has_files = false;
  for (std::size_t i = 0; i < entries.size() && !has_files; ++i)
    has_files = found[i] != nullptr && entries[i].is_file();

  std::vector<Location> unrecognised;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const bool is_slice =
        own_order != found.end() ? found[i] == *own_order : found[i] != nullptr && entries[i].is_file() == has_files;
    if (is_slice && contents.images.empty()) contents.format = found[i];
    (is_slice ? contents.images : contents.left_out).push_back(entries[i]);
    if (found[i] == nullptr) unrecognised.push_back(entries[i]);
  }
  check_none_is_lost(contents, unrecognised);
  return contents;
}

std::vector<std::string> notes_on_left_out(const Location& name, const std::vector<Location>& left_out) {
  std::vector<std::string> names;
  for (const Location& entry : left_out) {
    // Windows hides these, although their names do not say so. The companion of OME-TIFF files is read with them.
    const std::string lower = lower_case(entry.filename());
    if (lower != "thumbs.db" && lower != "desktop.ini" && !lower.ends_with(".companion.ome"))
      names.push_back(entry.filename());
  }
  if (names.empty()) return {};
  return {text(name.name(), ": left out, as no slice of the image: ", first_few(names))};
}

/// Before any file is opened, which would get the blame.
void check_join(const Location& name, const std::string& stated, const std::optional<NameTemplate>& fields,
                const std::optional<std::string>& axes) {
  if (stated.size() != 1) {
    fail<ArgumentError>("join"_option, " is ", quoted_excerpt(stated),
                        "; it must be the letter of one axis, such as t");
  }
  const Axis axis = axis_named(stated[0]);
  if (fields && fields->axes()[0] != NameTemplate::counter && fields->axes().find(letter(axis)) == std::string::npos) {
    fail<ArgumentError>(name.name(), ": ", "join"_option, " needs a field {", letter(axis),
                        "} for the number of each piece");
  }
  if (axes && !Shape(*axes, std::vector<std::int64_t>(axes->size(), 1)).has(axis)) {
    fail<ArgumentError>("axes"_option(*axes), " lacks the axis of ", "join"_option(stated));
  }
}

/// Each place on the field of the joined axis is a piece, made of the files along the other fields.
std::vector<Piece> pieces_on_grid(const Location& name, const Arrangement& grid, Axis axis,
                                  const SliceOpener& open_slice, const ReadOptions& options, const Context& context) {
  const std::size_t along = grid.axes[0] == NameTemplate::counter ? 0 : grid.axes.find(letter(axis));
  std::vector<Piece> pieces;
  for (std::int64_t place = 0; place < grid.lengths[along]; ++place) {
    const Arrangement section = section_of(grid, along, place);
    pieces.push_back({section.files.front().filename(), [=] {
                        return section.axes.empty() ? open_slice(section.files.front(), context)
                                                    : stack_slices(name, section, open_slice, options, context);
                      }});
  }
  return pieces;
}

/// `grid` has no axes unless the name has fields.
std::unique_ptr<Source> open_stack(const Location& name, const Arrangement& grid, const SliceOpener& open_slice,
                                   const ReadOptions& options, const Context& context) {
  if (!options.join) {
    return grid.axes.empty() ? stack_slices(name, grid.files, open_slice, options, context)
                             : stack_slices(name, grid, open_slice, options, context);
  }
  const Axis axis = axis_named(options.join->front());
  const Arrangement run =
      grid.axes.empty()
          ? Arrangement{{NameTemplate::counter}, {std::ssize(grid.files)}, in_a_run(name, grid.files, axis)}
          : grid;
  return join_pieces(name, pieces_on_grid(name, run, axis, open_slice, options, context), axis, options, context);
}

/// Where each file holds several images, each of those makes a stack with its like in the other files.
FoundImages list_stacks(const Location& name, Arrangement slices, const ReadOptions& options, const Context& context) {
  const auto grid = std::make_shared<const Arrangement>(std::move(slices));
  FoundImages stacks = list_file(grid->files.front(), options, context);
  for (std::size_t number = 0; number < stacks.size(); ++number) {
    const auto open_slice = [=, is_main = main_image(stacks) == number, count = stacks.size(),
                             wanted = stacks[number].name](int level, const Location& file, const Context& in) {
      const FoundImages images = list_file(file, options, in);
      if (const auto own = main_image(images); is_main && own) return open_at_level(file, images[*own], level);
      if (images.size() != count) {
        fail_file(name, "its files differ in their number of images: ", grid->files.front().filename(), " holds ",
                  count, ", but ", file.filename(), " holds ", images.size(),
                  "; choose those of one volume with a quoted pattern");
      }
      const bool has_moved =
          images[number].name != wanted && std::ranges::count(images, wanted, &FoundImage::name) == 1;
      return open_at_level(file, has_moved ? *std::ranges::find(images, wanted, &FoundImage::name) : images[number],
                           level);
    };
    const auto open_level = [=](int level) {
      return open_stack(name, *grid, std::bind_front(open_slice, level), options, context);
    };
    stacks[number].open = [=] { return open_level(0); };
    stacks[number].open_level = open_level;
  }
  return stacks;
}

}  // namespace

bool names_many_files(const Location& name) { return is_pattern(name) || NameTemplate::of(name); }

FoundImages list_folder(const Location& name, const ReadOptions& options, const Context& context) {
  const std::optional<NameTemplate> fields = NameTemplate::of(name);
  if (options.join) check_join(name, *options.join, fields, options.axes);
  auto matches = fields ? fields->matches() : std::vector<NameTemplate::Match>{};
  std::vector<Location> entries = fields ? std::vector<Location>{} : list_entries(name);
  for (const NameTemplate::Match& match : matches) entries.push_back(match.first);
  if (entries.empty() && names_many_files(name)) fail_file(name, "no file has this name or matches it as a pattern");
  Contents contents = sort_out(entries, options, context);
  if (contents.images.empty()) fail_file(name, "it holds no image files");
  FoundImages images;
  if (contents.format != nullptr && contents.format->list_files != nullptr) {
    images = blaming(name, [&] { return contents.format->list_files(name, contents.images, options, context); });
  }
  std::vector<std::string> notes = notes_on_left_out(name, contents.left_out);
  if (!images.empty() && (fields || options.join)) {
    notes.push_back(text(name.name(), ": its files state their own places, so their names do not count"));
  } else if (images.empty() && fields) {
    const std::set<Location> left_out(contents.left_out.begin(), contents.left_out.end());
    std::erase_if(matches, [&](const NameTemplate::Match& match) { return left_out.contains(match.first); });
    images = list_stacks(name, by_fields(name, *fields, matches), options, context);
  } else if (images.empty()) {
    images = list_stacks(name, {"", {}, std::move(contents.images)}, options, context);
  }
  for (FoundImage& image : images) {
    image.open = [open = std::move(image.open), notes] { return adding_notes(open(), notes); };
    image.open_level = [open = std::move(image.open_level), notes](int level) {
      return adding_notes(open(level), notes);
    };
  }
  return images;
}

}  // namespace tamis::io
