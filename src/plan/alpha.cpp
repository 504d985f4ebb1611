#include "plan/alpha.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "core/samples.hpp"
#include "plan/steps/border.hpp"

namespace tamis {

namespace {

/// Appends `arithmetic`, whose first input has alpha in place of each colour and `unit` in place of alpha, and whose
/// second is the image. The description stays as it is, since the channels come back as what they were.
void append_with_alpha(Builder& builder, double unit, Pointwise arithmetic) {
  Description described = builder.image();
  const std::int64_t channels = builder.shape().length(Axis::c);
  std::vector<std::int64_t> table(channels, channels - 1);
  table.back() = outside;
  Gather weights{.value = unit};
  weights.along[slot_c].table = std::make_shared<const std::vector<std::int64_t>>(std::move(table));
  const Branch image = builder.branch();
  builder.append(std::move(weights));
  builder.append(std::move(arithmetic), {image.node});
  builder.description() = std::move(described);
}

}  // namespace

bool has_alpha(const Description& image) {
  const std::int64_t channels = image.shape.length(Axis::c);
  return (image.color == Color::rgba && channels == 4) || (image.color == Color::gray_alpha && channels == 2);
}

void blend_by_alpha(Builder& builder, const PerSlot<bool>& slots, double value, const std::function<void()>& blend) {
  if (!has_alpha(builder.image()) || slots[slot_c] || slots == PerSlot<bool>{}) return blend();
  // An alpha up to this is stored as 0.
  const double clear = is_integer(builder.result_type()) ? 0.5 : 0;
  // A constant border holds `value` as colour and as alpha. With alpha counted in that unit, weighing leaves it so.
  const double unit = std::isfinite(value) && value > clear ? value : 1;
  using enum Pointwise::Action;
  append_with_alpha(builder, unit, {{{.action = divide, .constant = unit}, {.action = multiply, .input = 1}}});
  blend();
  append_with_alpha(builder, unit,
                    {{{.action = above, .constant = clear},
                      {.action = multiply, .input = 1},
                      {.action = divide_or_zero, .input = 0},
                      {.action = multiply, .constant = unit}}});
}

PerSlot<bool> worked_slots(const Passes& passes) {
  PerSlot<bool> slots{};
  std::ranges::transform(passes.along, slots.begin(), [](const auto& pass) { return pass != nullptr; });
  return slots;
}

}  // namespace tamis
