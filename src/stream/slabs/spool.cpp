#include "stream/slabs/spool.hpp"

#include <array>
#include <span>

#include "core/arithmetic.hpp"

namespace tamis {

void Spool::move(Direction direction, const Index& start, const ConstView& view) {
  const Layout layout{image_.dtype, order_of(image_.shape, order_)};
  const Extents whole_extents = extents_of(image_.shape);
  const Extents strides = layout.strides(whole_extents);
  const Extents first = slots_of(start, image_.shape, 0);
  const Window memory = window_of(view);

  // A run is what lies in one piece in the file. Where it does not in memory, it passes through a small buffer.
  Extents run{1, 1, 1, 1, 1};
  for (std::size_t i = slot_count; i-- > 0;) {
    const Slot slot = layout.order[i];
    run[slot] = memory.spans[slot].size();
    if (run[slot] < whole_extents[slot]) break;
  }
  alignas(16) std::array<std::byte, 64 * kib> buffer;
  const bool is_direct = layout.describes(memory.narrowed(whole(run)));
  const Cells pieces{memory.region(), is_direct ? run : layout.part_within(run, std::ssize(buffer)), layout.order};

  for (std::int64_t i = 0; i < pieces.size(); ++i) {
    const Window piece = memory.narrowed(pieces[i]);
    const Window dense = is_direct ? piece : layout.window(buffer.data(), piece.spans);
    std::int64_t offset = 0;
    for (const Slot slot : all_slots) offset += (first[slot] + piece.spans[slot].first.begin) * strides[slot];
    const std::span<std::byte> bytes(dense.data, layout.bytes(extents_of(piece.spans)));
    if (direction == Direction::to_disk) {
      if (!is_direct) copy_serially(piece, dense);
      file_.write(offset * size_of(layout.dtype), bytes);
    } else {
      file_.read(offset * size_of(layout.dtype), bytes);
      if (!is_direct) copy_serially(dense, piece);
    }
  }
}

}  // namespace tamis
