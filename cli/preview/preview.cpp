// `tamis preview`: a picture of an image's intensities or labels, with objects marked on it.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "commands.hpp"
#include "core/fail.hpp"
#include "core/judge.hpp"
#include "interrupt.hpp"
#include "plan/second_input.hpp"
#include "preview/marks.hpp"
#include "progress.hpp"
#include "tamis/ops/stats.hpp"

namespace tamis::cli {

namespace {

constexpr std::uint8_t background = 64;
/// The share of samples that the stretch saturates at each end, so that a hot pixel does not darken the rest.
constexpr double saturated_share = 0.002;

/// A panel with a plane for each channel shown.
struct Slice : Panel {
  std::vector<float> samples;
};

/// The colour of each channel that is shown.
std::vector<Tint> tints(const Description& image) {
  const std::int64_t channels = image.shape.length(Axis::c);
  if (channels == 1 || image.color == Color::gray_alpha) return {{1, 1, 1}};
  if (channels == 2) return {{0, 1, 0}, {1, 0, 1}};
  std::vector<Tint> all{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 0}};
  all.resize(image.color == Color::rgba ? 3 : std::min<std::size_t>(channels, all.size()));
  return all;
}

/// The values that become black and full brightness, for some channels together.
Range stretch(const std::vector<Slice>& panels, Interval channels, const Context& context) {
  std::vector<float> values;
  for (const Slice& panel : panels) {
    const std::int64_t plane = panel.height * panel.width;
    std::copy_if(panel.samples.begin() + channels.begin * plane, panel.samples.begin() + channels.end * plane,
                 std::back_inserter(values), [](float value) { return std::isfinite(value); });
  }
  if (values.empty()) return {};
  // Percentiles that fall on samples, since one between two would take a share of an outlier.
  const auto count = static_cast<double>(values.size());
  const double skipped = std::floor(saturated_share * count);
  const auto percent = [&](double rank) { return 100 * rank / (count - 1); };
  const Stats ends{skipped == 0 ? std::vector{0.0, 100.0}
                                : std::vector{percent(skipped), percent(count - 1 - skipped)}};
  const Table table = stats(ConstView(values.data(), {Shape("x", {std::ssize(values)})}), ends, context);
  const auto from_end = [&](std::size_t i) {
    return table.numbers(table.columns[table.columns.size() - i].name).front();
  };
  const Range most{from_end(2), from_end(1)};
  // A few beads on a flat ground would all be saturated away.
  return most.low < most.high ? most : Range{table.numbers("min").front(), table.numbers("max").front()};
}

void paint(const Slice& panel, const std::vector<Tint>& colors, const std::vector<Range>& ranges, const View& picture) {
  for (std::int64_t y = 0; y < panel.height; ++y) {
    for (std::int64_t x = 0; x < panel.width; ++x) {
      Tint light{};
      for (std::size_t c = 0; c < colors.size(); ++c) {
        const float sample = panel.samples[(c * panel.height + y) * panel.width + x];
        const double level = (sample - ranges[c].low) / (ranges[c].high - ranges[c].low);
        if (!(level > 0)) continue;
        for (std::size_t i = 0; i < light.size(); ++i)
          light[i] += static_cast<float>(std::min(level, 1.0)) * colors[c][i];
      }
      set_pixel(picture, panel, y, x, light);
    }
  }
}

ProgressBar bar_for(const Panel& panel, const Source& source, const Settings& settings) {
  return {text(letter(panel.across), letter(panel.down), " slice"), source.description().bytes(), settings};
}

void paint_intensities(Source& source, const std::vector<Panel>& panels, const View& picture, const Settings& settings,
                       const Context& context) {
  const Description& image = source.description();
  const std::vector<Tint> colors = tints(image);
  const std::int64_t channels = std::ssize(colors);
  std::vector<Slice> slices;
  slices.reserve(panels.size());
  for (const Panel& panel : panels) {
    slices.push_back(
        {panel, read_intensities(source, channels, panel, bar_for(panel, source, settings).watching(context))});
  }
  // Stretching red, green and blue apart would change a photograph's hues.
  const bool together = image.color == Color::rgb || image.color == Color::rgba;
  std::vector<Range> ranges(channels, stretch(slices, {0, together ? channels : 1}, context));
  for (std::int64_t c = 1; c < channels && !together; ++c) ranges[c] = stretch(slices, {c, c + 1}, context);
  for (const Slice& slice : slices) paint(slice, colors, ranges, picture);
}

bool holds_labels(Source& source) {
  const Description image = judged(source);
  return image.shape.length(Axis::c) == 1 &&
         (image.content == Content::labels || image.content == Content::likely_labels);
}

std::unique_ptr<Source> open_overlay(const std::string& file, const Shape& image, const Context& context) {
  std::unique_ptr<Source> labels = open(file, {.labels = true}, context);
  const Shape& own = labels->description().shape;
  const auto agrees = [&](Axis axis) { return own.length(axis) == image.length(axis); };
  if (!std::ranges::all_of(std::array{Axis::z, Axis::y, Axis::x}, agrees) || own.length(Axis::c) > 1) {
    fail<ArgumentError>("--overlay has ", named_lengths(own), ", and the image ", named_lengths(image),
                        "; give one channel of labels on the image's grid, as select and resize --like make them");
  }
  return labels;
}

}  // namespace

int preview(const Words& files, const Settings& settings) {
  if (files.size() != 2) fail<ArgumentError>("preview takes two files: tamis preview INPUT OUTPUT.png");
  const Context context(settings.context);
  const std::unique_ptr<Source> source = open(files[0], settings.read, context);
  const Shape& shape = source->description().shape;
  const std::unique_ptr<Source> overlay = settings.overlay ? open_overlay(*settings.overlay, shape, context) : nullptr;
  const Points points = settings.points ? points_of(read_table(*settings.points), shape, *settings.points) : Points();
  const bool are_labels = holds_labels(*source);
  const std::vector<Panel> panels = lay_out(source->description());

  const std::int64_t height = panels.back().top + panels.back().height;
  std::int64_t width = 0;
  for (const Panel& panel : panels) width = std::max(width, panel.left + panel.width);
  const bool is_gray = tints(source->description()).size() == 1 && !are_labels && !overlay && !settings.points;
  const Array picture(is_gray ? Description{Shape("yx", {height, width}), DType::uint8}
                              : Description{Shape("yxc", {height, width, 3}), DType::uint8, {}, Color::rgb});
  defer_signals();
  const std::unique_ptr<Sink> sink = create(files[1], picture.description(), settings.write, context);

  std::memset(picture.data(), background, picture.description().bytes());
  if (!are_labels) paint_intensities(*source, panels, picture, settings, context);
  for (const Panel& panel : panels) {
    const auto labels_of = [&](Source& labels) {
      return read_labels(labels, panel, bar_for(panel, labels, settings).watching(context));
    };
    if (are_labels) paint_labels(picture, panel, labels_of(*source));
    if (overlay) paint_outlines(picture, panel, labels_of(*overlay));
    paint_rings(picture, panel, shape, points);
  }
  sink->write({}, picture);
  sink->commit();
  return 0;
}

}  // namespace tamis::cli
