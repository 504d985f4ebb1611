// The axes and the transforms of OME's multiscales: where the samples of a level lie.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/metadata/json.hpp"
#include "io/metadata/json_value.hpp"
#include "tamis/description.hpp"

namespace tamis::io::zarr {

/// Names the axes of `level`, which has its array's lengths, and gives it its geometry. A number whose unit is not
/// known is no spacing: it goes into `records`, and `notes` say so.
void read_coordinates(const Json& multiscale, const Json& dataset, Description& level, std::vector<Record>& records,
                      std::vector<std::string>& notes);

/// What Tamis's own attribute adds to that.
void read_own_geometry(const Json& own, Description& level);

/// Whether it is one of those that `read_coordinates` makes.
bool is_about_axes(const Record& record);

JsonValue axes_entry(const Description& image);
JsonValue dataset_entry(const Description& image, std::size_t number, const Description& level);
void write_own_geometry(const Description& image, JsonValue& own);

}  // namespace tamis::io::zarr
