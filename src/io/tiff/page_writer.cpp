#include "io/tiff/page_writer.hpp"

#include <algorithm>
#include <utility>

#include "core/host_copy.hpp"
#include "io/samples/blocks.hpp"
#include "io/samples/region.hpp"
#include "io/tiff/stack.hpp"

namespace tamis::io::tiff {

PageWriter::PageWriter(const File& file, std::int64_t& end, const Description& description, const PageLayout& layout,
                       std::string page_axes, const Context& context)
    : file_(file),
      end_(end),
      shape_(description.shape),
      layout_(layout),
      page_axes_(std::move(page_axes)),
      page_strides_(page_strides(shape_, page_axes_, layout.channels)),
      pages_(shape_.count() / (layout.width * layout.height * layout.channels)),
      samples_(description, {.offset = samples_offset, .axes = stored_axes()}, context),
      encoder_(context, pages_ * layout.blocks(), layout.block_bytes(), 2 * mib) {
  if (layout.compression == Compression::none) file.reserve(end + description.bytes());
  file.check_room(description.bytes() / best_written_ratio);
  if (layout.is_plain()) end += description.bytes();
}

Access PageWriter::access() const {
  Access access = samples_.access();
  if (layout_.is_plain()) return access;
  access.block = reordered(block_lengths(), "tzcyx", shape_.letters(), 1);
  access.memory_bytes = encoder_.memory_bytes() + pages_ * layout_.blocks() * std::int64_t{sizeof(Extent)};
  return access;
}

void PageWriter::write(const Index& start, const ConstView& from) {
  if (layout_.is_plain()) return samples_.write(file_, start, from);
  // Not before now, so that a budget too small for the table is refused in words.
  extents_.resize(pages_ * layout_.blocks());
  const std::string axes = page_axes_ + "yx";
  const ConstView region = with_axes(from, axes);
  const BlockCover cover(reordered(block_lengths(), "tzcyx", axes), reordered(start, shape_.letters(), axes),
                         region.shape());
  encoder_.run(
      cover.count(),
      [&](std::int64_t i) {
        const Overlap overlap = cover[i];
        return layout_.encode(with_axes(region.part(overlap.start_in_region, overlap.lengths), "yxc"), file_.path());
      },
      [&](std::int64_t i, const std::string& bytes) {
        const auto [t, z, c, y, x] = reordered(cover[i].block, axes, "tzcyx");
        const std::int64_t page = t * page_strides_[0] + z * page_strides_[1] + c * page_strides_[2];
        extents_[page * layout_.blocks() + y * layout_.blocks_across() + x] = {end_, std::ssize(bytes)};
        file_.write(end_, bytes);
        end_ += std::ssize(bytes);
      });
}

void PageWriter::place(std::int64_t page, bool is_big, Tags& tags) const {
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> counts;
  for (std::int64_t i = page * layout_.blocks(); i < (page + 1) * layout_.blocks(); ++i) {
    offsets.push_back(layout_.is_plain() ? samples_offset + i * layout_.block_bytes() : extents_[i].offset);
    counts.push_back(layout_.is_plain() ? layout_.block_bytes() : extents_[i].bytes);
  }
  const TIFFDataType type = is_big ? TIFF_LONG8 : TIFF_LONG;
  tags[layout_.is_tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS] = TagValue::numbers(type, offsets);
  tags[layout_.is_tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS] = TagValue::numbers(type, counts);
}

std::string PageWriter::stored_axes() const {
  std::string axes = page_axes_ + "yx";
  if (layout_.channels > 1) axes.erase(axes.find('c'), 1) += 'c';
  return axes;
}

Index PageWriter::block_lengths() const {
  return {1, 1, layout_.channels, std::min(layout_.block_height, layout_.height),
          std::min(layout_.block_width, layout_.width)};
}

std::string page_axes_in_order(const Shape& shape) {
  std::string axes = "tzc";
  std::ranges::stable_sort(axes, {}, [&](char name) { return shape.position(axis_named(name)); });
  return axes;
}

Tags common_tags(const PageLayout& layout, Tags& first) {
  Tags tags = layout.tags();
  for (auto& [tag, value] : tags) value = first.try_emplace(tag, value).first->second;
  return tags;
}

}  // namespace tamis::io::tiff
