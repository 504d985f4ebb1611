#include "ops/objects/labelling.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/fail.hpp"

namespace tamis::objects {

bool Labelling::needs_stitching(const Blocks& blocks) const {
  return blocks.count() > 1 || selection_ != Selection{} || adjacency_.of_background;
}

// The samples are let go before the result's block is taken.
std::int64_t Labelling::bytes(const Blocks& blocks, const Workspace* workspace) const {
  const std::int64_t in = blocks.bytes_of(workspace, 0, dtype_, Stitching::overlap.before);
  const std::int64_t out = blocks.bytes_of(workspace, workspace != nullptr ? workspace->result() : 0, result_type());
  return std::max(in, out) +
         (needs_stitching(blocks) ? Stitching::most_bytes(blocks) : Components::most_bytes(blocks.extents()));
}

std::int64_t Labelling::least_bytes() const { return bytes(Blocks::smallest(extents_), nullptr); }

double Labelling::cost() const { return 20 * static_cast<double>(count(extents_)); }

std::optional<Table> Labelling::run(Workspace& workspace) const {
  const Blocks blocks =
      Blocks::fitting(extents_, workspace.room(), [&](const Blocks& tried) { return bytes(tried, &workspace); });
  for (std::int64_t volume = 0; volume < blocks.volumes(); ++volume) label_volume(blocks, volume, workspace);
  return std::nullopt;
}

void Labelling::label_volume(const Blocks& blocks, std::int64_t volume, Workspace& workspace) const {
  Stitching stitching(blocks, selection_);
  std::unique_ptr<Components> components;
  std::vector<Piece> pieces;
  const auto connect = [&](std::int64_t block) {
    components.reset();
    pieces = std::vector<Piece>();
    components = object_toolkit_of(workspace).connect(
        workspace.read(0, blocks.box(volume, block, Stitching::overlap), dtype_).window, adjacency_, workspace);
    if (needs_stitching(blocks)) pieces = stitching.survey(block, *components);
  };
  const auto advance = [&](std::int64_t steps) {
    const double share = static_cast<double>(steps) / static_cast<double>(2 * blocks.count());
    workspace.advance((static_cast<double>(volume) + share) / static_cast<double>(blocks.volumes()));
  };

  for (std::int64_t block = 0; block < blocks.count(); ++block) {
    connect(block);
    stitching.add(block, *components, pieces, workspace);
    advance(block + 1);
  }
  if (const std::int64_t found = stitching.count_objects(); found > UINT32_MAX && !adjacency_.of_background) {
    fail<ArgumentError>("there are ", found, " objects, and uint32 labels hold ", UINT32_MAX,
                        "; drop the small ones with label ", "min-size"_option, ", or work on a part of the image");
  }
  for (std::int64_t block = 0; block < blocks.count(); ++block) {
    if (blocks.count() > 1) connect(block);
    std::vector<std::uint32_t> palette;
    if (needs_stitching(blocks)) palette = stitching.number(block, pieces);
    if (adjacency_.of_background) {
      for (std::uint32_t& color : palette) color = color != 0 ? 1 : 0;
      palette.front() = 1;
    }
    const Block out = workspace.blank(workspace.result(), blocks.box(volume, block));
    components->paint(palette, out.window);
    workspace.write(workspace.result(), out.window);
    advance(blocks.count() + block + 1);
  }
}

}  // namespace tamis::objects
