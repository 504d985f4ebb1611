// HDF5: the layouts of Imaris and BigDataViewer, and otherwise each array of numbers as an image.
#include <algorithm>
#include <memory>
#include <utility>

#include "io/format.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/hdf5/source.hpp"
#include "io/metadata/json.hpp"
#include "io/metadata/placement.hpp"
#include "io/metadata/words.hpp"

namespace tamis::io {

namespace hdf5 {

namespace {

/// It may follow a block of the writer's own, such as MATLAB's.
bool has_signature(std::string_view head) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  for (std::size_t at = 0; at < head.size(); at = std::max<std::size_t>(2 * at, 512)) {
    if (head.substr(at).starts_with(signature)) return true;
  }
  return false;
}

bool is_viewer_xml(std::string_view head) {
  return head.find('<') <= 3 && head.substr(0, 256).find("<SpimData") != std::string_view::npos;
}

/// From the labels of HDF5's own dimensions, ilastik's tags, or an attribute such as "zyx". Empty unless each is one of
/// ours.
std::string stated_axes(const File& file, const std::string& path, std::size_t rank) {
  std::string tags;
  if (const std::string json = file.string(path, "axistags"); json.starts_with('{')) {
    for (const Json& axis : Json(file.location(), json)["axes"].items()) tags += axis["key"].string();
  }
  for (const std::string& stated : {file.string(path, "DIMENSION_LABELS"), tags, file.string(path, "axes")}) {
    std::string axes = lower_case(stated);
    const auto count = std::ranges::count_if(std::string_view("tczyx"),
                                             [&](char name) { return axes.find(name) != std::string::npos; });
    if (axes.size() == rank && std::cmp_equal(count, rank)) return axes;
  }
  return "";
}

std::unique_ptr<Source> open_dataset(const std::shared_ptr<const File>& file, const std::string& path,
                                     const Context& context) {
  Description description = Dataset(*file, path).description();
  const Shape bare = description.shape;
  if (const std::string axes = stated_axes(*file, path, bare.rank()); !axes.empty())
    description.shape = Shape(axes, bare.lengths());
  // As Fiji's plug-in and ilastik state it, along z, y and x.
  const std::vector<double> sizes = file->numbers(path, "element_size_um");
  for (std::size_t i = 0; i < sizes.size() && sizes.size() <= xyz.size(); ++i)
    set_spacing(description, xyz[i], intended_value(static_cast<float>(sizes[sizes.size() - 1 - i])));
  if (!description.geometry.spacing.empty()) description.geometry.unit = Unit::um;
  return dataset_source(file, path, std::move(description), context);
}

FoundImages list_hdf5(const Location& location, const ReadOptions& options, const Context& context) {
  const auto file = std::make_shared<const File>(location);
  const auto found = [&](const std::string& path) {
    return FoundImage{path, [=] { return open_dataset(file, path, context); }};
  };
  // A path leads to any dataset, even through links and in a layout that is known.
  if (options.series && !parse_number<std::uint64_t>(*options.series) && file->is_dataset(*options.series))
    return {found(*options.series)};
  if (FoundImages images = list_imaris(file, context); !images.empty()) return images;
  if (FoundImages images = list_big_data_viewer(file, context); !images.empty()) return images;

  FoundImages images;
  FoundImages lists;
  for (const std::string& path : file->paths()) {
    if (const int rank = rank_of_numbers(*file, path); rank > 0) (rank > 1 ? images : lists).push_back(found(path));
  }
  if (images.empty() && lists.empty())
    fail_file(location, "the HDF5 file holds no array of numbers; for one that it links to, give the path with ",
              "series"_option);
  return images.empty() ? lists : images;
}

}  // namespace

}  // namespace hdf5

Format hdf5_format() {
  return {.name = "HDF5",
          .extensions = {".h5", ".hdf5", ".ims"},
          .recognises = [](const Probe& probe) { return hdf5::has_signature(probe.head); },
          .list = hdf5::list_hdf5};
}

Format big_data_viewer_format() {
  return {.name = "BigDataViewer",
          .recognises = [](const Probe& probe) { return hdf5::is_viewer_xml(probe.head); },
          .list = [](const Location& xml, const ReadOptions& /*options*/,
                     const Context& context) { return hdf5::list_big_data_viewer(xml, context); }};
}

}  // namespace tamis::io
