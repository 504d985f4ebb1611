// One dataset of N5: its blocks, and what the programs that write N5 say about its axes.
#pragma once

#include "io/metadata/json.hpp"
#include "io/zarr/source.hpp"

namespace tamis::io::n5 {

/// Those of a group or a dataset. A group need not have any.
inline Json attributes_of(const Location& folder) { return Json(folder / "attributes.json"); }

inline bool is_dataset(const Json& attributes) { return attributes["dimensions"] && attributes["dataType"]; }

/// A level of a pyramid, such as s1, has what its group says too.
zarr::StoredImage read_dataset(const Location& folder);

}  // namespace tamis::io::n5
