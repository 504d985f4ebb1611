// What `register` and `flow` share: the choice of the two images that they compare.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "core/names.hpp"
#include "plan/builder.hpp"
#include "plan/declaration.hpp"
#include "plan/fourier/blocks.hpp"
#include "plan/procedure.hpp"
#include "tamis/motion.hpp"

namespace tamis {

/// One channel of one of a procedure's inputs.
struct Guide {
  Workspace::Image image = 0;
  std::int64_t channel = 0;

  /// Some of its frames, between two corners.
  [[nodiscard]] Region box(Interval frames, const Triple& begin, const Triple& end) const {
    return {frames, {channel, channel + 1}, {begin[0], end[0]}, {begin[1], end[1]}, {begin[2], end[2]}};
  }
};

struct Comparison {
  /// Which frame of the fixed image each of the moving one goes with.
  enum class Pairing { first, previous, same };

  [[nodiscard]] std::int64_t fixed_frame(std::int64_t frame) const {
    return pairing == Pairing::same ? frame : pairing == Pairing::previous && frame > 0 ? frame - 1 : 0;
  }

  Guide moving;
  Guide fixed;
  Pairing pairing = Pairing::first;
  std::int64_t frames = 1;
  Triple lengths{};
  /// The procedure's inputs after the image.
  std::vector<NodeId> others;
};

/// The power of two that brings the largest finite sample of some frames near 1. It takes up to `room` bytes.
float scale_of(const Guide& guide, Interval frames, const Triple& lengths, Workspace& workspace, std::int64_t room);

/// It leaves the builder at the image.
Comparison plan_comparison(Builder& builder, const Reference& to, const std::optional<IndexOrName>& channel);

/// An image, unless the word is one of its choices.
template <class Kind>
Option reference_option() {
  const auto set = [](Operation& operation, const Value& value, std::optional<Axis> /*axis*/) {
    const auto* const choice = std::get_if<Choice>(&value);
    Reference& to = operation.get_if<Kind>()->to = {};
    if (choice != nullptr) {
      to.frame = find_named<Frame>(choice->name);
    } else {
      to.image = std::get<SecondInput>(value);
    }
  };
  const auto get = [](const Operation& operation, std::optional<Axis> /*axis*/) -> std::optional<Value> {
    const Reference& to = operation.get_if<Kind>()->to;
    return to.frame ? Value(Choice{std::string(name_of(*to.frame))}) : Value(to.image);
  };
  return {.name = "to",
          .placeholder = "FILE|NAME",
          .help = "The reference: a second image, or the image's own time points by name",
          .use = Option::Use::required,
          .kind = ValueKind::image,
          .choices = names_of<Frame>,
          .set = set,
          .get = get};
}

template <class Kind>
Option channel_option() {
  return option<&Kind::channel>("channel", "C", "The channel to compare, by index or name (default the mean of all)");
}

}  // namespace tamis
