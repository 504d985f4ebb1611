#include "settings.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "text/context_options.hpp"

namespace tamis::cli {

namespace {

/// Follows a path of members: `Field<&Settings::read, &ReadOptions::axes>`.
template <auto... members>
struct Field {
  auto& operator()(Settings& settings) const { return (settings.*....*members); }
};

template <auto... members>
constexpr syntax::Setting<Settings> option(std::string_view name, std::string_view value, std::string_view help) {
  return syntax::field_option<Settings, Field<members...>>(name, value, help);
}

void set_levels(Settings& settings, std::string_view word) {
  const bool is_auto = lower_case(word) == "auto";
  const std::string nearest = syntax::suggestion(word, Words{"auto"});
  if (!is_auto && !nearest.empty()) fail<ArgumentError>("'", word, "' is not a whole number", nearest);
  settings.write.levels = is_auto ? 0 : syntax::parse_count(word);
}

template <bool are_labels>
void set_labels(Settings& settings, std::string_view /*word*/) {
  if (settings.read.labels == !are_labels) fail<ArgumentError>("--labels and --no-labels contradict each other");
  settings.read.labels = are_labels;
}

/// Both `--axes` and a `--shape` with names come here, in either order.
void set_axes(Settings& settings, std::string_view word) {
  const std::string axes = Shape(word, std::vector<std::int64_t>(word.size(), 1)).letters();
  if (settings.read.axes.value_or(axes) != axes) fail<ArgumentError>("--axes and --shape name different axes");
  settings.read.axes = axes;
}

void set_shape(Settings& settings, std::string_view word) {
  if (word.find_first_of("xX=") == std::string_view::npos) {
    for (const auto length : syntax::split(word, ',')) syntax::parse(length, settings.read.shape.emplace_back());
    return;
  }
  std::string axes;
  for (const auto& [axis, length] : syntax::named_parts(word, true)) {
    axes += letter(axis);
    syntax::parse(length, settings.read.shape.emplace_back());
  }
  if (axes.empty()) fail<ArgumentError>("give the lengths slowest first, as in 5,64,64 or z=5,y=64,x=64");
  set_axes(settings, axes);
}

std::vector<syntax::Setting<Settings>> running_options() {
  constexpr auto of_context = syntax::context_options<Settings, Field<&Settings::context>>();
  std::vector options{
      option<&Settings::write, &WriteOptions::overwrite>("--overwrite", "", "Replace an output that exists"),
      option<&Settings::quiet>("--quiet", "", "Print errors only"),
      option<&Settings::verbose>("--verbose", "", "Show the device, the plan and where the time went")};
  options.insert(options.begin(), of_context.begin(), of_context.end());
  return options;
}

/// In the order of `Group`.
const std::array<OptionGroup, 7>& all_groups() {
  static const std::array<OptionGroup, 7> groups{{
      {"Running", running_options()},
      {"Reading",
       {{{"--axes", "LETTERS", "The input's axes, slowest first, from tczyx or ncdhw, as in yxc"}, set_axes},
        option<&Settings::read, &ReadOptions::spacing>("--input-spacing", "D",
                                                       "The input's spacing, per axis, as in z=2um,yx=0.5um"),
        option<&Settings::read, &ReadOptions::series>("--series", "N|NAME",
                                                      "Which of a file's images, counting from 0"),
        option<&Settings::read, &ReadOptions::level>("--level", "N", "Which level of a pyramid; the full size is 0"),
        option<&Settings::read, &ReadOptions::join>("--join", "AXIS",
                                                    "The input's files are pieces of one image along this axis, as t"),
        {{"--labels", "", "The samples are labels or a mask, so none may be invented"}, set_labels<true>},
        {{"--no-labels", "", "The samples are intensities, whatever they look like"}, set_labels<false>},
        option<&Settings::read, &ReadOptions::palette>("--palette", "NAME", "What to read from a palette image"),
        {{"--shape", "N,N,...", "The lengths of raw data, slowest first, as in 5,64,64 or z=5,y=64,x=64"}, set_shape},
        option<&Settings::read, &ReadOptions::dtype>("--input-dtype", "TYPE", "The type of raw, little-endian data"),
        option<&Settings::read, &ReadOptions::offset>("--offset", "N", "The bytes that come before raw data")}},
      {"Writing",
       {option<&Settings::write, &WriteOptions::compression>("--compression", "NAME",
                                                             "The default is what is usual for the format"),
        {{"--levels", "N|auto", "The levels of a pyramid in OME-Zarr or OME-TIFF, the full size included"}, set_levels},
        option<&Settings::write, &WriteOptions::chunks>(
            "--chunks", "N", "The lengths of OME-Zarr's chunks, per axis, as in z=1,yx=1024"),
        option<&Settings::write, &WriteOptions::shards>(
            "--shards", "N", "The lengths of files that hold several chunks, in OME-Zarr 0.5"),
        option<&Settings::write, &WriteOptions::ome_version>("--ome-version", "V",
                                                             "The version of OME-Zarr: 0.4 (default) or 0.5"),
        option<&Settings::write, &WriteOptions::quality>("--quality", "N", "JPEG quality, from 1 to 100")}},
      {"Batches",
       {option<&Settings::output_dir>("--output-dir", "DIR", "Take many inputs, and write each into this folder"),
        option<&Settings::format>("--format", "EXT", "The outputs' extension, as in nii.gz (default the input's)"),
        option<&Settings::skip_existing>("--skip-existing", "",
                                         "Resume a batch: pass over the inputs whose outputs exist"),
        option<&Settings::each>("--each", "", "Give each match of a quoted pattern its own rows in one table")}},
      {"Output", {option<&Settings::json>("--json", "", "Print JSON")}},
      {"Statistics", {option<&Settings::stats>("--stats", "", "Read every sample for the minimum, maximum and mean")}},
      {"Marks",
       {option<&Settings::overlay>("--overlay", "LABELS", "Outline the labels of this image"),
        option<&Settings::points>("--points", "TABLE", "Draw a ring around each position of this table")}},
  }};
  return groups;
}

}  // namespace

const OptionGroup& options_of(Group group) { return all_groups().at(static_cast<std::size_t>(group)); }

const syntax::Usage* find_setting(std::string_view name) {
  for (const OptionGroup& group : all_groups()) {
    const auto found = std::ranges::find(group.options, name, &syntax::Usage::name);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

Words option_names(std::span<const Group> groups) {
  Words names{"--help"};
  for (const Group group : groups) {
    for (const syntax::Usage& usage : options_of(group).options) names.push_back(usage.name);
  }
  return names;
}

CommandLine::CommandLine(std::span<const std::string_view> words) {
  // No value starts with two dashes, so this needs to know nothing of the operations' own options.
  while (!words.empty() && words.front() != "--") {
    if (const syntax::Usage* usage = find_setting(syntax::option_name(words.front()))) {
      syntax::take_option(*usage, words, given);
    } else {
      rest.push_back(words.front());
      words = words.subspan(1);
    }
  }
  if (!words.empty()) literal.assign(words.begin() + 1, words.end());
}

Settings CommandLine::settings(std::string_view command, std::span<const Group> groups) const {
  const Words allowed = option_names(groups);
  Settings settings;
  for (const syntax::Given& each : given) {
    const std::string_view name = each.usage->name;
    if (std::ranges::count(allowed, name) == 0) fail<ArgumentError>(command, " has no option ", name);
    syntax::set_option(settings, each);
  }
  if (settings.quiet && settings.verbose) fail<ArgumentError>("--quiet and --verbose contradict each other");
  if (settings.skip_existing && settings.write.overwrite) {
    fail<ArgumentError>("--skip-existing and --overwrite contradict each other");
  }
  return settings;
}

}  // namespace tamis::cli
