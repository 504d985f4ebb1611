#include "io/zarr/filter.hpp"

#include <algorithm>
#include <string>

#include "core/ascii.hpp"
#include "io/samples/bytes.hpp"
#include "io/samples/sample_codes.hpp"

namespace tamis::io::zarr {

namespace {

/// The compiler makes vectors of this for a width that it knows.
template <class Width>
void unshuffle(const std::byte* __restrict from, std::byte* __restrict into, std::int64_t count, Width width) {
  for (std::int64_t i = 0; i < count; ++i) {
    for (std::int64_t k = 0; k < width; ++k) into[i * width + k] = from[k * count + i];
  }
}

/// Integers of one size as those of another, in the machine's byte order. Sums wrap around, so the high bytes may go.
void resize_integers(const std::byte* from, const StoredType& type, std::span<std::byte> into, std::int64_t size) {
  static_assert(std::endian::native == std::endian::little);
  const std::int64_t own = size_of(type.dtype);
  const bool is_signed = name_of(type.dtype).starts_with('i');
  const auto byte_of = [&](std::int64_t k) { return from[type.order == std::endian::little ? k : own - 1 - k]; };
  for (std::int64_t at = 0; at < std::ssize(into); at += size, from += own) {
    const std::byte sign{is_signed && byte_of(own - 1) >= std::byte{0x80} ? std::uint8_t{0xff} : std::uint8_t{0}};
    for (std::int64_t k = 0; k < size; ++k) into[at + k] = k < own ? byte_of(k) : sign;
  }
}

template <class Element>
void add_up(std::span<std::byte> bytes) {
  auto* const elements = reinterpret_cast<Element*>(bytes.data());
  for (std::size_t i = 1; i < bytes.size() / sizeof(Element); ++i) elements[i] += elements[i - 1];
}

void undo_delta(const Filter& delta, const std::byte* from, std::span<std::byte> into) {
  const DType dtype = delta.elements.dtype;
  if (size_of(delta.differences.dtype) == size_of(dtype)) {
    std::copy_n(from, into.size(), into.begin());
    if (delta.differences.order != std::endian::native) swap_bytes(into.data(), std::ssize(into), dtype);
  } else {
    resize_integers(from, delta.differences, into, size_of(dtype));
  }
  switch (size_of(dtype)) {
    case 1: add_up<std::uint8_t>(into); break;
    case 2: add_up<std::uint16_t>(into); break;
    case 4: is_integer(dtype) ? add_up<std::uint32_t>(into) : add_up<float>(into); break;
    default: is_integer(dtype) ? add_up<std::uint64_t>(into) : add_up<double>(into);
  }
  if (delta.elements.order != std::endian::native) swap_bytes(into.data(), std::ssize(into), dtype);
}

/// Zarr 3's writers use names such as "uint16" too.
StoredType read_delta_type(const Json& stated) {
  const auto named = stated.is_text() ? find_named<DType>(stated.string()) : std::nullopt;
  const StoredType type = named && name_of(*named) == stated.string() ? StoredType{*named} : read_numpy_type(stated);
  const bool is_known = is_integer(type.dtype) || type.dtype == DType::float32 || type.dtype == DType::float64;
  if (!is_known || stated.string().ends_with("b1"))
    stated.refuse("an integer, float32 or float64 for the filter delta");
  return type;
}

Filter read_delta(const Json& settings) {
  const StoredType elements = read_delta_type(settings["dtype"]);
  const StoredType differences = settings["astype"] ? read_delta_type(settings["astype"]) : elements;
  if (differences.dtype != elements.dtype && !(is_integer(elements.dtype) && is_integer(differences.dtype))) {
    settings["astype"].refuse("the same as 'dtype' for the filter delta, unless both are integers");
  }
  return {Filter::Kind::delta, size_of(elements.dtype), elements, differences};
}

}  // namespace

StoredType read_numpy_type(const Json& stated) {
  const std::string type = stated.is_text() ? stated.string() : "";
  const DType* const dtype = dtype_of(numpy_codes, trimmed(type, "<>|="));
  if (dtype == nullptr) stated.refuse("a type of number for Tamis to read it");
  return {*dtype, type.starts_with('>') ? std::endian::big : std::endian::little};
}

void Filter::undo(const std::byte* filtered, std::span<std::byte> into) const {
  if (kind == Kind::delta) return undo_delta(*this, filtered, into);
  const std::int64_t count = std::ssize(into) / element_bytes;
  if (element_bytes == 2) return unshuffle(filtered, into.data(), count, std::integral_constant<int, 2>{});
  if (element_bytes == 4) return unshuffle(filtered, into.data(), count, std::integral_constant<int, 4>{});
  unshuffle(filtered, into.data(), count, element_bytes);
}

std::optional<Filter> read_filter(std::string_view name, const Json& settings) {
  if (name == "delta") return read_delta(settings);
  if (name != "shuffle") return std::nullopt;
  const Json size = settings["elementsize"];
  return Filter{Filter::Kind::shuffle, size ? std::max<std::int64_t>(size.integer(), 1) : 4};
}

}  // namespace tamis::io::zarr
