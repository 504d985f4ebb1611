// `tamis info`

#include <algorithm>
#include <cmath>
#include <exception>
#include <utility>

#include "commands.hpp"
#include "core/made_by.hpp"
#include "core/samples.hpp"
#include "io/metadata/hex_color.hpp"
#include "io/metadata/json_value.hpp"
#include "io/metadata/words.hpp"
#include "io/open.hpp"
#include "io/remote/remote.hpp"
#include "io/series.hpp"
#include "io/store/url.hpp"
#include "output.hpp"
#include "progress.hpp"
#include "tamis/plan.hpp"

namespace tamis::cli {

namespace {

using io::JsonValue;

constexpr std::array every_axis{Axis::t, Axis::c, Axis::z, Axis::y, Axis::x};

/// Of the samples that are not NaN; all are NaN if there is none. The type holds 64-bit integers exactly.
struct Statistics {
  long double min;
  long double max;
  long double mean;
};

Statistics statistics(Source& source, const Context& context) {
  if (is_complex(source.description().dtype)) fail<ArgumentError>("--stats: complex samples have no minimum");
  const Report report = Plan(source.description(), {Stats{.over = "tc"}}).tabulate(source, context);
  const Table table = report.table.value_or(Table{});
  const auto only = [&](std::string_view name) -> long double {
    const auto& values = std::ranges::find(table.columns, name, &Column::name)->values;
    if (const auto* const whole = std::get_if<std::vector<std::int64_t>>(&values)) return whole->front();
    if (const auto* const whole = std::get_if<std::vector<std::uint64_t>>(&values)) return whole->front();
    return table.numbers(name).front();
  };
  return {only("min"), only("max"), only("mean")};
}

/// What there is to say about one image of a file.
struct Entry {
  std::string name{};
  /// Empty if it cannot be read, and `problem` then says why.
  std::optional<Description> image{};
  std::string problem{};
  std::vector<std::string> notes{};
  std::optional<Statistics> stats{};
  int levels = 1;
};

/// A minimum or maximum, with every digit of a 64-bit integer.
JsonValue extreme(long double value, DType dtype) {
  if (!is_integer(dtype)) return static_cast<double>(value);
  return value < 0 ? JsonValue(static_cast<std::int64_t>(value)) : JsonValue(static_cast<std::uint64_t>(value));
}

std::string extreme_text(long double value, DType dtype) {
  if (!is_integer(dtype)) return text(value);
  return value < 0 ? text(static_cast<std::int64_t>(value)) : text(static_cast<std::uint64_t>(value));
}

/// Each spatial axis of the shape has a key, and so has any other axis with a value of its own.
JsonValue as_json(const PerAxis<double>& values, const Shape& shape) {
  if (values.empty()) return {};
  JsonValue members = JsonValue::object();
  for (const Axis axis : every_axis) {
    if (values.names(axis) || (is_spatial(axis) && shape.has(axis))) members.set(text(letter(axis)), values[axis]);
  }
  return members;
}

JsonValue as_json(const Orientation& orientation) {
  return JsonValue::object({{"z", JsonValue::list(orientation.z)},
                            {"y", JsonValue::list(orientation.y)},
                            {"x", JsonValue::list(orientation.x)}});
}

JsonValue as_json(const Display& display) {
  const JsonValue null;
  return JsonValue::object(
      {{"color", display.color ? '#' + io::hex_color(*display.color) : null},
       {"range", display.range ? JsonValue::list({display.range->low, display.range->high}) : null},
       {"table", !display.table.empty()}});
}

JsonValue as_json(const Entry& entry) {
  if (!entry.image) return JsonValue::object({{"problem", entry.problem}});
  const Description& image = *entry.image;
  const Geometry& geometry = image.geometry;
  const JsonValue null;
  JsonValue members =
      JsonValue::object({{"shape", JsonValue::list(image.shape.lengths())},
                         {"axes", image.shape.letters()},
                         {"dtype", name_of(image.dtype)},
                         {"spacing", as_json(geometry.spacing, image.shape)},
                         {"origin", as_json(geometry.origin, image.shape)},
                         {"unit", geometry.unit ? name_of(*geometry.unit) : null},
                         {"orientation", geometry.orientation ? as_json(*geometry.orientation) : null},
                         {"color", image.color != Color::unknown ? name_of(image.color) : null},
                         {"channel_names", image.channel_names.empty() ? null : JsonValue::list(image.channel_names)}});
  if (entry.levels > 1) members.set("levels", entry.levels);
  if (image.content != Content::unstated) members.set("content", name_of(image.content));
  JsonValue displays;
  for (const Display& display : image.displays) displays.append(as_json(display));
  if (!displays.is_null()) members.set("displays", displays);
  if (const std::string words = made_by(image); !words.empty()) members.set("made_by", words);
  if (!entry.notes.empty()) members.set("notes", JsonValue::list(entry.notes));
  if (const auto& stats = entry.stats) {
    members.set("min", extreme(stats->min, image.dtype));
    members.set("max", extreme(stats->max, image.dtype));
    members.set("mean", static_cast<double>(stats->mean));
  }
  return members;
}

/// The first image that can be read has its keys at the top, as an only one has.
std::string as_json(std::string_view file, const std::vector<Entry>& entries) {
  JsonValue members = as_json(*std::ranges::find_if(entries, [](const Entry& each) { return each.image.has_value(); }));
  members.set("file", file);
  if (entries.size() == 1) return members.line();
  JsonValue series;
  for (const Entry& entry : entries) {
    JsonValue item = as_json(entry);
    item.set("name", entry.name.empty() ? JsonValue() : entry.name);
    series.append(std::move(item));
  }
  members.set("series", std::move(series));
  return members.line();
}

/// In the form that `--input-spacing` takes.
std::string as_list(const PerAxis<double>& values, const Description& image) {
  const std::string_view unit = image.geometry.unit ? name_of(*image.geometry.unit) : "";
  std::string list;
  for (const Axis axis : every_axis) {
    const std::optional<double>& value = values[axis];
    if (!value || !(values.names(axis) || image.shape.has(axis))) continue;
    list += text(list.empty() ? "" : ",", letter(axis), '=', *value + 0.0, is_spatial(axis) ? unit : "");
  }
  return list.empty() ? "not stated" : list;
}

/// Such as "#00FF00 from 100 to 900".
std::string as_words(const Display& display) {
  std::string words = display.color ? '#' + io::hex_color(*display.color) : "";
  if (!display.table.empty()) words = "a lookup table";
  if (display.range) words += text(words.empty() ? "" : " ", "from ", display.range->low, " to ", display.range->high);
  return words.empty() ? "not stated" : words;
}

std::string as_lines(const Entry& entry) {
  std::string lines;
  const auto add = [&](std::string_view key, const auto&... parts) {
    lines += text("  ", key, std::string(13 - key.size(), ' '), parts..., '\n');
  };
  if (!entry.image) {
    add("problem", entry.problem);
    return lines;
  }
  const Description& image = *entry.image;
  add("shape", readable_shape(image.shape), image.shape.is_guess() ? " (a guess; --axes names the axes)" : "");
  add("type", name_of(image.dtype), ", ", readable_bytes(image.bytes()));
  if (entry.levels > 1) add("levels", entry.levels, "; --level picks one, counting from 0");
  add("spacing", as_list(image.geometry.spacing, image));
  add("origin", as_list(image.geometry.origin, image));
  if (const auto& orientation = image.geometry.orientation) {
    const auto rounded = [](const Direction& direction) {
      Direction digits{};
      std::ranges::transform(direction, digits.begin(), [](double part) { return std::round(part * 1e4) / 1e4; });
      return text('[', io::joined({digits.begin(), digits.end()}, ", "), ']');
    };
    add("orientation", "z ", rounded(orientation->z), ", y ", rounded(orientation->y), ", x ", rounded(orientation->x),
        " in LPS");
  }
  if (image.color != Color::unknown) add("color", name_of(image.color));
  if (!image.channel_names.empty()) {
    add("channels", syntax::listed(Words(image.channel_names.begin(), image.channel_names.end()), "and"));
  }
  if (image.content == Content::labels) add("content", "labels");
  if (image.content == Content::likely_labels) add("content", "likely labels; --labels or --no-labels settles it");
  std::string displays;
  for (const Display& display : image.displays) displays += text(displays.empty() ? "" : ", ", as_words(display));
  if (!displays.empty()) add("display", displays);
  if (const std::string words = made_by(image); !words.empty()) add("made by", words);
  for (const std::string& note : entry.notes) add("note", note);
  if (const auto& stats = entry.stats) {
    add("min", extreme_text(stats->min, image.dtype));
    add("max", extreme_text(stats->max, image.dtype));
    add("mean", stats->mean);
  }
  return lines;
}

std::string as_lines(std::string_view file, const std::vector<Entry>& entries) {
  if (entries.size() == 1) return text(file, '\n', as_lines(entries[0]));
  std::string lines = text(file, ": ", entries.size(), " images; --series picks one, by number or name\n");
  for (std::size_t i = 0; i < entries.size(); ++i) {
    lines += text("series ", i, entries[i].name.empty() ? "" : ": ", entries[i].name, '\n', as_lines(entries[i]));
  }
  return lines;
}

Entry picked_entry(const io::Location& location, const io::FoundImages& images, const Settings& settings,
                   const Context& context) {
  const std::unique_ptr<Source> source = io::open_picked(location, images, settings.read);
  const Description& image = source->description();
  std::optional<Statistics> stats;
  if (settings.stats) {
    ProgressBar bar(location.name(), image.bytes(), settings);
    stats = statistics(*source, bar.watching(context));
  }
  const int levels = io::levels_of(images[io::pick_series(location, images, settings.read.series)]);
  return {.image = image, .notes = source->notes(), .stats = stats, .levels = levels};
}

/// An image that cannot be read does not hide the others. It fails only if none can be.
std::vector<Entry> all_entries(const io::Location& location, const io::FoundImages& images,
                               const ReadOptions& options) {
  std::vector<Entry> entries;
  std::exception_ptr first_error;
  for (const io::FoundImage& found : images) {
    Entry& entry = entries.emplace_back(Entry{found.name});
    try {
      const std::unique_ptr<Source> source = io::open_image(location, found, options);
      entry.levels = io::levels_of(found);
      entry.image = source->description();
      entry.notes = source->notes();
    } catch (const Error& error) {
      entry.problem = error.what();
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (std::ranges::none_of(entries, [](const Entry& each) { return each.image.has_value(); }))
    std::rethrow_exception(first_error);
  return entries;
}

/// The list goes to standard output, which a script may have taken.
void tell_of_series(std::string_view file, const io::FoundImages& images) {
  constexpr std::size_t most = 20;
  std::string names;
  for (std::size_t i = 0; i < std::min(images.size(), most); ++i) {
    names += text(i > 0 ? ", " : "", i, images[i].name.empty() ? "" : ' ' + io::quoted_excerpt(images[i].name));
  }
  if (images.size() > most) names += text(", and ", images.size() - most, " more");
  say(text("tamis: note: ", file, " holds ", images.size(), " images; pick one with --series: ", names, '\n'));
}

std::string describe(std::string_view name, const Settings& settings, const Context& context) {
  const io::Location location = io::locate(name);
  const std::string file = io::without_credentials(name);
  const io::FoundImages images = io::list_images(location, settings.read, context);
  const bool is_one = images.size() == 1 || settings.read.series || settings.stats;
  const std::vector<Entry> entries = is_one ? std::vector{picked_entry(location, images, settings, context)}
                                            : all_entries(location, images, settings.read);
  if (!is_one && !settings.quiet) tell_of_series(file, images);
  return settings.json ? as_json(file, entries) : printable(as_lines(file, entries));
}

}  // namespace

int info(const Words& files, const Settings& settings) {
  if (files.empty()) fail<ArgumentError>("info needs a file: tamis info INPUT");
  const Context context(settings.context);
  int status = 0;
  for (const std::string_view file : files) {
    try {
      print(describe(file, settings, context));
    } catch (const std::exception& error) {
      status = std::max(status, complain(error, files.size() > 1 ? io::without_credentials(file) : ""));
    }
  }
  return status;
}

}  // namespace tamis::cli
