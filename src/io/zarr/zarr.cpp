// OME-Zarr and plain Zarr arrays: a folder of chunks, each compressed by itself.
#include "io/format.hpp"
#include "io/zarr/hierarchy.hpp"
#include "io/zarr/sink.hpp"
#include "io/zarr/source.hpp"

namespace tamis::io {

namespace {

FoundImages list_zarr(const Location& location, const ReadOptions& /*options*/, const Context& context) {
  FoundImages images;
  for (const zarr::ImageInStore& each : zarr::images_in(location.resolved())) {
    const auto open = [=, describe = each.describe](int level) { return zarr::array_source(describe(level), context); };
    images.push_back(
        {each.name, [=] { return open(0); }, each.is_attachment, [count = each.levels] { return count; }, open});
  }
  if (images.empty() && location.store().is_remote()) {
    fail_file(location,
              "this Zarr group names no image, and a server's folders cannot be listed; give the URL of an image or an "
              "array in it");
  }
  if (images.empty()) fail_file(location, "this Zarr group holds no image");
  return images;
}

}  // namespace

Format zarr_format() {
  return {.name = "OME-Zarr",
          .extensions = {".zarr"},
          .recognises = [](const Probe& probe) { return probe.is_folder && zarr::is_store(probe.location); },
          .list = list_zarr,
          .create = zarr::create_store,
          .compressions = {Compression::none, Compression::deflate, Compression::zstd},
          .takes_levels = true,
          .takes_chunks = true};
}

}  // namespace tamis::io
