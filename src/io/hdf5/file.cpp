#include "io/hdf5/file.hpp"

#include <optional>
#include <string_view>
#include <utility>

#include "io/hdf5/driver.hpp"
#include "io/hdf5/heap.hpp"
#include "io/metadata/encoding.hpp"

namespace tamis::io::hdf5 {

namespace {

struct Links {
  static herr_t add(hid_t /*group*/, const char* name, const H5L_info_t* link, void* self) {
    auto& [names, only_own] = *static_cast<Links*>(self);
    if (!only_own || link->type == H5L_TYPE_HARD) names.emplace_back(name);
    return std::ssize(names) > File::max_links ? 1 : 0;
  }

  std::vector<std::string> take(const Session& session, herr_t status) {
    if (session.check(status) > 0)
      fail_file(session.location(), "it has more groups and datasets than the limit of ", File::max_links);
    return std::move(names);
  }

  std::vector<std::string> names;
  bool only_own;
};

struct Attribute {
  Handle owner;
  Handle handle;
  Handle type;
  std::int64_t count;
};

std::optional<Attribute> open_attribute(const Session& h5, const File& file, const std::string& path,
                                        const std::string& name) {
  if (!file.has(path) || h5.check(h5->H5Aexists_by_name(file.id(), path.c_str(), name.c_str(), H5P_DEFAULT)) == 0)
    return {};
  // An attribute that is opened through a link to another file would name the first file as its own.
  Handle owner(h5, h5->H5Oopen(file.id(), path.c_str(), H5P_DEFAULT));
  Handle handle(h5, h5->H5Aopen_by_name(owner, ".", name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  Handle type(h5, h5->H5Aget_type(handle));
  const std::int64_t count = h5->H5Sget_simple_extent_npoints(Handle(h5, h5->H5Aget_space(handle)));
  const std::size_t size = h5->H5Tget_size(type);
  if (count < 1 || size == 0 || std::cmp_greater(count, File::max_attribute_bytes / size)) return {};
  return Attribute{std::move(owner), std::move(handle), std::move(type), count};
}

}  // namespace

File::File(Location location) : location_(std::move(location)) {
  const Session h5(location_);
  // The headers' name for reading only is a call to the library.
  constexpr unsigned read_only = 0;
  file_ = Handle(h5, h5->H5Fopen(driver_name(location_).c_str(), read_only, h5->file_access));
}

File::~File() {
  const Session h5(location_);
  file_ = {};
}

bool File::has(const std::string& path) const {
  const Session h5(location_);
  // It is an error to ask for something in a group that is not there.
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    if (h5->H5Lexists(file_, path.substr(0, end).c_str(), H5P_DEFAULT) > 0) continue;
    if (h5.failure) std::rethrow_exception(h5.failure);
    return false;
  }
  return true;
}

bool File::is_dataset(const std::string& path) const {
  const Session h5(location_);
  return has(path) && h5->H5Iget_type(Handle(h5, h5->H5Oopen(file_, path.c_str(), H5P_DEFAULT))) == H5I_DATASET;
}

std::vector<std::string> File::names(const std::string& group) const {
  const Session h5(location_);
  const Handle handle(h5, h5->H5Oopen(file_, group.c_str(), H5P_DEFAULT));
  Links links{.only_own = false};
  return links.take(h5, h5->H5Literate(handle, H5_INDEX_NAME, H5_ITER_INC, nullptr, Links::add, &links));
}

std::vector<std::string> File::paths() const {
  const Session h5(location_);
  Links links{.only_own = true};
  return links.take(h5, h5->H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, Links::add, &links));
}

std::vector<std::string> File::strings(const std::string& path, const std::string& attribute) const {
  const Session h5(location_);
  const auto found = open_attribute(h5, *this, path, attribute);
  if (!found || h5->H5Tget_class(found->type) != H5T_STRING) return {};
  if (h5->H5Tis_variable_str(found->type) > 0)
    return heap_strings(h5, found->handle, found->type, found->count, max_attribute_bytes);
  std::vector<std::string> result;
  const std::size_t size = h5->H5Tget_size(found->type);
  std::string bytes(found->count * size, '\0');
  h5.check(h5->H5Aread(found->handle, found->type, bytes.data()));
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    const std::string_view padded = std::string_view(bytes).substr(at, size);
    result.emplace_back(padded.substr(0, padded.find('\0')));
  }
  return result;
}

std::vector<double> File::numbers(const std::string& path, const std::string& attribute) const {
  const Session h5(location_);
  const auto found = open_attribute(h5, *this, path, attribute);
  if (!found) return {};
  const H5T_class_t kind = h5->H5Tget_class(found->type);
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) ||
      h5->H5Tget_precision(found->type) != 8 * h5->H5Tget_size(found->type))
    return {};
  std::vector<double> result(found->count);
  h5.check(h5->H5Aread(found->handle, h5->native_double, result.data()));
  return result;
}

std::string File::string(const std::string& path, const std::string& attribute) const {
  std::string joined;
  for (const std::string& part : strings(path, attribute)) joined += part;
  return decoded(joined, "UTF-8");
}

}  // namespace tamis::io::hdf5
