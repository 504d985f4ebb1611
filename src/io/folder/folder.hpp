// The images in a folder or pattern of files.
#pragma once

#include "io/format.hpp"

namespace tamis::io {

/// Whether it is a pattern, or a name with fields.
bool names_many_files(const Location& name);

/// What its files make up together. The notes of each image name whatever is left out.
FoundImages list_folder(const Location& name, const ReadOptions& options, const Context& context);

}  // namespace tamis::io
