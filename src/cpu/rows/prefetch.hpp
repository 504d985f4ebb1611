// For rows that the processor does not foresee.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tamis::cpu {

inline void prefetch_bytes(const std::byte* first, std::int64_t bytes) {
  for (std::int64_t i = 0; i < bytes + 63; i += 64) __builtin_prefetch(first + i);
}

}  // namespace tamis::cpu
