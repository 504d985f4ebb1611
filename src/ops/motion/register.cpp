// Correcting drift: each time point's translation is found, and undone.
#include "tamis/ops/register.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/arithmetic.hpp"
#include "ops/motion/boxes.hpp"
#include "ops/motion/comparison.hpp"
#include "ops/motion/shift_search.hpp"
#include "ops/transforms/interpolant.hpp"
#include "tamis/ops/shift.hpp"

namespace tamis {

namespace {

/// The share of the time that finding the shifts takes.
constexpr double search_share = 0.75;

/// Digits past these would be noise, and would differ between devices.
double to_thousandths(double value) { return std::round(value * 1000) / 1000 + 0.0; }

/// The smallest box of a program's input that holds all that a box of its result depends on.
Region input_box(const Program& program, const Region& out) {
  std::vector<std::optional<Region>> boxes(program.nodes.size());
  boxes[program.result.value_or(0)] = out;
  for (NodeId id = program.nodes.size(); id-- > 0;) {
    const Node& node = program.nodes[id];
    const std::optional<Region> made = boxes[id];
    for (std::size_t input = 0; made && input < node.inputs.size(); ++input) {
      const std::optional<Region> known = boxes[node.inputs[input]];
      Region box;
      for (const Slot slot : all_slots) {
        const Span span = footprint(node.step, input, slot, *made);
        box[slot] = {span.first.begin, std::max(span.first.end, span.second.end)};
        if (known)
          box[slot] = {std::min(box[slot].begin, (*known)[slot].begin), std::max(box[slot].end, (*known)[slot].end)};
      }
      boxes[node.inputs[input]] = box;
    }
  }
  return boxes.front().value_or(out);
}

class Registration final : public Procedure {
 public:
  /// `image` has the type of the procedure's input, and `shift` lacks only the distances.
  Registration(Comparison comparison, Description image, Shift shift, DType result_type)
      : comparison_(std::move(comparison)),
        search_(comparison_),
        image_(std::move(image)),
        shift_(std::move(shift)),
        result_type_(result_type) {}

  [[nodiscard]] std::int64_t least_bytes() const override {
    Extents least = extents_of(image_.shape);
    least[slot_t] = 1;
    const std::int64_t reach = shift_.method == Interpolant::spline ? 26 : 6;
    for (const Slot slot : {slot_z, slot_y, slot_x}) least[slot] = std::min(least[slot], least_box + reach);
    return std::max(search_.least_bytes(), 2 * count(least) * (size_of(image_.dtype) + size_of(result_type_)));
  }

  [[nodiscard]] double cost() const override {
    return 400 * static_cast<double>(comparison_.frames * product(comparison_.lengths)) +
           20 * static_cast<double>(image_.shape.count());
  }

  [[nodiscard]] bool has_finding() const override { return true; }

  std::optional<Table> run(Workspace& workspace) const override {
    Table table = table_of(find_matches(workspace));
    shift_frames(table, workspace);
    return table;
  }

 private:
  static constexpr std::int64_t least_box = 4;

  std::vector<Match> find_matches(Workspace& workspace) const {
    std::vector<Match> matches;
    matches.reserve(comparison_.frames);
    for (std::int64_t t = 0; t < comparison_.frames; ++t) matches.push_back({comparison_.fixed_frame(t), t});
    search_.run(matches, workspace, [&](double done) { workspace.advance(search_share * done); });
    if (comparison_.fixed.image != comparison_.moving.image) return matches;

    // A blank frame is no reference. The first that is not blank takes its place, or the latest.
    const bool chains = comparison_.pairing == Comparison::Pairing::previous;
    std::vector<Match> again;
    std::optional<std::int64_t> substitute;
    for (const Match& match : matches) {
      if (match.is_moving_blank) continue;
      if (match.is_fixed_blank) again.push_back({substitute.value_or(match.moving_frame), match.moving_frame});
      if (chains || !substitute) substitute = match.moving_frame;
    }
    search_.run(again, workspace, [&](double /*done*/) { workspace.advance(search_share); });
    for (const Match& match : again) matches[match.moving_frame] = match;
    for (Match& match : matches) {
      for (std::size_t axis = 0; chains && !match.is_moving_blank && axis < 3; ++axis) {
        if (match.fixed_frame != match.moving_frame) match.shift[axis] += matches[match.fixed_frame].shift[axis];
      }
    }
    return matches;
  }

  [[nodiscard]] Table table_of(const std::vector<Match>& matches) const {
    Table table;
    const auto add = [&]<class T>(std::string name, T /*type*/, const auto& value_of) {
      std::vector<T> values(matches.size());
      std::ranges::transform(matches, values.begin(), value_of);
      table.columns.push_back({std::move(name), std::move(values)});
    };
    if (image_.shape.position(Axis::t)) add("t", std::int64_t{}, [](const Match& match) { return match.moving_frame; });
    for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
      if (!image_.shape.position(axis)) continue;
      add({letter(axis)}, double{},
          [&](const Match& match) { return to_thousandths(match.shift[slot_of(image_.shape, axis) - slot_z]); });
    }
    add("score", double{}, [](const Match& match) { return to_thousandths(match.score); });
    return table;
  }

  void shift_frames(const Table& table, Workspace& workspace) const {
    Shift shift = shift_;
    if (comparison_.frames > 1) shift.table = table;
    for (const Axis axis : image_.shape.axes()) {
      if (!shift.table && is_spatial(axis)) shift.by.set(axis, table.numbers(std::string{letter(axis)}).front());
    }
    const Program program = make_program(image_, {shift});
    const std::int64_t scratch = workspace.room() / 2;
    const std::unique_ptr<Kernel> kernel = workspace.prepare(program, scratch);
    const auto bytes = [](const Region& box, DType dtype) { return count(extents_of(box)) * size_of(dtype); };
    std::int64_t done = 0;
    for_each_fitting(
        whole(extents_of(image_.shape)), least_box,
        [&](const Region& box) {
          const std::int64_t needed = bytes(input_box(program, box), image_.dtype) + bytes(box, result_type_);
          return needed <= std::min(workspace.room() - scratch, gib);
        },
        [&](const Region& box) {
          const Block in = workspace.read(0, input_box(program, box), image_.dtype);
          const Block out = workspace.blank(workspace.result(), box);
          kernel->run(in.window, out.window, workspace.queue());
          workspace.write(workspace.result(), out.window);
          done += count(extents_of(box));
          workspace.advance(
              std::lerp(search_share, 1.0, static_cast<double>(done) / static_cast<double>(image_.shape.count())));
        });
  }

  Comparison comparison_;
  ShiftSearch search_;
  Description image_;
  Shift shift_;
  DType result_type_;
};

void plan(Builder& builder, const Register& options) {
  const Comparison comparison = plan_comparison(builder, options.to, options.channel);
  if (std::ranges::count(transform_borders(builder, options).along, Border::wrap) > 0) {
    builder.refuse("border"_option, " cannot be wrap, since what has drifted out does not come in on the other side");
  }
  const Interpolant method = interpolant_for(builder, options.method);
  const bool copies = method == Interpolant::nearest;
  Description image = builder.image();
  image.dtype = builder.stored_type();
  const DType result = copies && !options.dtype ? image.dtype : builder.work_type();
  const Shift shift{.method = method, .border = options.border, .value = options.value, .dtype = result};
  builder.perform(std::make_shared<Registration>(comparison, image, shift, result), comparison.others, image.shape,
                  result);
  if (!copies && image.content != Content::intensities) builder.description().content = Content::unstated;
}

}  // namespace

Declarations declare_register() {
  return {declare<Register>(
      plan,
      {.summary = "Find each time point's translation, and undo it",
       .details = "Correlates each time point with the reference in frequency space, and shifts all its channels as "
                  "`shift` would. With previous, the shifts add up. A blank frame stays where it is, and is no "
                  "reference. Its finding is a table of the shifts applied, in samples, and of a score from 0 for "
                  "frames with nothing in common to 1 for equal ones.",
       .options = with_interpolation<Register>({reference_option<Register>(), channel_option<Register>()}),
       .examples = {"stack.tif steady.tif --axes tyx --to previous --table shifts.csv",
                    "flat.tif moved.tif --to dark.tif"},
       .doctest = R"(
>>> scene = tamis.gaussian(np.random.default_rng(0).random((90, 90)), 1)
>>> frames, found = np.stack([scene[:64, :64], scene[5:69, 12:76]]), {}
>>> steady = tamis.register(frames, "first", axes="tyx", findings=found)
>>> found["register"]["y"].round(1), found["register"]["x"].round(1)
(array([0., 5.]), array([ 0., 12.]))
)",
       .finding = "Write the shifts as a table: CSV, TSV or JSON"})};
}

}  // namespace tamis
