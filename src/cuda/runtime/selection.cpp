// Which GPU a thread works on. `cudaSetDevice` cannot go back to none: it would start a context on the first GPU.
#include <atomic>
#include <vector>

#include "cuda/runtime/entry_point.hpp"
#include "cuda/runtime/runtime.hpp"

namespace tamis::cuda {

namespace {

class PrimaryContexts {
 public:
  static PrimaryContexts& instance() {
    static auto& contexts = *new PrimaryContexts;  // Static plans may be destroyed after it would be.
    return contexts;
  }

  Binding bind(int ordinal) {
    CUcontext previous = nullptr;
    CUdevice current = 0;
    CUdevice wanted = 0;
    check_status(get_device_(&wanted, ordinal));
    check_status(get_current_(&previous));
    if (previous != nullptr && device_of_current_(&current) == CUDA_SUCCESS && current == wanted) return std::nullopt;
    CUcontext primary = retained_[ordinal];
    if (primary == nullptr) check_status(retain_(&primary, wanted));
    check_status(set_current_(retained_[ordinal] = primary));
    return previous;
  }

  void go_back(void* context) const { set_current_(static_cast<CUcontext>(context)); }

 private:
  PrimaryContexts() {
    if (!look_up("cuDeviceGet", get_device_) || !look_up("cuCtxGetCurrent", get_current_) ||
        !look_up("cuCtxSetCurrent", set_current_) || !look_up("cuCtxGetDevice", device_of_current_) ||
        !look_up("cuDevicePrimaryCtxRetain", retain_)) {
      check_status(CUDA_ERROR_NOT_FOUND);
    }
  }

  /// The driver and the runtime number these errors alike.
  static void check_status(CUresult status) { check(static_cast<cudaError_t>(status), "select a GPU"); }

  decltype(&cuDeviceGet) get_device_ = nullptr;
  decltype(&cuCtxGetCurrent) get_current_ = nullptr;
  decltype(&cuCtxSetCurrent) set_current_ = nullptr;
  CUresult (*device_of_current_)(CUdevice*) = nullptr;
  decltype(&cuDevicePrimaryCtxRetain) retain_ = nullptr;
  /// For the life of the process.
  std::vector<std::atomic<CUcontext>> retained_ = std::vector<std::atomic<CUcontext>>(gpu_count());
};

}  // namespace

Binding select(Device device) {
  if (const int count = gpu_count(); device.ordinal() >= count) {
    fail<DeviceError>("there is no GPU cuda:", device.ordinal(), "; the last one is cuda:", count - 1);
  }
  return PrimaryContexts::instance().bind(device.ordinal());
}

void restore(Binding previous) noexcept {
  if (previous) PrimaryContexts::instance().go_back(*previous);
}

}  // namespace tamis::cuda
