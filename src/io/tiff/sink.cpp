// The samples come first and the directories last. So blocks may arrive in any order, uncompressed planes lie side by
// side as ImageJ needs them, and whether the file must be a BigTIFF is decided when its size is known.
#include "io/tiff/sink.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/names.hpp"
#include "io/tiff/dialects.hpp"
#include "io/tiff/page_writer.hpp"
#include "io/tiff/pyramid_sink.hpp"

namespace tamis::io::tiff {

namespace {

constexpr std::int64_t max_classic = std::numeric_limits<std::uint32_t>::max();

class TiffSink final : public Sink {
 public:
  TiffSink(OutputFile output, const Description& description, const PageLayout& layout, bool is_ome,
           const Context& context)
      : output_(std::move(output)),
        page_axes_(is_ome ? page_axes_in_order(description.shape) : "tzc"),
        first_tags_(is_ome ? ome_tags(description, page_axes_, layout.channels)
                           : imagej_tags(description, layout.channels)),
        later_tags_(common_tags(layout, first_tags_)),
        writer_(output_.file(), size_, description, layout, page_axes_, context) {}

  [[nodiscard]] Access access() const override { return writer_.access(); }
  void write(const Index& start, const ConstView& from) override { writer_.write(start, from); }

  void commit() override {
    const std::int64_t pages = writer_.pages();
    const std::int64_t first = round_up(size_, 2);
    const auto classic_bytes = [&](std::int64_t page) { return std::ssize(directory_of(page, false, 0)); };
    const bool is_big = first + classic_bytes(0) + (pages - 1) * classic_bytes(pages - 1) > max_classic;
    std::int64_t offset = first;
    std::string directories;
    for (std::int64_t page = 0; page < pages; ++page) {
      directories += directory_of(page, is_big, offset + std::ssize(directories));
      if (page + 1 < pages && std::ssize(directories) < band_bytes) continue;
      output_.file().write(offset, directories);
      offset += std::ssize(directories);
      directories.clear();
    }
    output_.file().write(0, header_bytes(is_big, first));
    output_.commit();
  }

 private:
  std::string directory_of(std::int64_t page, bool is_big, std::int64_t offset) {
    Tags& tags = page == 0 ? first_tags_ : later_tags_;
    writer_.place(page, is_big, tags);
    return directory_bytes(tags, is_big, offset, page + 1 == writer_.pages());
  }

  OutputFile output_;
  std::string page_axes_;
  Tags first_tags_;
  Tags later_tags_;
  std::int64_t size_ = PageWriter::samples_offset;
  PageWriter writer_;
};

}  // namespace

std::unique_ptr<Sink> create_tiff(const Path& path, const Description& description, const WriteOptions& options,
                                  const Context& context) {
  const auto refuse = [&](const auto&... parts) { fail<ArgumentError>(path.native(), ": ", parts...); };
  const bool is_ome = has_extension(path.stem(), ".ome");
  if (description.dtype == DType::bfloat16) refuse("TIFF cannot hold bfloat16; add ", "dtype"_option("float32"));
  if (is_ome && ome_type_name(description.dtype).empty()) {
    refuse("OME-TIFF cannot hold ", name_of(description.dtype), "; write plain .tif, or choose another ",
           "dtype"_option);
  }
  if (options.levels && !is_ome)
    refuse("levels"_option, " does not apply to plain TIFF; write .ome.tif or .ome.zarr for a pyramid");
  const Compression compression = options.compression.value_or(Compression::none);
  Pyramid pyramid =
      halved_pyramid(description, {options.levels.value_or(1), PageLayout::tile_side, PageLayout::tile_side, true});
  const bool has_levels = pyramid.levels.size() > 1;
  const PageLayout layout(description, compression, has_levels);
  if (std::max(layout.width, layout.height) > max_classic)
    refuse("TIFF holds at most ", max_classic, " samples a side; write .npy");
  const std::int64_t pages = description.shape.count() / (layout.width * layout.height * layout.channels);
  if (pages > max_pages || pages * layout.blocks() > 64 * max_pages) {
    refuse("the image would be ", pages, " pages of ", layout.blocks(),
           " blocks, which is past the limit for TIFF; write .ome.zarr or .npy");
  }
  OutputFile output(path, options.overwrite);
  if (has_levels) return pyramid_sink(std::move(output), std::move(pyramid), compression, context);
  return std::make_unique<TiffSink>(std::move(output), description, layout, is_ome, context);
}

}  // namespace tamis::io::tiff
