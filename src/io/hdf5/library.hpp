// The HDF5 library, which is loaded when the first file needs it.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "io/store/input_file.hpp"

namespace tamis::io::hdf5 {

// clang-format off
#define TAMIS_HDF5_FUNCTIONS(F)                                                                                       \
  F(H5Aexists_by_name) F(H5Aget_space) F(H5Aget_storage_size) F(H5Aget_type) F(H5Aopen_by_name) F(H5Aread)            \
  F(H5Dget_chunk_storage_size) F(H5Dget_create_plist) F(H5Dget_offset) F(H5Dget_space) F(H5Dget_storage_size)         \
  F(H5Dget_type) F(H5Dread) F(H5Dread_chunk) F(H5Eget_auto2) F(H5Eset_auto2) F(H5Ewalk2) F(H5FDregister)              \
  F(H5Fget_create_plist) F(H5Fget_name) F(H5Fopen) F(H5Idec_ref) F(H5Iget_file_id) F(H5Iget_type) F(H5Lexists)        \
  F(H5Literate) F(H5Lvisit) F(H5Oopen) F(H5Pcreate) F(H5Pget_chunk) F(H5Pget_chunk_opts) F(H5Pget_external_count)     \
  F(H5Pget_filter2) F(H5Pget_layout) F(H5Pget_nfilters) F(H5Pget_sizes) F(H5Pget_userblock) F(H5Pset_driver)          \
  F(H5Screate_simple) F(H5Sget_simple_extent_dims) F(H5Sget_simple_extent_npoints) F(H5Sselect_hyperslab)             \
  F(H5Tcreate) F(H5Tget_class) F(H5Tget_ebias) F(H5Tget_member_name) F(H5Tget_member_offset) F(H5Tget_member_type)    \
  F(H5Tget_nmembers) F(H5Tget_order) F(H5Tget_precision) F(H5Tget_sign) F(H5Tget_size) F(H5Tget_super)                \
  F(H5Tis_variable_str) F(H5Tregister) F(H5Tunregister) F(H5dont_atexit) F(H5free_memory) F(H5open)
// clang-format on

/// The headers turn some names into those of one version, which is then the one that is looked up.
struct Functions {
#define TAMIS_HDF5_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  TAMIS_HDF5_FUNCTIONS(TAMIS_HDF5_MEMBER)
#undef TAMIS_HDF5_MEMBER
  hid_t native_double = -1;
  /// Has a file read through its store.
  hid_t file_access = -1;
};

/// One thread at a time is in the library. It is silent meanwhile, and reads files beside `location`.
/// A thread may have several sessions within each other.
class Session {
 public:
  explicit Session(const Location& location);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  const Functions* operator->() const { return functions_; }
  [[nodiscard]] const Location& location() const { return location_; }

  /// The file that holds an object, which a link may have led to.
  [[nodiscard]] Location file_of(hid_t object) const;

  /// Refuses the file, with the library's reason, if `result` is negative.
  template <class Result>
  Result check(Result result) const {
    if (result < 0) refuse();
    return result;
  }

  /// What the driver could not throw through the library.
  std::exception_ptr failure;

  /// The driver leaves out a read into this buffer, and says here what it was, so that it needs no session.
  struct DeferredRead {
    void* buffer = nullptr;
    std::shared_ptr<const InputFile> file{};
    std::int64_t offset = 0;
  } deferred;

  /// The innermost one, for the driver.
  static Session& current();

 private:
  [[noreturn]] void refuse() const;

  std::unique_lock<std::recursive_mutex> lock_;
  const Location& location_;
  const Functions* functions_;
  Session* outer_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Any of the library's identifiers. It lives within a session, unless its owner begins one to end it.
class Handle {
 public:
  Handle() = default;
  Handle(const Session& session, hid_t id) : id_(session.check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) Session::current()->H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

 private:
  hid_t id_ = -1;
};

}  // namespace tamis::io::hdf5
