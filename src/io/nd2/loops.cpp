#include "io/nd2/loops.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/nd2/variant.hpp"

namespace tamis::io::nd2 {

namespace {

enum LoopType { time_loop = 1, position_loop = 2, depth_loop = 4, channel_loop = 6, custom_loop = 7, phase_loop = 8 };

/// The children of `list` that have not been switched off.
std::vector<pugi::xml_node> valid_items(const pugi::xml_node& list, const pugi::xml_node& flags) {
  std::vector<pugi::xml_node> items;
  pugi::xml_node flag = flags.first_child();
  for (const pugi::xml_node& item : list.children()) {
    if (flags.first_child().empty() || flag.attribute("value").as_bool()) items.push_back(item);
    flag = flag.next_sibling();
  }
  return items;
}

Loop positions_of(const pugi::xml_node& experiment, const pugi::xml_node& settings) {
  // Older files have a list for each coordinate.
  const pugi::xml_node points = settings.child(settings.child("Points").empty() ? "dPosX" : "Points");
  Loop loop{.label = "position"};
  for (const pugi::xml_node& point : valid_items(points, experiment.child("pItemValid")))
    loop.names.push_back(text_in(point, point.child("dPosName").empty() ? "pPosName" : "dPosName"));
  loop.count = std::ssize(loop.names);
  return loop;
}

Loop phases_of(const pugi::xml_node& settings, const Location& location) {
  for (const pugi::xml_node& phase : settings.child("pSubLoops").children()) {
    if (!phase.child("ppNextLevelEx").first_child().empty())
      fail_file(location, "Tamis cannot read time phases that have loops of their own in ND2");
  }
  const auto phases = valid_items(settings.child("pPeriod"), settings.child("pPeriodValid"));
  Loop loop{Axis::t, 0, phases.size() == 1 ? number_in(phases[0], "dPeriod").value_or(0) / 1000 : 0};
  for (const pugi::xml_node& phase : phases) loop.count += count_in(phase, "uiCount");
  return loop;
}

Loop loop_of(const pugi::xml_node& experiment, const Location& location) {
  pugi::xml_node settings = experiment.child("uLoopPars");
  if (!settings.child("no_name").empty()) settings = settings.child("no_name");
  const std::int64_t count = count_in(settings, "uiCount");
  const auto number = [&](const char* name) { return number_in(settings, name).value_or(0); };
  switch (const std::int64_t type = count_in(experiment, "eType")) {
    case time_loop: return {Axis::t, count, number("dPeriod") / 1000};
    case phase_loop: return phases_of(settings, location);
    case position_loop: return positions_of(experiment, settings);
    case custom_loop: return {.count = count, .label = "step"};
    case depth_loop: {
      const double spread = (number("dZHigh") - number("dZLow")) / static_cast<double>(count - 1);
      return {Axis::z, count, std::abs(number("dZStep") != 0 ? number("dZStep") : spread)};
    }
    // A frame has all the channels.
    case channel_loop: return {};
    default:
      if (settings.first_child().empty()) return {};
      fail_file(location, "Tamis cannot read a loop of type ", type, " in ND2");
  }
}

/// Each step of a loop may have its own inner loops. The frames are numbered through the longest of those.
std::vector<Loop> loops_within(const pugi::xml_node& experiment, const Location& location, int depth) {
  if (depth > Variant::max_depth) fail_file(location, "its ND2 loops are nested too deeply");
  std::vector<Loop> loops;
  for (const pugi::xml_node& inner : experiment.child("ppNextLevelEx").children()) {
    std::vector<Loop> others = loops_within(inner, location, depth + 1);
    if (others.size() > loops.size()) std::swap(loops, others);
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (others[i].axis != loops[i].axis)
        fail_file(location, "Tamis cannot read an experiment whose steps have different loops in ND2");
      if (others[i].count > loops[i].count) loops[i] = std::move(others[i]);
    }
  }
  if (Loop own = loop_of(experiment, location); own.count > 1) loops.insert(loops.begin(), std::move(own));
  return loops;
}

}  // namespace

std::vector<Loop> read_loops(const Chunks& chunks) {
  const Location& location = chunks.file().location();
  std::vector<Loop> loops = loops_within(Variant(chunks, "ImageMetadataLV").root(), location, 0);
  if (loops.empty()) loops.push_back({Axis::t});
  std::int64_t planned = 1;
  for (const Loop& loop : loops) {
    if (loop.axis && std::ranges::count(loops, loop.axis, &Loop::axis) > 1)
      fail_file(location, "Tamis cannot read two loops along ", letter(*loop.axis), " in ND2");
    planned = Shape("yx", {planned, loop.count}).count();
  }
  const std::int64_t last = chunks.frames().rbegin()->first;
  if (last < planned) return loops;
  // A recording for a set duration takes as many time points as it can.
  if (loops[0].axis != Axis::t || last >= std::ssize(chunks.frames()))
    fail_file(location, "the ND2 file is damaged: its loops have ", planned, " steps, but it has a frame ", last);
  loops[0].count = last / (planned / loops[0].count) + 1;
  return loops;
}

}  // namespace tamis::io::nd2
