#include "io/hdf5/library.hpp"

#include <string>

#include "hdf5_name.hpp"
#include "io/hdf5/driver.hpp"
#include "io/shared_library.hpp"

namespace tamis::io::hdf5 {

namespace {

std::recursive_mutex library_mutex;
Session* innermost_session = nullptr;

Functions load_library(const Location& location) {
  const SharedLibrary library(TAMIS_HDF5_NAME, text(location.name(), ": reading it takes the HDF5 library"));
  Functions functions;
#define TAMIS_HDF5_QUOTED(name) #name
#define TAMIS_HDF5_FIND(name) functions.name = library[TAMIS_HDF5_QUOTED(name)];
  TAMIS_HDF5_FUNCTIONS(TAMIS_HDF5_FIND)
#undef TAMIS_HDF5_FIND
#undef TAMIS_HDF5_QUOTED
  // At exit it would close the files of sources that are still alive.
  functions.H5dont_atexit();
  functions.H5open();
  const auto identifier = [&](const char* name) { return *static_cast<const hid_t*>(library[name].address); };
  functions.native_double = identifier("H5T_NATIVE_DOUBLE_g");
  functions.file_access = functions.H5Pcreate(identifier("H5P_CLS_FILE_ACCESS_ID_g"));
  if (functions.H5Pset_driver(functions.file_access, functions.H5FDregister(&store_driver()), nullptr) < 0)
    fail_file(location, "the HDF5 library " TAMIS_HDF5_NAME " is not the version that Tamis was built for");
  return functions;
}

const Functions* loaded_functions(const Location& location) {
  static const Functions functions = load_library(location);
  return &functions;
}

}  // namespace

Session::Session(const Location& location)
    : lock_(library_mutex),
      location_(location),
      functions_(loaded_functions(location)),
      outer_(std::exchange(innermost_session, this)) {
  // The program may use the library too, and gets its own way of printing errors back.
  functions_->H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  functions_->H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Session::~Session() {
  functions_->H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  innermost_session = outer_;
}

Session& Session::current() { return *innermost_session; }

Location Session::file_of(hid_t object) const {
  std::string name(check(functions_->H5Fget_name(object, nullptr, 0)), '\0');
  check(functions_->H5Fget_name(object, name.data(), name.size() + 1));
  return named_file(location_, name);
}

void Session::refuse() const {
  if (failure) std::rethrow_exception(failure);
  std::string cause;
  const auto keep_deepest = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(kept) = error->desc;
    return 0;
  };
  functions_->H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, &cause);
  fail_file(location_, "the HDF5 file is truncated or damaged", cause.empty() ? "" : ": ", cause);
}

}  // namespace tamis::io::hdf5
