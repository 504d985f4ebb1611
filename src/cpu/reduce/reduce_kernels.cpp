#include "cpu/reduce/reduce_kernels.hpp"

#include <bit>

#include "cpu/simd.hpp"

namespace tamis::cpu {

const ReduceKernels& reduce_kernels() { return TAMIS_FOR_SIMD(reduce_kernel_table); }

const ReduceKeyKernels& key_kernels(DType dtype) {
  return reduce_kernels().by_size[std::countr_zero(static_cast<std::uint64_t>(size_of(dtype)))];
}

}  // namespace tamis::cpu
