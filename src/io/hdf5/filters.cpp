#include "io/hdf5/filters.hpp"

#include <blosc.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "io/codecs/interleave.hpp"
#include "io/samples/bytes.hpp"
#include "io/volume/inflate.hpp"

namespace tamis::io::hdf5 {

namespace {

enum FilterId {
  deflate_id = 1,
  shuffle_id = 2,
  fletcher_id = 3,
  lzf_id = 32000,
  blosc_id = 32001,
  lz4_id = 32004,
  zstd_id = 32015
};

using Packed = std::span<const std::byte>;

bool compresses(const Filter& filter) { return filter.id != shuffle_id && filter.id != fletcher_id; }

/// Two running sums of big-endian words, modulo 65535.
bool ends_with_fletcher_sums(Packed bytes) {
  if (bytes.size() < 4) return false;
  const auto stated = load<std::uint32_t>(&bytes[bytes.size() - 4], std::endian::little);
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  for (bytes = bytes.first(bytes.size() - 4); !bytes.empty();) {
    const Packed part = bytes.first(std::min<std::size_t>(bytes.size(), 1 << 20));
    for (std::size_t i = 0; i < part.size(); i += 2)
      high += low +=
          std::to_integer<unsigned>(part[i]) << 8 | (i + 1 < part.size() ? std::to_integer<unsigned>(part[i + 1]) : 0);
    low %= 65535;
    high %= 65535;
    bytes = bytes.subspan(part.size());
  }
  return low == (stated & 0xffff) % 65535 && high == (stated >> 16) % 65535;
}

/// The whole size and that of a block, and then each block after its own size. One that did not shrink is as it was.
bool decompress_lz4(Packed packed, std::span<std::byte> into) {
  if (packed.size() < 12 || load<std::uint64_t>(packed.data(), std::endian::big) != into.size()) return false;
  const std::size_t block = load<std::uint32_t>(&packed[8], std::endian::big);
  for (packed = packed.subspan(12); !into.empty() && block > 0 && packed.size() > 4;) {
    const std::size_t stored = load<std::uint32_t>(packed.data(), std::endian::big);
    const std::size_t bytes = std::min(block, into.size());
    if (stored > packed.size() - 4) return false;
    if (stored == bytes) {
      std::ranges::copy(packed.subspan(4, bytes), into.begin());
    } else if (std::cmp_not_equal(LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data() + 4),
                                                      reinterpret_cast<char*>(into.data()), static_cast<int>(stored),
                                                      static_cast<int>(bytes)),
                                  bytes)) {
      return false;
    }
    packed = packed.subspan(4 + stored);
    into = into.subspan(bytes);
  }
  return into.empty();
}

/// A byte below 32 comes before that many literal bytes and one more. Any other begins a length and a distance back.
bool decompress_lzf(Packed packed, std::span<std::byte> into) {
  std::size_t done = 0;
  for (std::size_t at = 0; at < packed.size();) {
    const auto next = [&] { return std::to_integer<std::size_t>(packed[at++]); };
    const std::size_t code = next();
    std::size_t length = code < 32 ? code + 1 : (code >> 5) + 2;
    if (packed.size() - at < (code < 32 ? length : length == 9 ? 2 : 1)) return false;
    if (code >= 32 && length == 9) length += next();
    if (length > into.size() - done) return false;
    if (code < 32) {
      std::copy_n(&packed[at], length, &into[done]);
      at += length;
    } else {
      const std::size_t distance = ((code & 31) << 8 | next()) + 1;
      if (distance > done) return false;
      for (std::size_t i = done; i < done + length; ++i) into[i] = into[i - distance];
    }
    done += length;
  }
  return done == into.size();
}

bool decompress_chunk(int id, Packed packed, std::span<std::byte> into) {
  std::size_t bytes = 0;
  switch (id) {
    case deflate_id: return inflate_whole(packed, into);
    case lzf_id: return decompress_lzf(packed, into);
    case lz4_id: return decompress_lz4(packed, into);
    case zstd_id: return ZSTD_decompress(into.data(), into.size(), packed.data(), packed.size()) == into.size();
    default:
      return blosc_cbuffer_validate(packed.data(), packed.size(), &bytes) == 0 && bytes == into.size() &&
             blosc_decompress_ctx(packed.data(), into.data(), bytes, 1) == std::ssize(into);
  }
}

}  // namespace

bool can_undo(std::span<const Filter> filters) {
  const auto is_known = [](const Filter& filter) {
    const int id = filter.id;
    return id == deflate_id || (id == shuffle_id && filter.parameter > 0) || id == fletcher_id || id == lzf_id ||
           id == blosc_id || id == lz4_id || id == zstd_id;
  };
  return std::ranges::all_of(filters, is_known) && std::ranges::count_if(filters, compresses) <= 1;
}

std::byte* undo_filters(std::span<const Filter> filters, std::uint32_t skipped, std::int64_t stored_bytes,
                        std::int64_t bytes, std::byte* first, std::byte* second) {
  const auto was_applied = [&](std::size_t i) { return (skipped >> i & 1) == 0; };
  std::int64_t size = stored_bytes;
  for (std::size_t i = filters.size(); i-- > 0;) {
    if (!was_applied(i)) continue;
    const Packed packed(first, size);
    if (filters[i].id == fletcher_id) {
      if (!ends_with_fletcher_sums(packed)) return nullptr;
      size -= 4;
      continue;
    }
    if (filters[i].id == shuffle_id) {
      interleave_bytes(packed, second, filters[i].parameter);
    } else {
      size = bytes;
      for (std::size_t before = 0; before < i; ++before)
        size += filters[before].id == fletcher_id && was_applied(before) ? 4 : 0;
      if (!decompress_chunk(filters[i].id, packed, std::span(second, size))) return nullptr;
    }
    std::swap(first, second);
  }
  return size == bytes ? first : nullptr;
}

}  // namespace tamis::io::hdf5
