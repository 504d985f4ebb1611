// Images under other axes.
#pragma once

#include "tamis/source.hpp"

namespace tamis {

/// `source`, whose axes are called as in `own`, with those of `shape`. Only axes of length 1 come and go.
class RearrangedSource final : public Source {
 public:
  RearrangedSource(Source& source, const Shape& own, const Shape& shape)
      : source_(source), own_(own), description_{shape, source.description().dtype} {}

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] Access access() const override;
  void read(const Index& start, const View& into) override;

 private:
  Source& source_;
  Shape own_;
  Description description_;
};

/// The same for a view.
ConstView rearranged(ConstView view, const Shape& own, const Shape& shape);

}  // namespace tamis
