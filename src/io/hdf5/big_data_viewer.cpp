// BigDataViewer: a dataset for each time point, setup and level, and XML beside the file that says what a setup is.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "io/hdf5/dataset.hpp"
#include "io/hdf5/source.hpp"
#include "io/metadata/channels.hpp"
#include "io/metadata/placement.hpp"
#include "io/metadata/words.hpp"
#include "io/metadata/xml.hpp"
#include "io/pyramid/pyramid.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/region.hpp"
#include "io/store/companion.hpp"

namespace tamis::io::hdf5 {

namespace {

/// One channel of one angle, tile and illumination.
struct Setup {
  std::int64_t id = 0;
  /// The setups of an image have the same.
  std::map<std::string, std::string> view{};
  std::string size{};
  std::string voxel{};
  std::string unit{};

  std::int64_t channel = 0;
  std::string channel_name{};
};

std::string padded(char prefix, std::int64_t number, std::size_t digits) {
  const std::string figures = std::to_string(number);
  return prefix + std::string(digits - std::min(digits, figures.size()), '0') + figures;
}

/// Of the groups at the top that are named by `prefix` and a number.
std::set<std::int64_t> numbered_groups(const File& file, char prefix, std::size_t digits) {
  std::set<std::int64_t> numbers;
  for (const std::string& name : file.names("/")) {
    const auto number = name.starts_with(prefix) ? parse_number<std::int64_t>(name.substr(1)) : std::nullopt;
    if (number && *number >= 0 && padded(prefix, *number, digits) == name) numbers.insert(*number);
  }
  return numbers;
}

void set_voxel_size(const Setup& setup, Description& description) {
  const std::vector<std::string_view> sizes = split(setup.voxel);
  const auto unit = length_unit(lower_case(setup.unit));
  // A voxel of one pixel is what writers state for want of a size.
  const auto is_one = [](std::string_view size) { return finite_number(size) == 1; };
  if (sizes.size() != xyz.size() || (!unit && std::ranges::all_of(sizes, is_one))) return;
  for (std::size_t i = 0; i < xyz.size(); ++i)
    set_spacing(description, xyz[i], finite_number(sizes[i]).value_or(0) * (unit ? unit->factor : 1));
  if (unit && !description.geometry.spacing.empty()) description.geometry.unit = unit->unit;
}

Shape common_shape(const File& file, const std::vector<std::string>& paths) {
  const Shape shape = Dataset(file, paths[0]).description().shape;
  if (shape.rank() != 3) fail_file(file.location(), "the file is damaged: ", quoted_excerpt(paths[0]), " is no volume");
  for (const std::string& path : paths) {
    if (Dataset(file, path).description().shape != shape) {
      fail_file(file.location(), quoted_excerpt(path), " differs in size from ", quoted_excerpt(paths[0]), "; ",
                "series"_option, " takes the path of any one dataset in the HDF5 file");
    }
  }
  return shape;
}

Volumes read_setups(const File& file, const std::vector<Setup>& setups) {
  const Location& location = file.location();
  Volumes volumes;
  std::vector<double> times;
  std::optional<std::int64_t> incomplete;
  for (const std::int64_t t : numbered_groups(file, 't', 5)) {
    std::vector<std::string> paths;
    for (const Setup& setup : setups) {
      const std::string path = text(padded('t', t, 5), '/', padded('s', setup.id, 2), "/0/cells");
      if (file.has(path)) paths.push_back(path);
    }
    if (paths.empty()) continue;
    if (incomplete)
      fail_file(location, "its time point ", *incomplete, " lacks a channel; ", "series"_option,
                " takes the path of any one dataset");
    if (paths.size() < setups.size()) {
      incomplete = t;
      continue;
    }
    volumes.paths.insert(volumes.paths.end(), paths.begin(), paths.end());
    times.push_back(static_cast<double>(t));
  }
  if (times.empty()) fail_file(location, "no time point has all the channels of setup ", setups[0].id);
  if (incomplete)
    volumes.notes.push_back(
        text(location.name(),
             ": its last time point lacks a channel, and is left out; perhaps the acquisition did not finish"));
  if (times.size() > 1 && !even_step(times))
    volumes.notes.push_back(
        text(location.name(), ": its time points are not evenly numbered, and are read one after another"));

  const Description stored{common_shape(file, volumes.paths), Dataset(file, volumes.paths[0]).description().dtype};
  // Java has no unsigned integers, so uint16 is stored as int16 unless the setup names its type.
  const bool is_unsigned =
      stored.dtype == DType::int16 && file.string(padded('s', setups[0].id, 2), "dataType") != "int16";
  const auto lengths = stored.shape.lengths();
  Description& description = volumes.description;
  description = {squeezed(Shape("tczyx", {std::ssize(times), std::ssize(setups), lengths[0], lengths[1], lengths[2]})),
                 is_unsigned ? DType::uint16 : stored.dtype};
  set_voxel_size(setups[0], description);
  if (setups.size() > 1) description.color = Color::separate;
  std::vector<std::string> names(setups.size());
  std::ranges::transform(setups, names.begin(), &Setup::channel_name);
  set_channel_names(std::move(names), description);
  return volumes;
}

/// For each level, how many samples of the first make one of its own, along x, y and z.
std::vector<double> level_factors(const File& file, const Setup& setup) {
  const std::string path = padded('s', setup.id, 2) + "/resolutions";
  return file.is_dataset(path) ? Dataset(file, path).numbers(3LL * max_levels) : std::vector<double>{};
}

Volumes read_smaller_level(const File& file, const std::vector<Setup>& setups, int level) {
  const std::vector<double> factors = level_factors(file, setups[0]);
  for (const Setup& setup : setups) {
    if (level_factors(file, setup) != factors) fail_file(file.location(), "its channels differ in their levels");
  }
  Volumes volumes = read_setups(file, setups);
  for (std::string& path : volumes.paths) path.replace(path.rfind("/0/") + 1, 1, text(level));
  const Shape stored = common_shape(file, volumes.paths);
  const Shape& shape = volumes.description.shape;
  Index block{1, 1, 1, 1, 1};
  Index lengths = lengths_of(shape);
  for (std::size_t i = 0; i < xyz.size(); ++i) {
    const double factor = factors.at(xyz.size() * level + i);
    if (!(factor >= 1 && factor < 0x1p31) || factor != std::trunc(factor))
      fail_file(file.location(), "its level ", level, " is smaller by ", factor, ", which is no whole factor");
    if (const auto position = shape.position(xyz[i])) {
      block[*position] = static_cast<std::int64_t>(factor);
      lengths[*position] = stored.lengths()[2 - i];
    }
  }
  Pyramid pyramid(volumes.description);
  pyramid.add(block, lengths);
  volumes.description = pyramid.levels.back();
  return volumes;
}

/// Setups that differ only in their channel are one image.
FoundImages images_of(const std::shared_ptr<const File>& file, const std::vector<Setup>& setups,
                      const Context& context) {
  std::map<std::string, std::size_t> numbers;
  std::vector<std::vector<Setup>> groups;
  std::map<std::string, std::set<std::string>> values;
  for (const Setup& setup : setups) {
    std::string key = text(setup.size, '\n', setup.voxel, '\n', setup.unit);
    for (const auto& [name, value] : setup.view) {
      key += text('\n', name, '=', value);
      values[name].insert(value);
    }
    const auto found = numbers.find(key);
    if (found == numbers.end() || std::ranges::count(groups[found->second], setup.channel, &Setup::channel) > 0) {
      numbers[key] = groups.size();
      groups.emplace_back();
    }
    groups[numbers[key]].push_back(setup);
  }
  FoundImages images;
  for (std::vector<Setup>& group : groups) {
    std::ranges::sort(group, {}, &Setup::channel);
    std::string name;
    for (const auto& [attribute, value] : group[0].view) {
      if (values[attribute].size() > 1) name += text(name.empty() ? "" : ", ", attribute, ' ', value);
    }
    if (name.empty() && groups.size() > 1) name = text("setup ", group[0].id);
    images.push_back(
        {name, [=] { return volumes_source(file, read_setups(*file, group), context); }, false,
         [=] { return std::max(static_cast<int>(level_factors(*file, group[0]).size() / xyz.size()), 1); },
         [=](int level) { return volumes_source(file, read_smaller_level(*file, group, level), context); }});
  }
  return images;
}

class Sequence {
 public:
  static constexpr std::int64_t max_setups = 100'000;

  explicit Sequence(const Location& xml) : xml_(xml) {
    const InputFile file(xml);
    load_xml(file, 0, file.size(), pugi::encoding_auto, document_);
  }

  [[nodiscard]] std::string_view format() const { return loader().attribute("format").value(); }

  [[nodiscard]] Location samples() const {
    const pugi::xml_node base = document_.document_element().child("BasePath");
    const std::string_view folder = base.empty() ? "." : trimmed(base.child_value());
    const std::string name(trimmed(loader().child_value("hdf5")));
    return find_companion(xml_, folder == "." || name.starts_with('/') ? name : text(folder, '/', name));
  }

  [[nodiscard]] std::vector<Setup> setups() const {
    const pugi::xml_node list = root().child("ViewSetups");
    std::map<std::int64_t, std::string> channel_names;
    for (const pugi::xml_node& channel :
         list.find_child_by_attribute("Attributes", "name", "channel").children("Channel"))
      channel_names[channel.child("id").text().as_llong()] = channel.child_value("name");
    std::vector<Setup> setups;
    for (const pugi::xml_node& node : list.children("ViewSetup")) {
      Setup& setup = setups.emplace_back(Setup{node.child("id").text().as_llong(),
                                               {},
                                               node.child_value("size"),
                                               node.child("voxelSize").child_value("size"),
                                               node.child("voxelSize").child_value("unit")});
      for (const pugi::xml_node& attribute : node.child("attributes").children())
        setup.view[attribute.name()] = attribute.child_value();
      setup.channel = node.child("attributes").child("channel").text().as_llong();
      setup.channel_name = channel_names[setup.channel];
      setup.view.erase("channel");
      // Some writers give each setup an entry for how it is shown.
      setup.view.erase("displaysettings");
    }
    if (setups.empty() || std::ssize(setups) > max_setups)
      fail_file(xml_, "it describes ", setups.size(), " setups; Tamis takes 1 to ", max_setups);
    return setups;
  }

 private:
  [[nodiscard]] pugi::xml_node root() const { return document_.document_element().child("SequenceDescription"); }
  [[nodiscard]] pugi::xml_node loader() const { return root().child("ImageLoader"); }

  Location xml_;
  pugi::xml_document document_;
};

}  // namespace

FoundImages list_big_data_viewer(const Location& xml, const Context& context) {
  const Sequence sequence(xml);
  if (sequence.format() != "bdv.hdf5") {
    fail_file(xml, "Tamis cannot read BigDataViewer's XML for ", quoted_excerpt(sequence.format()),
              ", but only for HDF5; open the files that it names");
  }
  return images_of(std::make_shared<const File>(sequence.samples()), sequence.setups(), context);
}

FoundImages list_big_data_viewer(const std::shared_ptr<const File>& file, const Context& context) {
  const Location& location = file->location();
  std::vector<Setup> setups;
  for (const std::int64_t id : numbered_groups(*file, 's', 2)) {
    if (file->has(padded('s', id, 2) + "/resolutions")) setups.push_back({id});
  }
  if (setups.empty()) return {};
  const Location xml = location.parent() / (without_extension(location.filename()) + ".xml");
  if (xml.is_file()) {
    const Sequence sequence(xml);
    if (sequence.samples().filename() == location.filename()) setups = sequence.setups();
  }
  return images_of(file, setups, context);
}

}  // namespace tamis::io::hdf5
