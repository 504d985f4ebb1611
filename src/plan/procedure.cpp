#include "plan/procedure.hpp"

namespace tamis {

Window dense_window(std::byte* data, DType dtype, const Region& box) {
  Window window{data, dtype};
  std::int64_t stride = 1;
  for (std::size_t slot = slot_count; slot-- > 0;) {
    window.spans[slot] = {box[slot]};
    window.strides[slot] = stride;
    stride *= box[slot].size();
  }
  return window;
}

Block Workspace::allocate(const Region& box, DType dtype) const {
  Scratch storage = queue().allocate(count(extents_of(box)) * size_of(dtype));
  return {dense_window(storage.get(), dtype, box), std::move(storage)};
}

}  // namespace tamis
