// A folder or pattern of files as one image.
#pragma once

#include <functional>

#include "io/folder/slice_names.hpp"
#include "io/format.hpp"

namespace tamis::io {

using SliceOpener = std::function<std::unique_ptr<Source>(const Location&, const Context&)>;

/// `files` along new slowest axes: those that their names state, or else z, or t if they are volumes. `options.axes`
/// may ask for that one axis whatever the names. Messages call the whole `name`.
std::unique_ptr<Source> stack_slices(const Location& name, const std::vector<Location>& files, SliceOpener open_slice,
                                     const ReadOptions& options, const Context& context);

/// The same along the axes that the user has named.
std::unique_ptr<Source> stack_slices(const Location& name, const Arrangement& grid, SliceOpener open_slice,
                                     const ReadOptions& options, const Context& context);

}  // namespace tamis::io
