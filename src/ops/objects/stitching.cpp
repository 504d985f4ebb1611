#include "ops/objects/stitching.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "plan/objects/grid.hpp"

namespace tamis::objects {

namespace {

/// The piece of each run in one layer of a block. Both blocks that have the layer see the same runs in it.
std::vector<std::uint32_t> pieces_in_layer(const Components& components, Region layer, Slot slot, std::int64_t place,
                                           const Workspace& workspace) {
  layer[slot] = {place, place + 1};
  const Block painted = workspace.allocate(layer, DType::uint32);
  components.paint({}, painted.window);
  std::vector<std::uint32_t> numbers(count(extents_of(layer)));
  workspace.copy_to_host(painted.window.data, numbers.data(), 4 * std::ssize(numbers));
  std::vector<std::uint32_t> pieces;
  const std::int64_t width = layer[slot_x].size();
  for (std::int64_t row = 0; row < std::ssize(numbers); row += width) {
    std::uint32_t left = 0;
    for (const std::uint32_t number : std::span(numbers).subspan(row, width)) {
      if (number != left && number != 0) pieces.push_back(number - 1);
      left = number;
    }
  }
  return pieces;
}

}  // namespace

Stitching::Stitching(const Blocks& blocks, const Selection& selection) : blocks_(blocks), selection_(selection) {
  const Extents& image = blocks.image();
  inner_.resize(stretch_of(image[slot_z] * image[slot_y] * image[slot_x] - 1) + 1);
}

std::int64_t Stitching::most_bytes(const Blocks& blocks) {
  const Extents extents = blocks.extents(overlap.before);
  std::int64_t layer = 0;
  for (const Slot slot : object_slots) {
    if (blocks.is_cut(slot)) layer = std::max(layer, count(extents) / extents[slot]);
  }
  return Components::most_bytes(extents) + (std::int64_t{sizeof(Piece)} + 4) * count(extents) + 8 * layer;
}

std::vector<Piece> Stitching::survey(std::int64_t block, const Components& components) const {
  const Region own = blocks_.box(0, block);
  Faces faces{};
  for (const Slot slot : object_slots) {
    const bool counts = has_edge(blocks_.image(), slot);
    faces.is_borrowed[slot - slot_z] = own[slot].begin > 0;
    faces.starts_at_edge[slot - slot_z] = counts && own[slot].begin == 0;
    faces.ends_at_edge[slot - slot_z] = counts && own[slot].end == blocks_.image()[slot];
  }
  return components.survey(faces);
}

std::int64_t Stitching::first_of(const Region& box, const Piece& piece) const {
  const Extents& image = blocks_.image();
  if (!blocks_.is_cut(slot_y) && !blocks_.is_cut(slot_x)) {
    return box[slot_z].begin * image[slot_y] * image[slot_x] + piece.first();
  }
  const Point at = point_at(piece.first(), box[slot_y].size(), box[slot_x].size());
  return ((box[slot_z].begin + at.z) * image[slot_y] + box[slot_y].begin + at.y) * image[slot_x] + box[slot_x].begin +
         at.x;
}

std::size_t Stitching::stretch_of(std::int64_t first) const {
  if (inner_.size() == 1) return 0;
  // The fastest slot that is cut breaks the raster order, at each of its blocks.
  for (const Slot slot : {slot_x, slot_y, slot_z}) {
    const std::int64_t length = blocks_.image()[slot];
    if (blocks_.is_cut(slot)) {
      return first / length * blocks_.count_along(slot) + first % length / blocks_.extents()[slot];
    }
    first /= length;
  }
  return 0;
}

std::size_t Stitching::root(std::size_t seamed) {
  while (seamed_[seamed].parent != seamed) {
    seamed = seamed_[seamed].parent = seamed_[seamed_[seamed].parent].parent;
  }
  return seamed;
}

// Of pieces with the same first sample, that of the block which owns the sample was added first. It has the right rank.
void Stitching::unite(std::size_t a, std::size_t b) {
  a = root(a);
  b = root(b);
  if (a == b) return;
  if (std::pair(seamed_[b].first, b) < std::pair(seamed_[a].first, a)) std::swap(a, b);
  seamed_[b].parent = a;
  seamed_[a].size += seamed_[b].size;
  seamed_[a].on_edge = seamed_[a].on_edge || seamed_[b].on_edge;
}

void Stitching::add(std::int64_t block, const Components& components, std::span<const Piece> pieces,
                    const Workspace& workspace) {
  const Region box = blocks_.box(0, block, overlap);
  const Region own = blocks_.box(0, block);
  PerSlot<std::vector<std::uint32_t>> before;
  PerSlot<std::vector<std::uint32_t>> after;
  // First whether each piece is on a seam, and then its place among those of the block that are.
  std::vector<std::uint32_t> places(pieces.size());
  for (const Slot slot : object_slots) {
    if (own[slot].begin > 0) before[slot] = pieces_in_layer(components, box, slot, box[slot].begin, workspace);
    if (own[slot].end < blocks_.image()[slot]) {
      after[slot] = pieces_in_layer(components, box, slot, box[slot].end - 1, workspace);
    }
    for (const std::uint32_t piece : before[slot]) places[piece] = 1;
    for (const std::uint32_t piece : after[slot]) places[piece] = 1;
  }

  const std::size_t start = seamed_.size();
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    const std::int64_t first = first_of(box, piece);
    std::int64_t& inner = inner_[stretch_of(first)];
    if (places[i] != 0) {
      places[i] = static_cast<std::uint32_t>(seamed_.size() - start);
      seamed_.push_back({first, piece.size, seamed_.size(), inner, i, piece.on_edge != 0});
    } else if (selection_.keeps(piece.size, piece.on_edge != 0)) {
      ++inner;
    }
  }
  block_starts_.push_back(seamed_.size());

  for (const Slot slot : object_slots) {
    if (own[slot].begin > 0) {
      const Layer& theirs = waiting_[slot].front();
      for (std::size_t run = 0; run < theirs.seamed.size(); ++run) {
        unite(block_starts_[theirs.block] + theirs.seamed[run], start + places[before[slot][run]]);
      }
      waiting_[slot].pop_front();
    }
    if (own[slot].end < blocks_.image()[slot]) {
      for (std::uint32_t& piece : after[slot]) piece = places[piece];
      after[slot].shrink_to_fit();
      waiting_[slot].push_back({block, std::move(after[slot])});
    }
  }
}

std::int64_t Stitching::count_objects() {
  std::int64_t inner_objects = 0;
  for (std::int64_t& inner : inner_) inner_objects += std::exchange(inner, inner_objects);
  const auto is_kept = [&](const Seamed& object) { return selection_.keeps(object.size, object.on_edge); };
  for (std::size_t i = 0; i < seamed_.size(); ++i) {
    if (seamed_[i].parent == i && is_kept(seamed_[i])) seamed_firsts_.push_back(seamed_[i].first);
  }
  std::ranges::sort(seamed_firsts_);
  for (std::size_t i = 0; i < seamed_.size(); ++i) {
    Seamed& object = seamed_[i];
    if (object.parent != i) continue;
    const std::int64_t earlier = std::ranges::lower_bound(seamed_firsts_, object.first) - seamed_firsts_.begin();
    object.rank = is_kept(object) ? inner_[stretch_of(object.first)] + object.rank + earlier + 1 : 0;
  }
  return inner_objects + std::ssize(seamed_firsts_);
}

std::vector<std::uint32_t> Stitching::number(std::int64_t block, std::span<const Piece> pieces) {
  const Region box = blocks_.box(0, block, overlap);
  std::vector<std::uint32_t> palette(pieces.size() + 1);
  std::size_t seamed = block_starts_[block];
  auto later = seamed_firsts_.begin();
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    std::int64_t number = 0;
    if (seamed < block_starts_[block + 1] && seamed_[seamed].piece == i) {
      number = seamed_[root(seamed++)].rank;
    } else if (selection_.keeps(pieces[i].size, pieces[i].on_edge != 0)) {
      const std::int64_t first = first_of(box, pieces[i]);
      if (later != seamed_firsts_.end() && *later < first) later = std::lower_bound(later, seamed_firsts_.end(), first);
      number = ++inner_[stretch_of(first)] + (later - seamed_firsts_.begin());
    }
    palette[i + 1] = static_cast<std::uint32_t>(std::min<std::int64_t>(number, UINT32_MAX));
  }
  return palette;
}

}  // namespace tamis::objects
