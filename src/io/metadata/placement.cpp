#include "io/metadata/placement.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/names.hpp"

namespace tamis::io {

namespace {

/// Headers hold float32, or text with few digits.
bool agree(double a, double b) { return std::abs(a - b) <= 1e-5 * b; }

template <class Value, std::size_t count>
std::optional<Value> find_singular(const std::array<Named<Value>, count>& table, std::string_view name) {
  const auto* const found = std::ranges::find_if(table, [&](const Named<Value>& entry) {
    return name == entry.name ||
           (name.size() > 3 && name.ends_with('s') && name.substr(0, name.size() - 1) == entry.name);
  });
  return found == table.end() ? std::nullopt : std::optional(found->value);
}

/// The power of ten in a name such as "picosecond", if it is a prefix of the SI and then `base`.
std::optional<int> si_exponent(std::string_view name, std::string_view base) {
  static constexpr auto prefixes = std::to_array<Named<int>>(
      {{"yocto", -24}, {"zepto", -21}, {"atto", -18}, {"femto", -15}, {"pico", -12}, {"nano", -9},  {"micro", -6},
       {"milli", -3},  {"centi", -2},  {"deci", -1},  {"", 0},        {"deca", 1},   {"hecto", 2},  {"kilo", 3},
       {"mega", 6},    {"giga", 9},    {"tera", 12},  {"peta", 15},   {"exa", 18},   {"zetta", 21}, {"yotta", 24}});
  if (name.ends_with('s')) name.remove_suffix(1);
  if (!name.ends_with(base)) return std::nullopt;
  name.remove_suffix(base.size());
  const auto* const found = std::ranges::find(prefixes, name, &Named<int>::name);
  return found == prefixes.end() ? std::nullopt : std::optional(found->value);
}

}  // namespace

double norm(const Vector& a) { return std::sqrt(dot(a, a)); }

Basis directions_of(const Geometry& geometry) {
  const auto [x, y, z] = geometry.orientation.value_or(Orientation{});
  return {x, y, z};
}

Basis steps_of(const Geometry& geometry) {
  Basis steps = directions_of(geometry);
  for (std::size_t i = 0; i < 3; ++i) steps[i] = steps[i] * geometry.spacing[xyz[i]].value_or(1);
  return steps;
}

Vector origin_of(const Geometry& geometry) {
  Vector origin{};
  std::ranges::transform(xyz, origin.begin(), [&](Axis axis) { return geometry.origin[axis].value_or(0); });
  return origin;
}

bool is_placed(const Geometry& geometry) {
  return geometry.orientation || std::ranges::any_of(xyz, [&](Axis axis) { return geometry.origin[axis].has_value(); });
}

bool needs_depth(const Description& description) {
  const Basis directions = directions_of(description.geometry);
  return description.shape.has(Axis::z) || directions[0][2] != 0 || directions[1][2] != 0 ||
         (description.geometry.orientation && origin_of(description.geometry)[2] != 0);
}

void set_spacing(Description& description, Axis axis, double spacing) {
  if (description.shape.has(axis) && std::isfinite(spacing) && spacing > 0) {
    description.geometry.spacing.set(axis, spacing);
  }
}

std::optional<double> even_step(std::span<const double> places) {
  if (places.size() < 2) return std::nullopt;
  const double step = (places.back() - places.front()) / static_cast<double>(places.size() - 1);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!(std::abs(places[i] - places.front() - static_cast<double>(i) * step) < std::abs(step) / 10)) return {};
  }
  return step;
}

void set_origin(Geometry& geometry, const Vector& origin, std::size_t count) {
  if (!std::isfinite(norm(origin))) return;
  // Adding zero turns -0 into 0.
  for (std::size_t i = 0; i < count; ++i) geometry.origin.set(xyz[i], origin[i] + 0.0);
}

bool set_steps(Description& description, Basis steps, const Vector& stated) {
  if (!description.shape.has(Axis::y) && norm(steps[1]) == 0) {
    steps[1] = normalized(steps[0][0] == 0 && steps[0][1] == 0 ? Vector{0, 1, 0} : cross({0, 0, 1}, steps[0]));
  }
  const Vector normal = normalized(cross(normalized(steps[0]), normalized(steps[1])));
  if (!description.shape.has(Axis::z) && norm(steps[2]) == 0) steps[2] = normal;
  const double between_planes = std::abs(dot(steps[2], normal));
  if (!(between_planes > 1e-6 * norm(steps[2]))) return false;

  for (std::size_t i = 0; i < 3; ++i) {
    const double length = norm(steps[i]);
    const bool is_length = agree(stated[i], length);
    const bool is_tilted = !is_length && i == 2 && agree(stated[i], between_planes);
    set_spacing(description, xyz[i], is_length || is_tilted ? stated[i] : length);
    steps[i] = steps[i] / (is_tilted ? stated[i] : length) + Vector{};
  }
  description.geometry.orientation = {steps[0], steps[1], steps[2]};
  return true;
}

std::optional<ScaledUnit> length_unit(std::string_view name) {
  using enum Unit;
  static constexpr auto table = std::to_array<Named<ScaledUnit>>({{"pm", {angstrom, 0.01}},
                                                                  {"angstrom", {angstrom}},
                                                                  {"Å", {angstrom}},
                                                                  {"micron", {um}},
                                                                  {"inch", {mm, 25.4}},
                                                                  {"foot", {mm, 304.8}},
                                                                  {"yard", {mm, 914.4}},
                                                                  {"mile", {m, 1609.344}},
                                                                  {"parsec", {m, 3.0856775814913673e16}}});
  if (const auto unit = find_named<Unit>(name)) return ScaledUnit{*unit};
  auto exponent = si_exponent(name, "meter");
  if (!exponent) exponent = si_exponent(name, "metre");
  if (!exponent) return find_singular(table, name);
  // The largest of ours that is no larger, in the order of Unit.
  constexpr std::array ours{-10, -9, -6, -3, -2, 0};
  const auto unit = std::max<std::ptrdiff_t>(std::ranges::upper_bound(ours, *exponent) - ours.begin() - 1, 0);
  return ScaledUnit{static_cast<Unit>(unit), std::pow(10.0, *exponent - ours[unit])};
}

std::optional<double> seconds_in(std::string_view name) {
  static constexpr auto table = std::to_array<Named<double>>({{"fs", 1e-15},
                                                              {"ps", 1e-12},
                                                              {"ns", 1e-9},
                                                              {"us", 1e-6},
                                                              {"µs", 1e-6},
                                                              {"μs", 1e-6},
                                                              {"ms", 1e-3},
                                                              {"msec", 1e-3},
                                                              {"s", 1},
                                                              {"sec", 1},
                                                              {"min", 60},
                                                              {"minute", 60},
                                                              {"h", 3600},
                                                              {"hour", 3600},
                                                              {"day", 86400}});
  if (const auto exponent = si_exponent(name, "second")) return std::pow(10.0, *exponent);
  return find_singular(table, name);
}

double intended_value(float value) {
  std::array<char, 32> digits{};
  double result = value;
  std::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr, result);
  return result;
}

}  // namespace tamis::io
