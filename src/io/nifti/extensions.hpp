// The extensions that may follow a NIfTI header, as records.
#pragma once

#include <string>
#include <vector>

#include "io/nifti/header.hpp"
#include "io/store/input_file.hpp"
#include "tamis/description.hpp"

namespace tamis::io {

/// `location` is the file that holds the header.
std::vector<Record> read_nifti_extensions(const NiftiHeader& header, const Location& location);

/// Those among its records, as they follow a little-endian header.
std::string nifti_extension_bytes(const Description& image);

}  // namespace tamis::io
