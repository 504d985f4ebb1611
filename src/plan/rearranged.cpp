#include "plan/rearranged.hpp"

#include <algorithm>
#include <span>

#include "core/host_copy.hpp"

namespace tamis {

namespace {

/// Numbers for the axes of `from`, in the order of `to`.
Index by_name(const Index& values, const Shape& from, const Shape& to, std::int64_t absent) {
  Index result{absent, absent, absent, absent, absent};
  for (std::size_t i = 0; i < to.rank(); ++i) {
    if (const auto position = from.position(to.axes()[i])) result[i] = values[*position];
  }
  return result;
}

}  // namespace

Access RearrangedSource::access() const {
  const Shape& shape = description_.shape;
  Access access = source_.access();
  access.block = by_name(access.block, own_, shape, 1);
  Index place{};
  for (std::size_t i = 0; i < own_.rank(); ++i) place.at(access.order[i]) = static_cast<std::int64_t>(i);
  place = by_name(place, own_, shape, -1);
  access.order = Access().order;
  std::ranges::stable_sort(std::span(access.order).first(shape.rank()), {}, [&](std::int64_t i) { return place[i]; });
  return access;
}

void RearrangedSource::read(const Index& start, const View& into) {
  View stored = with_axes(into, own_.letters());
  Index lengths{};
  std::ranges::copy(stored.shape().lengths(), lengths.begin());
  stored.description.shape = source_.description().shape.with_lengths(lengths);
  source_.read(by_name(start, description_.shape, own_, 0), stored);
}

ConstView rearranged(ConstView view, const Shape& own, const Shape& shape) {
  view.description.shape = own;
  return with_axes(view, shape.letters());
}

}  // namespace tamis
