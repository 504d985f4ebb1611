// An image in a temporary file, for when it has to be visited in an order that its own file does not allow.
#pragma once

#include <utility>

#include "stream/executor.hpp"
#include "stream/layout.hpp"
#include "stream/slabs/scratch_file.hpp"
#include "tamis/source.hpp"

namespace tamis {

class Spool final : public Source, public Sink {
 public:
  /// `order` is as in `Access`. It claims the disk space at once. The host's context must outlive it.
  Spool(Description image, const Index& order, const Executor& host)
      : image_(std::move(image)), order_(order), file_(image_.bytes(), host.budget() / 256, host.queue().pool) {}

  [[nodiscard]] const Description& description() const override { return image_; }
  [[nodiscard]] Access access() const override { return {.order = order_}; }
  void read(const Index& start, const View& into) override { move(Direction::from_disk, start, into); }
  void write(const Index& start, const ConstView& from) override { move(Direction::to_disk, start, from); }
  void commit() override {}

 private:
  enum class Direction { from_disk, to_disk };

  void move(Direction direction, const Index& start, const ConstView& view);

  Description image_;
  Index order_;
  ScratchFile file_;
};

}  // namespace tamis
