#include "io/tiff/old_file.hpp"

#include <tiffio.h>

#include <algorithm>
#include <pugixml.hpp>
#include <set>
#include <string>
#include <string_view>

#include "io/metadata/words.hpp"
#include "io/tiff/dialects.hpp"

namespace tamis::io::tiff {

namespace {

/// Whether its OME-XML lies in another file, or names one. It opens none of those, so they may be missing.
bool refers_to_other_files(const std::string& description) {
  pugi::xml_document document;
  if (!document.load_buffer(description.data(), description.size())) return false;
  const pugi::xml_node root = document.document_element();
  // A file that was renamed still calls itself by its old name, so it takes two names, or two UUIDs.
  std::set<std::string_view> names{""};
  std::set<std::string_view> uuids{"", root.attribute("UUID").value()};
  const auto shows_another = [&](pugi::xml_node node) {
    const std::string_view prefixed = node.name();
    const std::string_view name = prefixed.substr(prefixed.find(':') + 1);
    if (name != "UUID") return name == "BinaryOnly";
    names.insert(node.attribute("FileName").value());
    uuids.insert(trimmed(node.text().get()));
    return names.size() > 2 || uuids.size() > 2;
  };
  return std::string_view(root.name()).ends_with("OME") && !root.find_node(shows_another).empty();
}

/// Such as those of a time point that was not finished, which have the size and the type of the others.
bool leaves_pages_out(const OpenedFile& opened) {
  try {
    const Stack stack = read_contents(opened).images.front().read();
    return !stack.has_one_directory && stack.pages.size() < opened.pages().size();
  } catch (const FileError&) {
    // Pages whose places are not known are still one stack.
    return false;
  }
}

/// Neither a mark nor a size proves that a page can be made again from the image: a slide's label has both.
bool has_other_pages(const OpenedFile& opened) {
  const std::vector<PageEntry>& pages = opened.pages(true);
  const auto differs = [&](const PageEntry& page) {
    return page.kind != pages.front().kind || page.is_secondary != pages.front().is_secondary;
  };
  // The levels that Tamis writes are made from the image alone.
  const bool is_own = opened.first().description(0).find(R"( Creator="Tamis")") != std::string::npos;
  return (opened.first().find(TIFFTAG_SUBIFD) && !is_own) || std::ranges::any_of(pages, differs) ||
         leaves_pages_out(opened);
}

}  // namespace

std::string loss_by_replacing(const Location& location) {
  const OpenedFile opened(location, {}, Scope::file);
  const Directory& first = opened.first();
  if (refers_to_other_files(first.description(0)) || refers_to_other_files(first.description(1)) ||
      is_in_micromanager_set(first)) {
    return "it is one of a set of files, and replacing it would break the others";
  }
  if (!has_other_pages(opened)) return {};
  return "it has pages besides those of its image, such as levels, thumbnails or a label, which replacing it would "
         "lose";
}

}  // namespace tamis::io::tiff
