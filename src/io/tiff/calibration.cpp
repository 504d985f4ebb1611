#include "io/tiff/calibration.hpp"

#include <tiff.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/units.hpp"
#include "io/metadata/words.hpp"

namespace tamis::io::tiff {

namespace {

/// Resolution tags usually hold the size of a pixel in print. One in centimetres, and finer than this, is no printer's.
constexpr double coarsest_real_pixel_cm = 1e-3;

struct Spellings {
  /// With spaces between them. Those beyond ASCII come in UTF-8, Latin-1 and Java's escapes.
  std::string_view words;
  double size;
  Unit unit = Unit::m;
};

constexpr auto length_units =
    std::to_array<Spellings>({{"ym", 1e-14, Unit::angstrom},
                              {"zm", 1e-11, Unit::angstrom},
                              {"am", 1e-8, Unit::angstrom},
                              {"fm", 1e-5, Unit::angstrom},
                              {"pm picometer picometre", 0.01, Unit::angstrom},
                              {"a angstrom ångström Ångström å Å \u212b \xc5 \\u00c5 \\u212b", 1, Unit::angstrom},
                              {"nm nanometer nanometre", 1, Unit::nm},
                              {"um micron micrometer micrometre µm μm \xb5m \\u00b5m \\u03bcm", 1, Unit::um},
                              {"mm millimeter millimetre", 1, Unit::mm},
                              {"cm centimeter centimetre", 1, Unit::cm},
                              {"dm decimeter decimetre", 10, Unit::cm},
                              {"m meter metre", 1},
                              {"dam", 10},
                              {"hm", 100},
                              {"km kilometer kilometre", 1e3},
                              {"Mm", 1e6},
                              {"Gm", 1e9},
                              {"Tm", 1e12},
                              {"Pm", 1e15},
                              {"Em", 1e18},
                              {"Zm", 1e21},
                              {"Ym", 1e24},
                              {"thou mil", 25.4, Unit::um},
                              {"pt", 25.4 / 72, Unit::mm},
                              {"li", 25.4 / 12, Unit::mm},
                              {"in inch inches", 25.4, Unit::mm},
                              {"ft foot feet", 0.3048},
                              {"yd yard", 0.9144},
                              {"mi mile", 1609.344},
                              {"ua", 149597870700.0},
                              {"ly", 9460730472580800.0},
                              {"pc", 3.0856775814913673e16}});

constexpr auto time_units = std::to_array<Spellings>({{"ys", 1e-24},
                                                      {"zs", 1e-21},
                                                      {"as", 1e-18},
                                                      {"fs fsec femtosecond", 1e-15},
                                                      {"ps psec picosecond", 1e-12},
                                                      {"ns nsec nanosecond", 1e-9},
                                                      {"us usec microsecond µs μs µsec \xb5s \\u00b5s", 1e-6},
                                                      {"ms msec millisecond", 1e-3},
                                                      {"cs", 1e-2},
                                                      {"ds", 1e-1},
                                                      {"s sec second", 1},
                                                      {"das", 10},
                                                      {"hs", 100},
                                                      {"ks", 1e3},
                                                      {"Ms", 1e6},
                                                      {"Gs", 1e9},
                                                      {"Ts", 1e12},
                                                      {"Ps", 1e15},
                                                      {"Es", 1e18},
                                                      {"Zs", 1e21},
                                                      {"Ys", 1e24},
                                                      {"min minute", 60},
                                                      {"h hr hrs hour", 3600},
                                                      {"d day", 86400}});

/// Letter case counts only where it tells two units apart, as with Mm and mm.
const Spellings* find_unit(std::span<const Spellings> table, std::string_view unit) {
  for (const std::string& name : {std::string(trimmed(unit)), lower_case(trimmed(unit))}) {
    for (const Spellings& entry : table) {
      for (const std::string_view word : split(entry.words)) {
        if (name == word || (word.size() > 2 && name == std::string(word) + 's')) return &entry;
      }
    }
  }
  return nullptr;
}

/// Whether it is one of the ways to say that there is no unit.
bool is_no_unit(std::string_view unit) {
  constexpr auto words = std::to_array<std::string_view>(
      {"", "pixel", "pixels", "px", "voxel", "voxels", "unit", "units", "reference frame", "frame", "frames"});
  return std::ranges::count(words, lower_case(trimmed(unit))) > 0;
}

}  // namespace

bool is_length_unit(std::string_view unit) { return find_unit(length_units, unit) != nullptr; }

std::optional<double> Calibration::converted(Axis axis, std::optional<double> value, std::string_view unit) {
  if (!value || !std::isfinite(*value)) return std::nullopt;
  const Spellings* const named =
      find_unit(axis == Axis::t ? std::span<const Spellings>(time_units) : length_units, unit);
  std::optional<Unit>& common = stack_.description.geometry.unit;
  if (named == nullptr) {
    const std::string word = is_no_unit(unit) ? "" : std::string(unit);
    if (!word.empty()) tell_unknown(word);
    if (axis == Axis::t || common || bare_unit_.value_or(word) != word) return std::nullopt;
    bare_unit_ = word;
    return value;
  }
  if (axis != Axis::t && bare_unit_) return std::nullopt;
  double result = *value * named->size;
  if (axis != Axis::t) result = convert_length(result, named->unit, common.emplace(common.value_or(named->unit)));
  return std::isfinite(result) ? std::optional(result) : std::nullopt;
}

void Calibration::tell_unknown(std::string_view unit) {
  std::string note = text(stack_.files.front().name(), ": its unit ", quoted_excerpt(unit),
                          " is not known, so what it measures has no unit or is left out");
  if (std::ranges::count(stack_.notes, note) == 0) stack_.notes.push_back(std::move(note));
}

void Calibration::set_spacing(Axis axis, std::optional<double> value, std::string_view unit) {
  if (!(value > 0)) return;
  const auto spacing = converted(axis, value, unit);
  if (spacing && *spacing > 0) stack_.description.geometry.spacing.set(axis, *spacing);
}

void Calibration::set_origin(Axis axis, std::optional<double> value, std::string_view unit) {
  if (const auto origin = converted(axis, value, unit)) stack_.description.geometry.origin.set(axis, *origin);
}

void calibrate_by_resolution(const Directory& directory, Stack& stack) {
  const auto x = directory.pixel_size(TIFFTAG_XRESOLUTION);
  const auto y = directory.pixel_size(TIFFTAG_YRESOLUTION);
  if (directory.number(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH) != RESUNIT_CENTIMETER) return;
  if (!x || !y || std::max(*x, *y) >= coarsest_real_pixel_cm) return;
  Calibration calibration(stack);
  calibration.set_spacing(Axis::x, *x * 1e4, "um");
  calibration.set_spacing(Axis::y, *y * 1e4, "um");
}

}  // namespace tamis::io::tiff
