// Has the HDF5 library read through a store, and never write.
#pragma once

#include <hdf5.h>

#include <string>
#include <string_view>

#include "io/store/location.hpp"

namespace tamis::io::hdf5 {

const H5FD_class_t& store_driver();

/// What the library is to call the file of a session. It makes the names of linked files from that.
std::string driver_name(const Location& location);

/// The file that it means by any such name.
Location named_file(const Location& of_session, std::string_view name);

}  // namespace tamis::io::hdf5
