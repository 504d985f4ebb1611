// A program in the making: what each operation is planned against.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "plan/program.hpp"

namespace tamis {

/// The most numbers that the table of one axis may hold, which is about 1 GiB of them.
inline constexpr std::int64_t max_table_size = (std::int64_t{1} << 27) + 1;

/// The largest length, margin or coordinate that an option may give. Sums of a few cannot overflow.
inline constexpr std::int64_t max_length = std::int64_t{1} << 56;

/// An operation's `border` and `value`, checked and spread over the slots.
struct Borders {
  PerSlot<Border> along{};
  /// Where the caller chose the border. The other slots have the operation's default.
  PerSlot<bool> given{};
  double value = 0;
};

/// An image part of the way through a program.
struct Branch {
  NodeId node;
  Shape shape;
};

/// An operation checks its options against `image()` and appends steps. The builder chooses their
/// types, so that nothing is rounded before a `dtype` or the end of the pipeline asks for it.
class Builder {
 public:
  explicit Builder(const Description& input);

  /// These enclose each operation. `dtype` is its option of that name.
  void begin(std::string_view operation, std::optional<DType> dtype);
  void end();
  [[nodiscard]] Program finish() &&;

  /// What the pipeline would give if it ended here.
  [[nodiscard]] const Description& image() const { return program_.output; }
  [[nodiscard]] const Shape& shape() const { return image().shape; }
  [[nodiscard]] Slot slot(Axis axis) const { return slot_of(shape(), axis); }
  /// The type that this operation computes in.
  [[nodiscard]] DType work_type() const;
  /// The type that this operation's result has if it keeps the image's.
  [[nodiscard]] DType result_type() const { return dtype_.value_or(image().dtype); }

  /// Throws `ArgumentError`, with the operation's name in front.
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail<ArgumentError>(operation_, ": ", parts...);
  }

  /// Refuses a shape that is a guess, if `axis` could as well mean something else in it.
  void require_certain(Axis axis) const;
  /// The same for an operation on all the spatial axes.
  void require_certain() const { require_certain(Axis::z); }
  /// Refuses unless exactly one of these options is given.
  void require_one(std::initializer_list<std::pair<OptionName, bool>> given) const;
  /// Refuses a length that is below 1 or past the limit.
  void check_length(const OptionName& option, std::int64_t length) const;
  /// Refuses a table of that many numbers if it is past the limit.
  void require_table(double size, Axis axis) const;

  /// Checks that the axes which an option applies to exist and are no guess.
  template <class T>
  void check_axes(const OptionName& option, const PerAxis<T>& values) const {
    if (values.common()) require_certain();
    check_names(option, values);
  }

  /// The same for an option that only qualifies another, so that one value for all axes is always fine.
  template <class T>
  void check_names(const OptionName& option, const PerAxis<T>& values) const {
    for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
      if (values.names(axis)) require_axis(option, axis);
    }
  }

  /// A border without a name applies to t and c too.
  [[nodiscard]] Borders borders(const PerAxis<Border>& border, std::optional<double> value,
                                Border fallback = Border::replicate) const;

  /// The spacing along `axis`, which `option` needs.
  [[nodiscard]] double spacing(const OptionName& option, Axis axis) const;
  /// A length along `axis` in the unit of its spacing. One without a unit is returned as it is.
  [[nodiscard]] double in_own_unit(const OptionName& option, const Length& length, Axis axis) const;

  /// Appends a step on the image as it stands, and perhaps on `others`, that keeps the shape or gives `result`.
  /// Complex samples take only the rules that copy. What the step falsifies leaves the description.
  void append(Rule rule, const std::vector<NodeId>& others = {}) { append(std::move(rule), shape(), others); }
  void append(Rule rule, const Shape& result, const std::vector<NodeId>& others = {});
  /// Goes on with the same samples in `result`, whose axes are in another order or lack some of length 1.
  void reshape(const Shape& result);
  /// Says that the operation's result has the working type, unless it has a `dtype`, and values of another meaning.
  void give_floats();
  /// Says that the operation's result holds labels of its own making, in this type.
  void give_labels(DType dtype);
  /// Says that the operation's result has this type, and rounds it there.
  void give(DType dtype);
  /// Says that the last step, whose rule does not store any type, writes this one.
  void writes(DType dtype);
  /// The type that the image has between steps, which is the working type where it is not rounded yet.
  [[nodiscard]] DType stored_type() const { return program_.nodes[current_].step.out_type; }

  /// The image as it stands, unrounded, to come back to or to give to a later step.
  Branch branch();
  /// Goes on from that image. Of the description, only the shape goes back.
  void resume(const Branch& branch);

  /// Checks that the image which `option` gives goes with this one, in its axes and, unless `by_index`, in its place.
  NodeId second_input(const OptionName& option, const SecondInput& given, bool by_index);

  /// The same without checks. `shape` has the image's own axes in their order, but for some of length 1.
  NodeId any_input(const OptionName& option, const SecondInput& given, const Shape& shape);

  /// Adds a phase in which `procedure` works on the image as it stands, unrounded, and on `others`, and goes on from
  /// its result. That has `dtype` until the next step; the operation still has to `give` a type, and to mend the
  /// description.
  void perform(std::shared_ptr<const Procedure> procedure, const std::vector<NodeId>& others, const Shape& result,
               DType dtype);
  /// The same for a procedure that makes no image. Its table is the result, and no operation may follow.
  void tabulate(std::shared_ptr<const Procedure> procedure, const std::vector<NodeId>& others = {});

  /// Adds a phase in which `analysis` reduces the image as it stands. It returns a node for each of its parameters,
  /// which have these extents and the working type.
  std::vector<NodeId> analyse(std::shared_ptr<const Analysis> analysis, std::optional<NodeId> mask,
                              std::size_t parameters = 0, const Extents& extents = {1, 1, 1, 1, 1});
  /// Makes the table of the last analysis the result. No operation may follow.
  void end_in_table() { table_of_ = operation_; }
  /// Adds a phase that writes the image as it stands, rounded to its type.
  void save(Destination destination);
  [[nodiscard]] const Step& step_of(NodeId node) const { return program_.nodes[node].step; }

  /// For updating the geometry and the channels. The extents and the type are not to be changed.
  [[nodiscard]] Description& description() { return program_.output; }
  void hint(std::string advice);
  /// Call it before resampling by a method that the user has not chosen with the option `choice`. It returns whether
  /// the image holds labels, and refuses one that may well. See also `Program::assumes_intensities`.
  bool defaults_to_labels(const OptionName& choice);

 private:
  void require_axis(const OptionName& option, Axis axis) const;
  NodeId add_node(Step step, std::vector<NodeId> inputs);
  /// Adds a copy of `from` into `dtype`.
  NodeId add_copy(NodeId from, DType dtype);
  void round_to(DType dtype);
  void count_saturation(DType dtype);
  void forget_labels();
  void seal() { first_open_ = program_.nodes.size(); }

  Program program_;
  std::string_view operation_;
  std::optional<DType> dtype_;
  /// The operation that has ended the pipeline in a table.
  std::string_view table_of_;
  NodeId current_ = 0;
  /// The nodes from this one on lead in a line to the current one. Nothing else uses them, so a rounding may still
  /// change their types.
  NodeId first_open_ = 1;
  /// The node in which the latest `Counting` was rounded.
  std::optional<NodeId> counted_;
  /// No step has blended the samples or changed their scale, so they are labels if the input's are.
  bool keeps_labels_ = true;
};

std::shared_ptr<const Pass> make_pass(decltype(Pass::rule) rule, Border border);

/// `shape` without `axis`; a single sample if it has no other.
Shape without_axis(const Shape& shape, Axis axis);

/// `shape` with another length along `axis`.
Shape with_length(const Shape& shape, Axis axis, std::int64_t length);

}  // namespace tamis
