// Scans of whole slides. Each file holds one image; its other pages are a pyramid, a label and overviews.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <pugixml.hpp>
#include <string>
#include <utility>
#include <vector>

#include "io/metadata/words.hpp"
#include "io/pyramid/pyramid.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/dialects.hpp"
#include "io/tiff/display.hpp"
#include "io/tiff/layout.hpp"

namespace tamis::io::tiff {

namespace {

constexpr int hamamatsu_tag = 65420;

/// A level has as many pages as the `whole`, of its type and, unlike a label or an overview, with its proportions.
void find_levels(const OpenedFile& opened, const PageEntry::Kind& whole, bool (*is_level)(const Directory&),
                 Stack& stack) {
  std::map<PageEntry::Kind, std::vector<PageEntry>, std::greater<>> by_kind;
  const double aspect = static_cast<double>(whole.height) / whole.width;
  for (const PageEntry& page : opened.pages()) {
    const PageEntry::Kind& kind = page.kind;
    const bool is_smaller =
        kind.width > 0 && kind.height > 0 && kind.width < whole.width && kind.height <= whole.height;
    if (is_smaller && kind.type == whole.type && std::abs(kind.width * aspect - kind.height) <= 1 + aspect &&
        is_level(opened.directory(page.directory))) {
      by_kind[kind].push_back(page);
    }
  }
  for (auto& [kind, pages] : by_kind) {
    if (pages.size() == stack.pages.size() && std::ssize(stack.levels) + 1 < max_levels)
      stack.levels.push_back(std::move(pages));
  }
}

/// QPTIFF has a page for each channel, which names it in XML.
Stack read_channel_pages(const OpenedFile& opened) {
  Stack stack = opened.stack_of(opened.like_first());
  std::vector<std::string> names;
  std::vector<Display> displays;
  std::vector<PageAddress> pages;
  for (const PageAddress& page : stack.pages) {
    const std::string xml = opened.directory(page.directory).description(0);
    pugi::xml_document document;
    // It declares UTF-16, which a TIFF's description cannot hold.
    document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
    const auto field = [&](const char* name) { return trimmed(document.document_element().child_value(name)); };
    if (!pages.empty() && !field("ImageType").empty() && field("ImageType") != "FullResolution") continue;
    pages.push_back(page);
    names.emplace_back(field("Biomarker").empty() ? field("Name") : field("Biomarker"));
    const std::vector<std::string_view> parts = split(field("Color"), ", ");
    Rgb color{};
    for (std::size_t i = 0; i < 3 && parts.size() == 3; ++i)
      color[i] = parse_number<std::int64_t>(parts[i]).value_or(0);
    displays.push_back({.color = parts.size() == 3 ? std::optional(color) : std::nullopt});
  }
  arrange({"", 0, {{'c', std::ssize(pages)}}, numbered(pages)}, stack);
  calibrate_by_resolution(opened.first(), stack);
  set_channel_names(std::move(names), stack.description);
  set_displays(std::move(displays), stack.description);
  find_levels(
      opened, opened.pages().front().kind,
      [](const Directory& page) { return page.description(0).find(">ReducedResolution<") != std::string::npos; },
      stack);
  return stack;
}

/// The largest pages, which are focal planes if there are several.
Stack read_largest_pages(const OpenedFile& opened) {
  const auto area = [](const PageEntry& page) { return std::uint64_t{page.kind.width} * page.kind.height; };
  const PageEntry::Kind kind = std::ranges::max(opened.pages(), {}, area).kind;
  std::vector<PageAddress> pages;
  for (const PageEntry& page : opened.pages()) {
    if (page.kind == kind) pages.push_back({0, page.directory});
  }
  Stack stack = opened.plain(std::move(pages));
  // A thumbnail has the proportions of a level too, but is in strips. Hamamatsu has none, and no tiles.
  find_levels(
      opened, kind, [](const Directory& page) { return page.find(TIFFTAG_TILEWIDTH) || page.find(hamamatsu_tag); },
      stack);
  // Aperio's description has fields such as "|MPP = 0.25".
  const std::string description = opened.first().description(0);
  for (const std::string_view field : split(description, "|")) {
    const std::vector<std::string_view> words = split(field, " =");
    if (words.size() != 2 || words[0] != "MPP") continue;
    Calibration calibration(stack);
    for (const Axis axis : {Axis::x, Axis::y}) calibration.set_spacing(axis, parse_number<double>(words[1]), "um");
  }
  return stack;
}

}  // namespace

std::optional<Contents> read_qptiff(const OpenedFile& opened) {
  if (!opened.first().string(TIFFTAG_SOFTWARE).starts_with("PerkinElmer-QPI") &&
      opened.first().description(0).find("<PerkinElmer-QPI-ImageDescription") == std::string::npos) {
    return std::nullopt;
  }
  return Contents{{{"", [&opened] { return read_channel_pages(opened); }}}};
}

std::optional<Contents> read_slide(const OpenedFile& opened) {
  const Directory& first = opened.first();
  const std::string software = first.string(TIFFTAG_SOFTWARE);
  const bool is_slide = first.description(0).starts_with("Aperio ") || first.find(hamamatsu_tag) ||
                        software.starts_with("Philips DP") || software.starts_with("ScanOutputManager") ||
                        software.find("Ventana") != std::string::npos;
  if (!is_slide) return std::nullopt;
  return Contents{{{"", [&opened] { return read_largest_pages(opened); }}}};
}

}  // namespace tamis::io::tiff
