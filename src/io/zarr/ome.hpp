// What the attributes of a group say about its image, in both directions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/zarr/attributes.hpp"
#include "io/zarr/source.hpp"
#include "tamis/description.hpp"

namespace tamis::io::zarr {

/// The multiscales of a group, without those that are only another pyramid over the same first level.
std::vector<Json> distinct_multiscales(const Attributes& attributes);

/// A level of one of those, and the first.
StoredImage level_of(const Location& group, const Attributes& attributes, const Json& multiscale, const Json& dataset);
StoredImage first_level(const Location& group, const Attributes& attributes, const Json& multiscale);

/// An array by itself, or any level of an image, which a group further up then describes.
StoredImage array_at(const Location& folder);

/// Those of an image whose levels are in the folders 0, 1 and so on. They include the `kept` attributes, unless the
/// image has others of those names.
JsonValue image_attributes(const std::vector<Description>& levels, const Records& kept, Version version);

/// The files that make a folder a group with these attributes, by their names.
std::map<std::string, std::string> group_documents(const JsonValue& attributes, Version version);

}  // namespace tamis::io::zarr
