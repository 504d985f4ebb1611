#include "io/hdf5/driver.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>

#include "io/hdf5/library.hpp"

#if __has_include(<H5FDdevelop.h>)
#include <H5FDdevelop.h>
#endif

namespace tamis::io::hdf5 {

namespace {

/// Stands for the folder of the session's file. It is absolute, so that the working folder plays no part.
constexpr std::string_view own_folder = "/./";

struct DriverFile : H5FD_t {
  std::shared_ptr<const InputFile> file;
  haddr_t end_of_addresses = 0;
};

const DriverFile& driver_file(const H5FD_t* file) { return *static_cast<const DriverFile*>(file); }

H5FD_t* open_in_store(const char* name, unsigned /*flags*/, hid_t /*access*/, haddr_t /*last_address*/) {
  Session& session = Session::current();
  // The library tries a linked file in several places, and last in the working folder.
  if (*name != '/') return nullptr;
  try {
    auto file = std::make_shared<const InputFile>(named_file(session.location(), name));
    session.failure = nullptr;
    return new DriverFile{{}, std::move(file)};
  } catch (...) {
    if (!session.failure) session.failure = std::current_exception();
    return nullptr;
  }
}

herr_t read_from_store(H5FD_t* opened, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address, size_t bytes,
                       void* into) {
  Session& session = Session::current();
  const auto& file = driver_file(opened).file;
  try {
    if (into == session.deferred.buffer) {
      session.deferred = {into, file, static_cast<std::int64_t>(address)};
    } else {
      // The library reads ahead, and takes the bytes past the end for zeros. It has checked that end itself.
      const std::int64_t found =
          file->read_some(static_cast<std::int64_t>(address), into, static_cast<std::int64_t>(bytes));
      std::memset(static_cast<char*>(into) + found, 0, bytes - found);
    }
    return 0;
  } catch (...) {
    session.failure = std::current_exception();
    return -1;
  }
}

H5FD_class_t make_driver() {
  H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
  driver.version = H5FD_CLASS_VERSION;
  // The first of the numbers that are set aside for drivers without a registered one.
  driver.value = 256;
#endif
  driver.name = "tamis";
  driver.maxaddr = std::numeric_limits<std::int64_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.open = open_in_store;
  driver.close = [](H5FD_t* file) -> herr_t {
    delete static_cast<DriverFile*>(file);
    return 0;
  };
  // Without `cmp`, no two openings share a cache, so a file that has been replaced is read anew.
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t /*kind*/) { return driver_file(file).end_of_addresses; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) -> herr_t {
    static_cast<DriverFile*>(file)->end_of_addresses = end;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t /*kind*/) -> haddr_t { return driver_file(file).file->size(); };
  driver.read = read_from_store;
  driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, size_t, const void*) -> herr_t { return -1; };
  return driver;
}

}  // namespace

const H5FD_class_t& store_driver() {
  static const H5FD_class_t driver = make_driver();
  return driver;
}

std::string driver_name(const Location& location) { return std::string(own_folder) + location.filename(); }

Location named_file(const Location& of_session, std::string_view name) {
  return of_session.parent() / name.substr(name.starts_with(own_folder) ? own_folder.size() : 0);
}

}  // namespace tamis::io::hdf5
