// A folder on a web server or in an S3 bucket as a store.
#pragma once

#include <filesystem>

#include "io/store/location.hpp"

namespace tamis::io {

/// What a name that the user gave stands for: a URL, or else a path. Names from files never come here, and no key
/// leads out of its store. So no file can have a host contacted, and no remote file can name a local one.
Location locate(const std::filesystem::path& name);

}  // namespace tamis::io
