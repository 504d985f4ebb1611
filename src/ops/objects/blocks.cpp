#include "ops/objects/blocks.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "plan/objects/toolkit.hpp"

namespace tamis::objects {

namespace {

/// The next slot is cut before one becomes thinner than this, since objects come apart at every face.
constexpr Extents ample_lengths{1, 1, 8, 32, most_block_samples};
constexpr Extents least_lengths{1, 1, 2, 4, 64};
/// Beyond this, larger blocks only make for longer lists of pieces.
constexpr std::int64_t most_cut_samples = most_block_samples / 4;

}  // namespace

bool has_edge(const Extents& image, Slot slot) {
  return image[slot] > 1 || (slot == slot_x && image[slot_z] == 1 && image[slot_y] == 1);
}

Blocks::Blocks(const Extents& image) : image_(image), lengths_{1, 1, image[slot_z], image[slot_y], image[slot_x]} {}

Blocks Blocks::smallest(const Extents& image) {
  Blocks blocks(image);
  for (const Slot slot : object_slots) blocks.lengths_[slot] = std::min(image[slot], least_lengths[slot]);
  return blocks;
}

Blocks Blocks::fitting(const Extents& image, std::int64_t room, const Bytes& bytes) {
  Blocks blocks(image);
  const auto fits = [&] {
    return tamis::count(blocks.lengths_) <= (blocks.count() > 1 ? most_cut_samples : most_block_samples) &&
           bytes(blocks) <= room;
  };
  for (const Extents& least : {ample_lengths, least_lengths}) {
    for (const Slot slot : object_slots) {
      if (fits()) return blocks;
      std::int64_t& length = blocks.lengths_[slot];
      if (length <= least[slot]) continue;
      const auto is_too_long = [&](std::int64_t tried) {
        length = tried;
        return !fits();
      };
      length = first_where(least[slot] + 1, length, is_too_long) - 1;
    }
  }
  return blocks;
}

std::int64_t Blocks::count_along(Slot slot) const { return ceil_div(image_[slot], lengths_[slot]); }

Extents Blocks::extents(std::int64_t margin) const {
  Extents grown = lengths_;
  for (const Slot slot : object_slots) grown[slot] = std::min(grown[slot] + margin, image_[slot]);
  return grown;
}

Region Blocks::box(std::int64_t volume, std::int64_t block, Margin margin) const {
  const std::int64_t t = volume / image_[slot_c];
  const std::int64_t c = volume % image_[slot_c];
  Region region{{{t, t + 1}, {c, c + 1}}};
  for (const Slot slot : {slot_x, slot_y, slot_z}) {
    const std::int64_t begin = block % count_along(slot) * lengths_[slot];
    region[slot] = {std::max<std::int64_t>(begin - margin.before, 0),
                    std::min(begin + lengths_[slot] + margin.after, image_[slot])};
    block /= count_along(slot);
  }
  return region;
}

double Blocks::share_done(std::int64_t volume, std::int64_t block) const {
  return static_cast<double>(volume * count() + block + 1) / static_cast<double>(volumes() * count());
}

std::int64_t Blocks::bytes_of(const Workspace* workspace, Workspace::Image image, DType dtype,
                              std::int64_t margin) const {
  const bool is_free =
      workspace != nullptr && !is_cut(slot_y) && !is_cut(slot_x) && workspace->is_at_hand(image, dtype);
  return is_free ? 0 : tamis::count(extents(margin)) * size_of(dtype);
}

Block Companion::read(Workspace& workspace, const Region& box) const {
  Region own = box;
  for (const Slot slot : all_slots) {
    if (extents[slot] == 1) own[slot] = {0, 1};
  }
  Block block = workspace.read(1, own, dtype);
  for (const Slot slot : all_slots) {
    block.window.spans[slot] = {box[slot]};
    if (extents[slot] == 1) block.window.strides[slot] = 0;
  }
  return block;
}

}  // namespace tamis::objects
