// The driver's own functions, reached through the runtime so that the driver need not be linked.
#pragma once

#include <cuda.h>

#include "cuda/runtime/check.hpp"

namespace tamis::cuda {

/// Whether the driver has it.
template <class Function>
bool look_up(const char* name, Function*& function) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr);
#endif
  function = reinterpret_cast<Function*>(address);
  return succeeded(status) && address != nullptr;
}

}  // namespace tamis::cuda
