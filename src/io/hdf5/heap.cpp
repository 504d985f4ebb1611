#include "io/hdf5/heap.hpp"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include "core/arithmetic.hpp"
#include "io/samples/bytes.hpp"

namespace tamis::io::hdf5 {

namespace {

/// A string's length, the address of its collection, and its index there.
constexpr std::int64_t reference_bytes = 16;
/// Both a collection and each object in it begin with so many bytes, of which the last 8 are a size.
constexpr std::int64_t heap_header_bytes = 16;
constexpr std::int64_t max_heap_strings = 64;
constexpr std::int64_t max_collection_bytes = 16 * mib;

/// As they are stored, by a conversion that does nothing.
std::string read_references(const Session& h5, hid_t attribute, hid_t type, std::int64_t count) {
  constexpr H5T_conv_t leave = [](hid_t, hid_t, H5T_cdata_t*, size_t, size_t, size_t, void*, void*, hid_t) {
    return 0;
  };
  std::string references(count * reference_bytes, '\0');
  const Handle opaque(h5, h5->H5Tcreate(H5T_OPAQUE, reference_bytes));
  h5.check(h5->H5Tregister(H5T_PERS_SOFT, "tamis", type, opaque, leave));
  const herr_t status = h5->H5Aread(attribute, opaque, references.data());
  h5->H5Tunregister(H5T_PERS_SOFT, "tamis", -1, -1, leave);
  h5.check(status);
  return references;
}

std::string read_heap_object(const InputFile& file, std::int64_t base, std::string_view reference) {
  const std::uint64_t length = load<std::uint32_t>(reference.data(), std::endian::little);
  const auto address = load<std::uint64_t>(&reference[4], std::endian::little);
  const auto index = load<std::uint32_t>(&reference[12], std::endian::little);
  if (length == 0) return "";
  const auto size_in = [](std::string_view header) { return load<std::uint64_t>(&header[8], std::endian::little); };
  const auto position = static_cast<std::int64_t>(base + std::min<std::uint64_t>(address, file.size()));
  std::string collection = file.read_text(position, heap_header_bytes);
  if (collection.starts_with("GCOL") && std::ssize(collection) == heap_header_bytes) {
    collection = file.read_text(position, std::min<std::uint64_t>(size_in(collection), max_collection_bytes));
    for (std::size_t at = heap_header_bytes; at + heap_header_bytes <= collection.size();) {
      const std::string_view object = std::string_view(collection).substr(at);
      const std::uint64_t size = size_in(object);
      if (size > object.size() - heap_header_bytes) break;
      if (load<std::uint16_t>(object.data(), std::endian::little) == index && size == length)
        return std::string(object.substr(heap_header_bytes, size));
      at += heap_header_bytes + (size + 7) / 8 * 8;
    }
  }
  fail_file(file.location(), "the HDF5 file is damaged: the text of an attribute is not in its heap");
}

}  // namespace

std::vector<std::string> heap_strings(const Session& h5, hid_t attribute, hid_t type, std::int64_t count,
                                      std::int64_t most_bytes) {
  const Handle settings(h5, h5->H5Fget_create_plist(Handle(h5, h5->H5Iget_file_id(attribute))));
  std::size_t address_bytes = 0;
  std::size_t size_bytes = 0;
  hsize_t base = 0;
  h5.check(h5->H5Pget_sizes(settings, &address_bytes, &size_bytes));
  h5.check(h5->H5Pget_userblock(settings, &base));
  if (count > max_heap_strings || address_bytes != 8 || size_bytes != 8 ||
      std::cmp_not_equal(h5->H5Aget_storage_size(attribute), count * reference_bytes)) {
    return {};
  }
  const std::string references = read_references(h5, attribute, type, count);
  const InputFile file(h5.file_of(attribute));
  std::vector<std::string> strings;
  for (std::size_t at = 0; at < references.size(); at += reference_bytes) {
    strings.push_back(read_heap_object(file, static_cast<std::int64_t>(base), std::string_view(references).substr(at)));
    most_bytes -= std::ssize(strings.back());
    if (most_bytes < 0) return {};
  }
  return strings;
}

}  // namespace tamis::io::hdf5
