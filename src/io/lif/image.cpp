#include "io/lif/image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string_view>
#include <utility>

#include "io/metadata/channels.hpp"
#include "io/metadata/placement.hpp"
#include "io/metadata/words.hpp"
#include "io/metadata/xml.hpp"

namespace tamis::io::lif {

namespace {

enum DimensionId { id_x = 1, id_y, id_z, id_t, id_emission, id_rotation, id_excitation = 9, id_tile };

struct Dimension {
  explicit Dimension(const pugi::xml_node& node)
      : id(node.attribute("DimID").as_int()),
        count(node.attribute("NumberOfElements").as_llong()),
        stride(node.attribute("BytesInc").as_llong()),
        origin(finite_number(node.attribute("Origin").value()).value_or(0)),
        length(finite_number(node.attribute("Length").value()).value_or(0)),
        unit(node.attribute("Unit").value()) {}

  [[nodiscard]] bool is_axis() const { return id >= id_x && id <= id_t; }
  [[nodiscard]] bool is_wavelength() const { return id == id_emission || id == id_excitation; }
  /// The length runs from the first sample to the last.
  [[nodiscard]] double step() const { return length / static_cast<double>(count - 1); }

  int id;
  std::int64_t count;
  std::int64_t stride;
  double origin;
  double length;
  std::string_view unit;
};

struct Channel {
  std::int64_t offset;
  /// 0 for grey, and then red, green and blue.
  int tag;
  DType dtype;
  std::string name;
  Display display;
};

std::vector<Dimension> dimensions_of(const pugi::xml_node& image) {
  std::vector<Dimension> dimensions;
  for (const auto& node : image.first_element_by_path("ImageDescription/Dimensions").children("DimensionDescription"))
    dimensions.emplace_back(node);
  std::ranges::stable_sort(dimensions, std::greater{}, &Dimension::stride);
  return dimensions;
}

pugi::xml_node attachment(const pugi::xml_node& image, const char* name) {
  return image.find_child_by_attribute("Attachment", "Name", name);
}

/// Without the name of the library that it is from, as in "Leica/DAPI".
std::string dye_name(std::string_view path) { return std::string(path.substr(path.find('/') + 1)); }

/// For each detector that is on, in each scan of a sequence: its dye, or else its own name.
std::vector<std::string> detector_names(const pugi::xml_node& image) {
  const pugi::xml_node hardware = attachment(image, "HardwareSetting");
  const pugi::xml_node sequence = hardware.first_element_by_path("LDM_Block_Sequential/LDM_Block_Sequential_List");
  std::vector<std::string> names;
  for (const auto& scan :
       (sequence.first_child().empty() ? hardware : sequence).children("ATLConfocalSettingDefinition")) {
    for (const pugi::xml_node& detector : scan.child("DetectorList").children("Detector")) {
      if (!detector.attribute("IsActive").as_bool()) continue;
      if (std::ssize(names) > max_channels) return {};
      const pugi::xml_node band =
          scan.child("Spectro").find_child_by_attribute("MultiBand", "Channel", detector.attribute("Channel").value());
      const std::string dye = dye_name(band.attribute("DyeName").value());
      names.push_back(dye.empty() ? detector.attribute("Name").value() : dye);
    }
  }
  return names;
}

DType type_of(const pugi::xml_node& channel, const Location& location) {
  const int bits = channel.attribute("Resolution").as_int();
  const int kind = channel.attribute("DataType").as_int();
  if (kind == 0 && bits >= 1 && bits <= 64)
    return bits <= 8 ? DType::uint8 : bits <= 16 ? DType::uint16 : bits <= 32 ? DType::uint32 : DType::uint64;
  if (kind == 1 && (bits == 16 || bits == 32 || bits == 64))
    return bits == 16 ? DType::float16 : bits == 32 ? DType::float32 : DType::float64;
  fail_file(location, "Tamis cannot read ", bits, "-bit samples of type ", kind, " in LIF");
}

Display display_of(const pugi::xml_node& channel, const pugi::xml_node& scaling, DType dtype) {
  static constexpr auto colors = std::to_array<std::pair<std::string_view, Rgb>>({{"red", {255, 0, 0}},
                                                                                  {"green", {0, 255, 0}},
                                                                                  {"blue", {0, 0, 255}},
                                                                                  {"cyan", {0, 255, 255}},
                                                                                  {"magenta", {255, 0, 255}},
                                                                                  {"yellow", {255, 255, 0}},
                                                                                  {"gray", {255, 255, 255}}});
  Display display;
  for (const auto& [name, color] : colors) {
    if (lower_case(channel.attribute("LUTName").value()) == name && !channel.attribute("IsLUTInverted").as_bool())
      display.color = color;
  }
  const double white = std::ldexp(1.0, channel.attribute("Resolution").as_int()) - 1;
  const double low = finite_number(scaling.attribute("BlackValue").value()).value_or(0);
  const double high = finite_number(scaling.attribute("WhiteValue").value()).value_or(0);
  if (low < high && size_of(dtype) <= 2 && dtype != DType::float16) display.range = {low * white, high * white};
  return display;
}

std::vector<Channel> channels_of(const pugi::xml_node& image, const Location& location) {
  std::vector<Channel> channels;
  pugi::xml_node scaling = attachment(image, "ViewerScaling").child("ChannelScalingInfo");
  for (const auto& node : image.first_element_by_path("ImageDescription/Channels").children("ChannelDescription")) {
    const DType dtype = type_of(node, location);
    std::string name = node.attribute("NameOfMeasuredQuantity").value();
    for (const pugi::xml_node& property : node.children("ChannelProperty")) {
      if (name.empty() && property.child_value("Key") == std::string_view("DyeName"))
        name = dye_name(property.child_value("Value"));
    }
    channels.push_back({node.attribute("BytesInc").as_llong(), node.attribute("ChannelTag").as_int(), dtype,
                        std::move(name), display_of(node, scaling, dtype)});
    scaling = scaling.next_sibling("ChannelScalingInfo");
    if (dtype != channels[0].dtype) fail_file(location, "Tamis cannot read channels of several types in LIF");
  }
  if (channels.empty()) fail_file(location, "the LIF file is damaged: an image has no channels");
  const std::vector<std::string> detectors = detector_names(image);
  for (std::size_t i = 0; i < channels.size() && detectors.size() == channels.size(); ++i) {
    if (channels[i].name.empty()) channels[i].name = detectors[i];
  }
  return channels;
}

/// Each channel at each of the wavelengths.
std::vector<Channel> swept(const std::vector<Channel>& channels, const Dimension& wavelengths) {
  std::vector<Channel> result;
  for (std::int64_t i = 0; i < wavelengths.count; ++i) {
    const double metres = wavelengths.origin + static_cast<double>(i) * wavelengths.step();
    const std::string name =
        text(wavelengths.id == id_excitation ? "excited at " : "", std::round(metres * 1e10) / 10, " nm");
    for (Channel channel : channels) {
      channel.offset += i * wavelengths.stride;
      channel.name = channels.size() == 1 || channel.name.empty() ? name : text(channel.name, ", ", name);
      result.push_back(std::move(channel));
    }
  }
  return result;
}

/// Three channels that lie side by side, with red or blue first.
bool is_color(const std::vector<Channel>& channels) {
  const std::int64_t size = size_of(channels[0].dtype);
  return channels.size() == 3 && channels[1].tag == 2 && channels[1].offset == channels[0].offset + size &&
         channels[2].offset == channels[1].offset + size &&
         ((channels[0].tag == 1 && channels[2].tag == 3) || (channels[0].tag == 3 && channels[2].tag == 1));
}

void describe_channels(std::vector<Channel> channels, Layout& layout) {
  if (is_color(channels)) {
    layout.description.color = Color::rgb;
    std::ranges::sort(channels, {}, &Channel::tag);
  }
  std::vector<std::string> names;
  std::vector<Display> displays;
  for (Channel& channel : channels) {
    layout.channel_offsets.push_back(channel.offset);
    names.push_back(std::move(channel.name));
    displays.push_back(std::move(channel.display));
  }
  if (layout.description.color == Color::rgb) return;
  if (channels.size() > 1) layout.description.color = Color::separate;
  set_channel_names(std::move(names), layout.description);
  set_displays(std::move(displays), layout.description);
}

}  // namespace

std::vector<Repeat> repeats_of(const pugi::xml_node& image) {
  std::vector<Repeat> repeats;
  for (const Dimension& each : dimensions_of(image)) {
    if (each.is_axis() || each.is_wavelength() || each.count <= 1) continue;
    repeats.push_back({each.id == id_tile       ? "tile"
                       : each.id == id_rotation ? "rotation"
                                                : "step",
                       each.count, each.stride});
  }
  return repeats;
}

Layout layout_of(const pugi::xml_node& image, std::int64_t most_bytes, const Location& location) {
  const auto check_offset = [&](std::int64_t bytes, std::int64_t least) {
    if (bytes < least || bytes > most_bytes)
      fail_file(location, "the LIF file is truncated or damaged: it states a step of ", bytes, " bytes in an image");
  };
  std::vector<Channel> channels = channels_of(image, location);
  for (const Channel& channel : channels) check_offset(channel.offset, 0);
  std::vector<Dimension> dimensions = dimensions_of(image);
  std::erase_if(dimensions, [](const Dimension& each) { return each.count == 1 && each.id != id_x; });
  for (const Dimension& each : dimensions) {
    if (each.count < 1) fail_file(location, "the LIF file is damaged: a dimension has the length ", each.count);
    check_offset(each.stride, size_of(channels[0].dtype));
    if ((each.is_wavelength() ? each.count : 1) > max_channels / std::ssize(channels))
      fail_file(location, "an image has more channels than the limit of ", max_channels);
    if (each.is_wavelength()) channels = swept(channels, each);
  }
  std::ranges::stable_sort(channels, {}, &Channel::offset);
  std::erase_if(dimensions, [](const Dimension& each) { return !each.is_axis(); });

  std::string axes;
  std::vector<std::int64_t> lengths;
  std::vector<std::int64_t> strides;
  for (const Dimension& each : dimensions) {
    axes += "xyzt"[each.id - id_x];
    lengths.push_back(each.count);
    strides.push_back(each.stride);
  }
  if (channels.size() > 1) {
    const std::int64_t stride = channels[1].offset - channels[0].offset;
    const auto place = std::ranges::count_if(strides, [&](std::int64_t other) { return other > stride; });
    axes.insert(axes.begin() + place, 'c');
    lengths.insert(lengths.begin() + place, std::ssize(channels));
    strides.insert(strides.begin() + place, stride);
  }
  Layout layout{{Shape(axes, lengths), channels[0].dtype}};
  std::ranges::copy(strides, layout.strides.begin());
  Description& description = layout.description;
  for (const Dimension& each : dimensions) {
    const Axis axis = axis_named("xyzt"[each.id - id_x]);
    if (each.unit != (axis == Axis::t ? "s" : "m")) continue;
    set_spacing(description, axis, std::abs(each.step()) * (axis == Axis::t ? 1 : 1e6));
    if (axis != Axis::t && description.geometry.spacing[axis]) description.geometry.unit = Unit::um;
  }
  describe_channels(std::move(channels), layout);
  return layout;
}

}  // namespace tamis::io::lif
