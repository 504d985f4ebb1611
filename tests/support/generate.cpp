#include "support/generate.hpp"

#include <algorithm>
#include <string>

#include "plan/declaration.hpp"
#include "plan/program.hpp"
#include "reference/reference.hpp"

namespace tamis::test {

namespace {

constexpr int most_attempts = 200;

class DiscardingSink final : public Sink {
 public:
  [[nodiscard]] Access access() const override { return {}; }
  void write(const Index& /*start*/, const ConstView& /*from*/) override {}
  void commit() override {}
};

Value random_value(const Option& option, Random& random, const Description& image) {
  const auto number = [&] { return decimal(random, 0, random.pick({0.5, 3.0, 100.0})); };
  switch (option.kind) {
    case ValueKind::flag: return random.chance(0.5);
    case ValueKind::integer: return random.integer(0, random.pick({3, 9}));
    case ValueKind::real: return number();
    case ValueKind::length: return Length(decimal(random, 0.3, 3));
    case ValueKind::margin: return Margin(random.integer(0, 4), random.integer(0, 4));
    case ValueKind::interval: return Interval{random.integer(0, 2), random.integer(3, 6)};
    case ValueKind::range: return Range{number(), number()};
    case ValueKind::pair: return std::array{number(), number()};
    case ValueKind::reals: return std::vector{number(), number(), number()};
    case ValueKind::letters:
      return image.shape.letters().substr(random.integer(0, std::ssize(image.shape.axes()) - 1), 1);
    case ValueKind::choice: {
      const std::vector<std::string_view> choices = option.choices(false);
      return Choice{std::string(choices[random.integer(0, std::ssize(choices) - 1)])};
    }
    case ValueKind::matrix: return Matrix{{number(), number()}};
    case ValueKind::transform: return LinearTransform();
    case ValueKind::table: return Table();
    case ValueKind::array: return random_array({Shape("x", {random.integer(1, 5)})}, random);
    case ValueKind::grid: return image;
    case ValueKind::image: return random_second_input(random, image);
    case ValueKind::operand:
      return random.chance(0.3) ? Operand(number()) : Operand(random_second_input(random, image));
    case ValueKind::index_or_name: return IndexOrName(random.integer(0, 2));
    case ValueKind::images: return std::vector{random_second_input(random, image)};
    case ValueKind::destination: break;
  }
  return Destination([](const Description& /*image*/) { return std::make_unique<DiscardingSink>(); });
}

Operation from_declaration(const Declaration& declaration, Random& random, const Description& image) {
  Operation operation = declaration.defaults;
  for (const Option& option : declaration.options) {
    if (option.use != Option::Use::required && random.chance(0.6)) continue;
    if (!option.is_per_axis || random.chance(0.4)) {
      option.set(operation, random_value(option, random, image), {});
      continue;
    }
    for (const Axis axis : image.shape.axes()) {
      if (random.chance(is_spatial(axis) ? 0.8 : 0.15))
        option.set(operation, random_value(option, random, image), axis);
    }
  }
  return operation;
}

bool has_fft(const Program& program) {
  return std::ranges::any_of(program.nodes, [](const Node& node) {
    const auto* const convolution = std::get_if<Convolution>(&node.step.rule);
    return std::holds_alternative<Transform>(node.step.rule) ||
           (convolution != nullptr && convolution->algorithm != Algorithm::direct);
  });
}

/// Deconvolving works in overlapping blocks, which follow the budget.
bool bits_depend_on_pieces(const Program& program) {
  return has_fft(program) || std::ranges::count(program.phases, Deconvolve::name, &Phase::operation) > 0;
}

bool has_regions(const Program& program) {
  const auto only_counts = [](const Phase& phase) { return std::holds_alternative<Counting>(phase.work); };
  return program.second_inputs.empty() && std::ranges::all_of(program.phases, only_counts);
}

bool only_copies(const Program& program) {
  const auto is_procedure = [](const Phase& phase) { return std::holds_alternative<Performing>(phase.work); };
  return std::ranges::none_of(program.phases, is_procedure) && std::ranges::all_of(program.nodes, [](const Node& node) {
           return keeps_samples(node.step.rule) && node.step.in_type == node.step.out_type;
         });
}

}  // namespace

Description random_description(Random& random, std::int64_t samples) {
  const std::string axes =
      random.pick({"x",   "yx",   "yx",   "yx",  "yxc",   "yxc",   "yxc", "zyx", "zyx", "zyx", "zyxc",
                   "cyx", "czyx", "zcyx", "tyx", "tczyx", "tzyxc", "xy",  "xyz", "xc",  "ycx", "yxt"});
  std::vector<std::int64_t> lengths;
  for (const char name : axes) {
    const std::int64_t spatial = random.chance(0.5) ? random.pick({1, 1, 2, 3, 7, 16, 31, 32, 64, 67, 128, 131, 257})
                                                    : random.integer(1, random.pick({12, 50, 300}));
    lengths.push_back(name == 'c' ? random.integer(1, 5) : name == 't' ? random.integer(1, 3) : spatial);
  }
  while (Shape(axes, lengths).count() > samples) {
    std::int64_t& length = lengths[random.integer(0, std::ssize(lengths) - 1)];
    if (length > 5 || random.chance(0.02)) length = (length + 1) / 2;
  }
  Description description{Shape(axes, lengths), random_dtype(random)};
  for (const Axis axis : description.shape.axes()) {
    if (is_spatial(axis)) description.geometry.spacing.set(axis, random.pick({0.3, 0.5, 0.7, 1.0}));
  }
  return description;
}

std::optional<Operation> random_operation(std::string_view name, Random& random, const Description& image) {
  const auto draw = reference::definition_of(name).trials.draw;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const Operation operation =
        draw != nullptr ? draw(random, image) : from_declaration(*find_declaration(name), random, image);
    try {
      make_program(image, {operation});
      return operation;
    } catch (const ArgumentError&) {
      continue;
    }
  }
  return std::nullopt;
}

Pipeline random_pipeline(Random& random, const Description& image, std::int64_t operations, Purpose purpose) {
  Pipeline pipeline;
  Description current = image;
  bool is_exact = true;
  while (std::ssize(pipeline) < operations) {
    const Declaration& declaration = declarations()[random.integer(0, std::ssize(declarations()) - 1)];
    const reference::Trials& trials = reference::definition_of(declaration.name).trials;
    const bool comes_too_late = (trials.needs_exact_input && !is_exact) || (trials.needs_geometry && !pipeline.empty());
    if (declaration.gives_table || (purpose == Purpose::reference && comes_too_late)) continue;
    if (std::ranges::none_of(current.shape.axes(), is_spatial)) break;
    const std::optional<Operation> operation = random_operation(declaration.name, random, current);
    if (!operation) continue;
    const Program program = make_program(current, {*operation});
    if (program.output.shape.count() > 8 * image.shape.count() + 1000) continue;
    if (purpose != Purpose::reference && bits_depend_on_pieces(program)) continue;
    if (purpose == Purpose::regions && !has_regions(program)) continue;
    pipeline.push_back(*operation);
    is_exact = is_exact && only_copies(program);
    current = program.output;
    // The reference follows no geometry, so only the first operation may use it.
    if (purpose == Purpose::reference) current.geometry = {};
  }
  return pipeline;
}

bool may_use_fft(const Description& image, const Pipeline& pipeline) { return has_fft(make_program(image, pipeline)); }

}  // namespace tamis::test
