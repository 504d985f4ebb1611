// A name that stands for many files, with fields for their places: cell_ch{c}_t{t:03}.tif, or frame%03d.png.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/store/location.hpp"

namespace tamis::io {

class NameTemplate {
 public:
  /// In place of an axis, for a field as printf has them, which names none.
  static constexpr char counter = '%';
  /// What stands in the fields of one name, by their axes.
  using Words = std::map<char, std::string>;
  using Match = std::pair<Location, Words>;

  /// Empty if it has no field. A file or folder that exists is meant literally.
  static std::optional<NameTemplate> of(const Location& name);

  /// Those of its fields, in the order tcz; or the `counter` alone.
  [[nodiscard]] const std::string& axes() const { return axes_; }
  /// What comes before the first name with a field.
  [[nodiscard]] const Location& folder() const { return folder_; }

  /// From that folder on. Numbers get the zeros that their fields ask for.
  [[nodiscard]] std::string spelled(const Words& words) const;
  /// The files that fit it, in natural order, each with its words. `*` and `?` match as in any pattern.
  [[nodiscard]] std::vector<Match> matches() const;

 private:
  /// A field, or else text.
  struct Part {
    char axis = 0;
    std::size_t digits = 0;
    std::string text{};
  };

  NameTemplate(const Location& name, Location folder, std::string_view rest);
  static std::vector<Part> parts_of(std::string_view name);
  [[nodiscard]] std::string expression() const;

  Location folder_;
  std::vector<Part> parts_;
  std::string axes_;
};

}  // namespace tamis::io
