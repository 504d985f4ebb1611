// The places of files whose names have been matched with a template.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "io/folder/name_template.hpp"
#include "io/folder/slice_names.hpp"

namespace tamis::io {

/// Along the axes of the template. It refuses a grid that lacks a file, and names that. Messages call the whole `name`.
Arrangement by_fields(const Location& name, const NameTemplate& fields, const std::vector<NameTemplate::Match>& files);

/// The files at one place on one of its axes, without that axis.
Arrangement section_of(const Arrangement& grid, std::size_t axis, std::int64_t place);

}  // namespace tamis::io
