#include "io/czi/metadata.hpp"

#include <string_view>

#include "io/czi/segments.hpp"
#include "io/metadata/hex_color.hpp"
#include "io/metadata/xml.hpp"

namespace tamis::io::czi {

namespace {

/// Six digits, which may follow two for alpha.
std::optional<Rgb> color_in(const pugi::xml_node& channel) {
  const std::string_view digits = channel.child_value("Color");
  return digits.size() < 6 ? std::nullopt : parse_hex_color(digits.substr(digits.size() - 6));
}

std::vector<Channel> read_channels(const pugi::xml_node& acquired, const pugi::xml_node& shown) {
  std::vector<Channel> channels;
  for (const pugi::xml_node& node : acquired.children("Channel"))
    channels.push_back({node.attribute("Name").value(), {.color = color_in(node)}});
  std::size_t number = 0;
  for (const pugi::xml_node& node : shown.children("Channel")) {
    if (number == channels.size()) channels.emplace_back();
    Channel& channel = channels[number++];
    if (channel.name.empty()) channel.name = node.attribute("Name").value();
    // Without a tint, the colour is only what the dialogue remembers.
    if (node.child_value("ColorMode") == std::string_view("None")) {
      channel.display.color.reset();
    } else if (const auto color = color_in(node)) {
      channel.display.color = color;
    }
    const auto low = finite_number(node.child_value("Low"));
    const auto high = finite_number(node.child_value("High"));
    if ((low || high) && low.value_or(0) < high.value_or(1))
      channel.display.range = {low.value_or(0), high.value_or(1)};
  }
  return channels;
}

}  // namespace

Metadata read_metadata(const InputFile& file) {
  const Interval place = locate_metadata(file);
  if (place.size() == 0) return {};
  pugi::xml_document document;
  load_xml(file, place.begin, place.size(), pugi::encoding_utf8, document);
  const pugi::xml_node root = document.document_element().child("Metadata");
  const pugi::xml_node dimensions = root.first_element_by_path("Information/Image/Dimensions");

  Metadata metadata;
  const pugi::xml_node distances = root.first_element_by_path("Scaling/Items");
  for (const char* const name : {"X", "Y", "Z"}) {
    const auto metres = finite_number(distances.find_child_by_attribute("Distance", "Id", name).child_value("Value"));
    if (metres > 0) metadata.spacing.set(axis_named(*name), *metres * 1e6);
  }
  metadata.time_step = finite_number(dimensions.first_element_by_path("T/Positions/Interval").child_value("Increment"));
  metadata.channels =
      read_channels(dimensions.child("Channels"), root.first_element_by_path("DisplaySetting/Channels"));
  for (const pugi::xml_node& scene : dimensions.first_element_by_path("S/Scenes").children("Scene"))
    metadata.scene_names[scene.attribute("Index").as_llong()] = scene.attribute("Name").value();
  return metadata;
}

}  // namespace tamis::io::czi
