// Nikon ND2: a frame with all channels for each step of an experiment's loops.
#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "io/format.hpp"
#include "io/metadata/channels.hpp"
#include "io/metadata/placement.hpp"
#include "io/nd2/loops.hpp"
#include "io/nd2/variant.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/region.hpp"
#include "io/samples/tiles.hpp"
#include "io/volume/inflate.hpp"

namespace tamis::io {

namespace nd2 {

namespace {

constexpr std::int64_t max_channels = 4096;

/// What all frames have in common.
struct FrameKind {
  /// With the axes yxc.
  Description description;
  std::int64_t row_padding = 0;
  bool is_compressed = false;
};

void describe_planes(const pugi::xml_node& picture, Description& frame) {
  const pugi::xml_node holder = picture.child("sPicturePlanes");
  const pugi::xml_node planes = holder.child(holder.child("sPlaneNew").first_child().empty() ? "sPlane" : "sPlaneNew");
  const std::int64_t channels = frame.shape.length(Axis::c);
  if (channels == 3 && count_in(planes.first_child(), "uiCompCount") == 3) {
    frame.color = Color::rgb;
    return;
  }
  std::vector<std::string> names;
  std::vector<Display> displays;
  for (const pugi::xml_node& plane : planes.children()) {
    if (std::ssize(names) > channels) break;
    const std::string name = text_in(plane, "sDescription");
    if (count_in(plane, "uiCompCount") == 3) {
      names.insert(names.end(), {name + " blue", name + " green", name + " red"});
      displays.insert(displays.end(), {{Rgb{0, 0, 255}}, {Rgb{0, 255, 0}}, {Rgb{255, 0, 0}}});
      continue;
    }
    names.push_back(name);
    const std::int64_t bits = count_in(plane, "uiColor");
    const Rgb color{static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8),
                    static_cast<std::uint8_t>(bits >> 16)};
    displays.push_back({color == Rgb{} ? std::nullopt : std::optional(color)});
  }
  if (channels > 1) {
    frame.color = Color::separate;
    set_channel_names(std::move(names), frame);
  }
  set_displays(std::move(displays), frame);
}

FrameKind read_frame_kind(const Chunks& chunks) {
  const Location& location = chunks.file().location();
  const Variant attributes(chunks, "ImageAttributesLV");
  const auto count = [&](const char* name) { return count_in(attributes.root(), name); };
  const std::int64_t bits = count("uiBpcInMemory");
  if (attributes.root().empty()) fail_file(location, "the ND2 file is damaged: it has no attributes");
  if (bits != 8 && bits != 16 && bits != 32) fail_file(location, "Tamis cannot read ", bits, "-bit samples in ND2");
  if (count("uiComp") > max_channels) fail_file(location, "it has more channels than the limit of ", max_channels);
  enum Coding { deflated, lossy, plain };
  const std::int64_t coding =
      number_in(attributes.root(), "eCompression") >= 0 ? count("eCompression") : std::int64_t{plain};
  if (coding == lossy) fail_file(location, "Tamis cannot read lossy compression in ND2");
  for (const auto& [tile, whole] : {std::pair("uiTileWidth", "uiWidth"), std::pair("uiTileHeight", "uiHeight")}) {
    if (count(tile) != 0 && count(tile) < count(whole)) fail_file(location, "Tamis cannot read tiled frames in ND2");
  }

  Description frame{Shape("yxc", {count("uiHeight"), count("uiWidth"), count("uiComp")}), bits == 8 ? DType::uint8
                                                                                          : bits == 16
                                                                                              ? DType::uint16
                                                                                              : DType::float32};
  const std::int64_t row_padding = count("uiWidthBytes") - frame.bytes() / count("uiHeight");
  if (row_padding < 0) fail_file(location, "the ND2 file is damaged: its rows are too short for their pixels");

  const Variant metadata(chunks, "ImageMetadataSeqLV|0");
  const pugi::xml_node picture = metadata.root();
  describe_planes(picture, frame);
  if (picture.child("bCalibrated").attribute("value").as_bool()) {
    // The rows of a line scan go on in time or depth, and the calibration is then not theirs.
    const double size = number_in(picture, "dCalibration").value_or(0);
    if (count_in(picture, "ePictureXAxis") <= 1) set_spacing(frame, Axis::x, size);
    if (count_in(picture, "ePictureYAxis") <= 1 && number_in(picture, "dAspect").value_or(1) == 1)
      set_spacing(frame, Axis::y, size);
  }
  return {std::move(frame), row_padding, coding == deflated};
}

struct Experiment {
  Chunks chunks;
  FrameKind kind = read_frame_kind(chunks);
  std::vector<Loop> loops = read_loops(chunks);
  /// For each frame, in milliseconds.
  std::string times = chunks.content("CustomData|AcqTimesCache");

  [[nodiscard]] Loop loop_along(Axis axis) const {
    const auto found = std::ranges::find(loops, axis, &Loop::axis);
    return found == loops.end() ? Loop{} : *found;
  }
};

double time_step(const Experiment& experiment, const std::vector<Tile>& tiles) {
  std::vector<double> seconds;
  for (const Tile& tile : tiles) {
    if (tile.number >= std::ssize(experiment.times) / 8) return experiment.loop_along(Axis::t).step;
    if (tile.z == 0) seconds.push_back(load<double>(&experiment.times[8 * tile.number], std::endian::little) / 1000);
  }
  return even_step(seconds).value_or(0);
}

std::unique_ptr<Source> open_frames(const std::shared_ptr<const Experiment>& experiment, std::vector<Tile> tiles,
                                    const Context& context) {
  const Description& frame = experiment->kind.description;
  const auto lengths = frame.shape.lengths();
  TiledImage image{frame, std::move(tiles), lengths[2], frame.color == Color::rgb, experiment->kind.row_padding};
  const Loop depth = experiment->loop_along(Axis::z);
  const InputFile& file = experiment->chunks.file();
  const std::int64_t times =
      keep_complete_times(file.location(), experiment->loop_along(Axis::t).count, depth.count, image);
  Description& description = image.description;
  description.shape = squeezed(image.is_bgr ? Shape("tzyxc", {times, depth.count, lengths[0], lengths[1], lengths[2]})
                                            : Shape("tzcyx", {times, depth.count, lengths[2], lengths[0], lengths[1]}));
  set_spacing(description, Axis::z, depth.step);
  if (!description.geometry.spacing.empty()) description.geometry.unit = Unit::um;
  set_spacing(description, Axis::t, time_step(*experiment, image.tiles));

  image.locate = [experiment](const Tile& tile) { return experiment->chunks.locate_samples(tile.number); };
  image.decode = [bytes = frame.bytes() + lengths[0] * image.row_padding](
                     const Tile& /*tile*/, std::span<const std::byte> packed, const View& into) {
    return inflate_whole(packed, std::span(static_cast<std::byte*>(into.data), bytes));
  };
  return tiled_source({experiment, &file}, std::move(image), context);
}

std::string image_name(const std::vector<Loop>& loops, const std::vector<std::int64_t>& place) {
  std::string name;
  for (std::size_t i = 0; i < loops.size(); ++i) {
    if (loops[i].axis) continue;
    const bool is_named = place[i] < std::ssize(loops[i].names) && !loops[i].names[place[i]].empty();
    name += text(name.empty() ? "" : ", ", is_named ? loops[i].names[place[i]] : text(loops[i].label, ' ', place[i]));
  }
  return name;
}

/// Such a file is a run of JPEG 2000 pictures.
bool is_first_version(const Probe& probe) {
  return probe.head.starts_with(std::string_view("\0\0\0\x0cjP", 6)) && has_extension(probe.location.key(), ".nd2");
}

FoundImages list_nd2(const Location& location, const ReadOptions& /*options*/, const Context& context) {
  if (is_first_version(Probe(location))) fail_file(location, "Tamis cannot read version 1 of ND2, which is JPEG 2000");
  Chunks chunks(location);
  if (chunks.frames().empty()) fail_file(location, "the ND2 file holds no frames");
  const std::shared_ptr<const Experiment> experiment(new Experiment{std::move(chunks)});
  const std::vector<Loop>& loops = experiment->loops;
  const auto lengths = experiment->kind.description.shape.lengths();

  std::map<std::vector<std::int64_t>, std::vector<Tile>> groups;
  for (const auto& [number, position] : experiment->chunks.frames()) {
    Tile tile{.y{0, lengths[0]}, .x{0, lengths[1]}, .number = number, .is_compressed = experiment->kind.is_compressed};
    std::vector<std::int64_t> place(loops.size());
    std::int64_t rest = number;
    for (std::size_t i = loops.size(); i-- > 0; rest /= loops[i].count)
      (!loops[i].axis ? place[i] : loops[i].axis == Axis::t ? tile.t : tile.z) = rest % loops[i].count;
    groups[place].push_back(tile);
  }
  FoundImages images;
  for (auto& [place, tiles] : groups) {
    images.push_back(
        {image_name(loops, place), [=, own = std::move(tiles)] { return open_frames(experiment, own, context); }});
  }
  return images;
}

}  // namespace

}  // namespace nd2

Format nd2_format() {
  return {
      .name = "ND2",
      .extensions = {".nd2"},
      .recognises =
          [](const Probe& probe) { return probe.head.starts_with(nd2::chunk_magic) || nd2::is_first_version(probe); },
      .list = nd2::list_nd2};
}

}  // namespace tamis::io
