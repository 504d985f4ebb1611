#include "api/adapters.hpp"

#include <algorithm>

#include "tamis/array.hpp"

namespace tamis {

namespace {

Index lengths_of(const Shape& shape) {
  Index lengths{};
  std::ranges::copy(shape.lengths(), lengths.begin());
  return lengths;
}

}  // namespace

ViewImage::ViewImage(const ConstView& view, Context context)
    : view_(const_cast<void*>(view.data), view.description, view.strides_bytes, view.device),
      context_(std::move(context)) {}

void ViewImage::read(const Index& start, const View& into) {
  copy(view_.part(start, lengths_of(into.shape())), into, context_);
}

void ViewImage::write(const Index& start, const ConstView& from) {
  copy(from, view_.part(start, lengths_of(from.shape())), context_);
}

}  // namespace tamis
