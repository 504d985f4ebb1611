// Between Geometry and the way in which volume formats state it: a step in space along each axis, and an origin.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "tamis/description.hpp"

namespace tamis::io {

using Vector = std::array<double, 3>;
/// One vector for each of x, y and z.
using Basis = std::array<Vector, 3>;

/// In the order of a Vector's and a Basis's entries.
inline constexpr std::array xyz{Axis::x, Axis::y, Axis::z};

constexpr Vector operator*(const Vector& a, double factor) { return {a[0] * factor, a[1] * factor, a[2] * factor}; }
constexpr Vector operator/(const Vector& a, double divisor) { return {a[0] / divisor, a[1] / divisor, a[2] / divisor}; }
constexpr Vector operator+(const Vector& a, const Vector& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
constexpr Vector operator-(const Vector& a, const Vector& b) { return a + b * -1; }
constexpr double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
constexpr Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
double norm(const Vector& a);
inline Vector normalized(const Vector& a) { return a / norm(a); }

/// From RAS coordinates to LPS, or back.
constexpr Vector flip_ras_lps(const Vector& a) { return {0 - a[0], 0 - a[1], a[2]}; }

/// These three take what is not known as the identity, a spacing of 1 and an origin of 0, as ITK does.
Basis directions_of(const Geometry& geometry);
Basis steps_of(const Geometry& geometry);
Vector origin_of(const Geometry& geometry);

/// Whether it states an origin or an orientation.
bool is_placed(const Geometry& geometry);

/// Whether a header needs three spatial axes: for z itself, or for a slice that does not lie in the plane z = 0.
bool needs_depth(const Description& description);

/// Leaves out a spacing that the image has no axis for, or that is not finite and above 0.
void set_spacing(Description& description, Axis axis, double spacing);

/// The step between places that are evenly spaced, give or take a tenth of it. It may be negative.
std::optional<double> even_step(std::span<const double> places);

/// Sets the first `count` of x, y and z, if they are finite.
void set_origin(Geometry& geometry, const Vector& origin, std::size_t count = 3);

/// Sets the spacing and the orientation, unless the steps are degenerate: then it returns false.
/// A step of zero length may be given for an axis that the image lacks.
/// The spacing is the length of a step, or the `stated` one if that agrees with it. In a tilted stack, a stated spacing
/// that agrees with the distance between the planes is taken too, and the direction of z is then longer than 1.
bool set_steps(Description& description, Basis steps, const Vector& stated = {});

/// A unit of length as a multiple of one of ours.
struct ScaledUnit {
  Unit unit;
  double factor = 1;
};

/// By symbol or by name, such as "um", "micron" or "micrometer". `name` is in lower case.
std::optional<ScaledUnit> length_unit(std::string_view name);

/// The seconds in a unit such as "ms" or "minute". `name` is in lower case.
std::optional<double> seconds_in(std::string_view name);

/// The decimal number that was meant: 0.1 for the float nearest to it, and not 0.10000000149.
double intended_value(float value);

}  // namespace tamis::io
