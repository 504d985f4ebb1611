// From a pipeline to the steps that compute it: a small graph, and the phases that come before its result.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "plan/steps/step.hpp"
#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"

namespace tamis {

class Analysis;
class Procedure;

/// The position of a node in its program.
using NodeId = std::size_t;

/// An image, and how it is made from earlier ones.
struct Node {
  /// Its `out_extents` and `out_type` are the image's.
  Step step;
  /// None for an image that is given: the input, a second input, a parameter or a procedure's result.
  std::vector<NodeId> inputs{};
};

struct GivenImage {
  NodeId node;
  /// It has the axes of the image that it goes with, and length 1 where it is repeated.
  Shape shape;
  SecondInput image;
};

/// Reduces an image and perhaps a mask. That gives the samples of the `parameters`, or a table.
struct Analysing {
  std::shared_ptr<const Analysis> analysis;
  std::optional<NodeId> mask{};
  std::vector<NodeId> parameters{};
};

/// Writes `stored`, which is the phase's image in the description's type.
struct Saving {
  NodeId stored;
  Description description;
  Destination destination;
};

/// Counts the samples that do not fit `dtype`. Only a run that reports does this.
struct Counting {
  DType dtype;
};

/// Runs a procedure on the phase's image and the `others`. That gives an image, a table or both.
struct Performing {
  std::shared_ptr<const Procedure> procedure;
  std::vector<NodeId> others{};
  std::optional<NodeId> result{};
  /// The program's result is a plain copy of that image, which may as well be made in its place.
  bool ends_program = false;
};

/// Work on the whole of one image that has to be done before the result.
struct Phase {
  std::string_view operation;
  NodeId image;
  std::variant<Analysing, Saving, Counting, Performing> work;

  /// Every image that it reads, `image` first.
  [[nodiscard]] std::vector<NodeId> reads() const;
};

struct Program {
  Description input;
  /// For a program that ends in a table, the image that the table is about.
  Description output;
  /// Node 0 is the input, and every node comes after its inputs. Some serve only a run that reports.
  std::vector<Node> nodes{};
  std::vector<GivenImage> second_inputs{};
  /// In their order.
  std::vector<Phase> phases{};
  /// It is never a given image. Without one, the last phase gives a table.
  std::optional<NodeId> result{};
  /// If the last phase is a `Counting` of the result: a copy of that phase's image that rounds it, to stand in for
  /// `result`, so that a run can count as it goes.
  std::optional<NodeId> counted_result{};
  /// It resamples integers by a default method, which it would refuse if they were `Content::likely_labels`.
  bool assumes_intensities = false;
  std::vector<std::string> hints{};
};

/// Checks every option, and throws `ArgumentError` before anything large is allocated.
Program make_program(const Description& input, const Pipeline& pipeline);

}  // namespace tamis
