#include "io/zarr/omero.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "core/samples.hpp"
#include "io/metadata/hex_color.hpp"
#include "io/zarr/attributes.hpp"

namespace tamis::io::zarr {

namespace {

/// The standard wants a colour and a window for each channel. Where there is none, these two stand in, and the own
/// attribute says so, lest they pass for the user's when the store is read again.
Rgb stand_in_color(std::size_t channel, std::size_t count) {
  constexpr std::array<Rgb, 6> colors{
      {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 0, 255}, {0, 255, 255}, {255, 255, 0}}};
  return count == 1 ? Rgb{255, 255, 255} : colors[channel % colors.size()];
}

/// That of the type, as no sample is known yet.
Range stand_in_range(DType dtype) {
  if (!is_integer(dtype)) return {};
  return with_sample_type(dtype, []<class Sample>(Sample) {
    return Range{static_cast<double>(std::numeric_limits<Sample>::min()),
                 static_cast<double>(std::numeric_limits<Sample>::max())};
  });
}

std::string channel_place(std::size_t channel) { return text("channel ", channel); }
std::string window_place(std::size_t channel) { return text("window ", channel); }

/// A setting for viewers that makes no sense is no reason to refuse the samples.
Display read_display(const Json& channel) {
  Display display;
  if (channel["color"].is_text()) display.color = parse_hex_color(channel["color"].string());
  const Json window = channel["window"];
  if (window["start"].is_number() && window["end"].is_number())
    display.range = Range{window["start"].number(), window["end"].number()};
  return display;
}

std::vector<Rgb> read_table(const Json& colors) {
  std::vector<Rgb> table;
  for (const Json& color : colors.items()) table.push_back(parse_hex_color(color.string()).value_or(Rgb{}));
  return table;
}

JsonValue channel_entry(const Description& image, std::size_t number, const Display& display) {
  const Range whole = stand_in_range(image.dtype);
  const Range range = display.range.value_or(whole);
  const bool is_typed = is_integer(image.dtype);
  JsonValue window = JsonValue::object({{"min", std::min({range.low, range.high, is_typed ? whole.low : range.low})},
                                        {"max", std::max({range.low, range.high, is_typed ? whole.high : range.high})},
                                        {"start", range.low},
                                        {"end", range.high}});
  if (display.range) restore_records(image.records, window_place(number), window);
  const Rgb color = display.color.value_or(stand_in_color(number, image.shape.length(Axis::c)));
  JsonValue entry = JsonValue::object({{"color", hex_color(color)}, {"active", true}, {"window", window}});
  restore_records(image.records, channel_place(number), entry);
  if (!image.channel_names.empty()) entry.set("label", image.channel_names[number]);
  return entry;
}

}  // namespace

void read_omero(const Json& omero, const Json& own, Description& image, std::vector<Record>& records) {
  const std::vector<Json> channels = omero["channels"].items();
  if (std::ssize(channels) != image.shape.length(Axis::c)) return;
  const std::vector<Json> tables = own["tables"].items();
  const bool has_names = image.shape.has(Axis::c);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const Json& channel = channels[i];
    if (has_names) image.channel_names.push_back(channel["label"].is_text() ? channel["label"].string() : "");
    Display& display = image.displays.emplace_back(read_display(channel));
    if (own["stand_in_colors"] && display.color == stand_in_color(i, channels.size())) display.color.reset();
    if (own["stand_in_windows"] && display.range == stand_in_range(image.dtype)) display.range.reset();
    if (tables.size() == channels.size()) display.table = read_table(tables[i]);
    const bool is_active = channel["active"].printed() == "true";
    add_records(records, channel_place(i), channel,
                {has_names ? "label" : "", "color", "window", is_active ? "active" : ""}, {.channels = true});
    if (display.range)
      add_records(records, window_place(i), channel["window"], {"start", "end"}, {.scale = true, .channels = true});
  }
  if (std::ranges::all_of(image.channel_names, &std::string::empty)) image.channel_names.clear();
  if (std::ranges::count(image.displays, Display{}) == std::ssize(channels)) image.displays.clear();
  add_records(records, "omero", omero, {"channels", "version", "rdefs"}, {});
  // It names the slice and the time to show first.
  if (omero["rdefs"])
    records.push_back(make_record("omero", "rdefs", omero["rdefs"].printed(), {.grid = true, .times = true}));
}

JsonValue omero_entry(const Description& image, JsonValue& own) {
  JsonValue omero;
  restore_records(image.records, "omero", omero);
  JsonValue first_channel;
  restore_records(image.records, channel_place(0), first_channel);
  if (image.channel_names.empty() && image.displays.empty() && omero.is_null() && first_channel.is_null()) return {};

  std::vector<Display> displays = image.displays;
  displays.resize(image.shape.length(Axis::c));
  JsonValue channels;
  JsonValue tables;
  for (std::size_t i = 0; i < displays.size(); ++i) {
    channels.append(channel_entry(image, i, displays[i]));
    if (!displays[i].color) own.set("stand_in_colors", true);
    if (!displays[i].range) own.set("stand_in_windows", true);
    JsonValue table = JsonValue::list();
    for (const Rgb& color : displays[i].table) table.append(hex_color(color));
    tables.append(table);
  }
  if (std::ranges::any_of(displays, [](const Display& each) { return !each.table.empty(); })) own.set("tables", tables);
  omero.set("channels", channels);
  return omero;
}

}  // namespace tamis::io::zarr
