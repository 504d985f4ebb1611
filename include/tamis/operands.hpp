// Options that are images: second inputs, and where `save` writes.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "tamis/array.hpp"
#include "tamis/source.hpp"

namespace tamis {

/// An image that an operation reads beside its input. Axes match by name, and one that it lacks, or has with length 1,
/// is repeated. A plan keeps no copy: it reads the samples anew in each run.
struct SecondInput {
  SecondInput() = default;
  /// The samples must outlive every plan that is made with them, unless `owner` keeps them.
  SecondInput(const ConstView& samples) : description(samples.description), view(samples) {}
  SecondInput(const View& samples) : SecondInput(ConstView(samples)) {}
  SecondInput(const Array& samples)
      : description(samples.description()), view(samples.view()), owner(std::make_shared<Array>(samples)) {}
  /// It streams like the first input. Runs of the plan then take turns.
  template <std::derived_from<Source> Kind>
  SecondInput(std::shared_ptr<Kind> streamed) : description(streamed->description()), source(std::move(streamed)) {}
  SecondInput(std::unique_ptr<Source> streamed) : SecondInput(std::shared_ptr<Source>(std::move(streamed))) {}

  /// Empty if no image is given. With this alone an operation can be planned, but not run as a whole.
  std::optional<Description> description;
  std::optional<ConstView> view;
  std::shared_ptr<Source> source;
  std::shared_ptr<const void> owner;
};

/// A number, or a second input.
struct Operand {
  Operand() = default;
  Operand(double value) : number(value) {}
  template <std::convertible_to<SecondInput> Image>
  Operand(Image given) : image(std::move(given)) {}

  std::optional<double> number;
  SecondInput image;
};

/// An index from 0, or the name of a channel.
using IndexOrName = std::variant<std::int64_t, std::string>;

/// Makes a sink for an image, once in each run. The sink is committed when the whole run has succeeded.
using Destination = std::function<std::unique_ptr<Sink>(const Description&)>;

}  // namespace tamis
