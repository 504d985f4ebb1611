// Views as sources and sinks.
#pragma once

#include <memory>
#include <utility>

#include "tamis/context.hpp"
#include "tamis/error.hpp"
#include "tamis/source.hpp"

namespace tamis {

/// The view may be on any device. It is written to only if this is used as a sink.
class ViewImage final : public Source, public Sink {
 public:
  ViewImage(const ConstView& view, Context context);

  [[nodiscard]] const Description& description() const override { return view_.description; }
  [[nodiscard]] Access access() const override { return {}; }
  void read(const Index& start, const View& into) override;
  void write(const Index& start, const ConstView& from) override;
  void commit() override {}

 private:
  View view_;
  Context context_;
};

/// An image that is yet to be made, for checking budgets. It is visited as a spool is.
class AbsentImage final : public Source, public Sink {
 public:
  explicit AbsentImage(Description description) : description_(std::move(description)) {}

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] Access access() const override { return {}; }
  void read(const Index& /*start*/, const View& /*into*/) override {
    throw Error("an image was read before it was made");
  }
  void write(const Index& /*start*/, const ConstView& /*from*/) override {}
  void commit() override {}

 private:
  Description description_;
};

}  // namespace tamis
