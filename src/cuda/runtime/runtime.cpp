#include "cuda/runtime/runtime.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "core/arithmetic.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/release.hpp"

namespace tamis::cuda {

namespace {

std::atomic<int> gpus_found = 0;
std::atomic<bool> is_forked = false;

Device current() {
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "name the current GPU");
  return Device::cuda(ordinal);
}

template <class Resource>
Handle own(Resource* resource, cudaError_t (*destroy)(Resource*)) {
  return Handle(resource,
                [destroy, device = current()](Resource* owned) { release(device, [&] { return destroy(owned); }); });
}

/// Destroying a pool while other threads use theirs can crash the driver. So a pool is emptied, and waits here for its
/// next owner.
class SparePools {
 public:
  static SparePools& instance() {
    static auto& pools = *new SparePools;  // Static contexts may be destroyed after it would be.
    return pools;
  }

  cudaMemPool_t take(Device device) {
    const std::lock_guard lock(mutex_);
    if (auto spare = spares_.extract(device.ordinal())) return spare.mapped();
    return nullptr;
  }

  cudaError_t give(Device device, cudaMemPool_t pool) {
    // What is still to be freed in a stream then goes back to the driver too.
    std::uint64_t kept_bytes = 0;
    cudaError_t status = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes);
    if (status == cudaSuccess) status = cudaMemPoolTrimTo(pool, 0);
    const std::lock_guard lock(mutex_);
    if (status == cudaSuccess) spares_.emplace(device.ordinal(), pool);
    return status;
  }

 private:
  std::mutex mutex_;
  std::multimap<int, cudaMemPool_t> spares_;
};

class DriverPool final : public Pool {
 public:
  DriverPool(Device device, std::uint64_t kept_bytes) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device.ordinal();
    cudaMemPool_t pool = SparePools::instance().take(device);
    if (pool == nullptr) check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
    pool_ = Handle(pool, [device](cudaMemPool_t owned) {
      release(device, [&] { return SparePools::instance().give(device, owned); });
    });
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "set up a memory pool");
  }

  void* allocate(std::int64_t bytes, Device /*device*/, Stream stream) override {
    void* block = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&block, bytes, static_cast<cudaMemPool_t>(pool_.get()),
                                                       static_cast<cudaStream_t>(stream));
    if (is_out_of_memory(status)) return nullptr;
    check(status, "allocate scratch");
    return block;
  }

  void free(void* block, std::int64_t /*bytes*/, Device device, Stream stream) noexcept override {
    release(device, [&] { return cudaFreeAsync(block, static_cast<cudaStream_t>(stream)); });
  }

  [[nodiscard]] std::int64_t idle_bytes() const override {
    const std::int64_t reserved = measure(cudaMemPoolAttrReservedMemCurrent);
    // Another thread may allocate between the two readings.
    return std::max<std::int64_t>(reserved - measure(cudaMemPoolAttrUsedMemCurrent), 0);
  }

 private:
  [[nodiscard]] std::int64_t measure(cudaMemPoolAttr which) const {
    std::uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(static_cast<cudaMemPool_t>(pool_.get()), which, &bytes), "measure a memory pool");
    return static_cast<std::int64_t>(bytes);
  }

  Handle pool_;
};

}  // namespace

bool is_started() { return gpus_found > 0 && !is_forked; }

int gpu_count() {
  if (is_forked) {
    fail<DeviceError>(
        "CUDA cannot be used in a process that was forked after CUDA had started; start workers with the 'spawn' "
        "method instead, or use the CPU");
  }
  if (const int known = gpus_found; known > 0) return known;
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  const bool has_counted = succeeded(status);
  // This is also how the driver answers when some other library started it in the parent.
  if (status == cudaErrorInitializationError) {
    fail<DeviceError>(
        "CUDA could not start. If this process was forked after CUDA had started, start workers with the 'spawn' "
        "method; otherwise check the driver with nvidia-smi, or use the CPU");
  }
  if (status == cudaErrorInsufficientDriver) {
    fail<DeviceError>("there is no NVIDIA driver, or it is too old for CUDA ", CUDART_VERSION / 1000,
                      "; install one, or use ", "device"_option("cpu"));
  }
  if (!has_counted || count == 0) {
    fail<DeviceError>("there is no usable GPU (", cudaGetErrorString(has_counted ? cudaErrorNoDevice : status),
                      "); use ", "device"_option("cpu"));
  }
  if (gpus_found.exchange(count) == 0) pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  return count;
}

GpuInfo describe_gpu(Device device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device.ordinal()), "describe a GPU");
  return {.device = device,
          .name = properties.name,
          .total_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
          .capability_major = properties.major,
          .capability_minor = properties.minor};
}

std::int64_t free_bytes_on(Device device) {
  try {
    const Selection selection(device);
    return free_bytes();
  } catch (const Error&) {
    return 0;
  }
}

std::int64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure the free memory");
  return static_cast<std::int64_t>(free);
}

Handle make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return own(stream, cudaStreamDestroy);
}

void synchronize(Stream stream) { check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "finish its work"); }

Handle make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  return own(event, cudaEventDestroy);
}

void record(const Handle& event, Stream stream) {
  check(cudaEventRecord(static_cast<cudaEvent_t>(event.get()), static_cast<cudaStream_t>(stream)), "record an event");
}

void wait(const Handle& event) { check(cudaEventSynchronize(static_cast<cudaEvent_t>(event.get())), "finish a copy"); }

Handle make_pinned(std::int64_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
  if (is_out_of_memory(status)) {
    fail<MemoryError>("there is not enough host memory to pin ", readable_bytes(bytes),
                      " for copies to and from the GPU");
  }
  check(status, "pin host memory");
  return own(memory, cudaFreeHost);
}

void copy_bytes(const void* from, void* to, std::int64_t bytes, Stream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)), "copy samples");
}

void fetch_bytes(const void* from, void* to, std::int64_t bytes, Stream stream) {
  // Between these sizes, CUDA's own way to pageable memory takes several times as long as one through a pinned buffer.
  constexpr std::int64_t least = 64 * kib;
  constexpr std::int64_t most = 2 * mib;
  static std::mutex mutex;
  static auto& pinned = *new Handle;  // CUDA may have ended before it would be destroyed.
  std::unique_lock lock(mutex, std::defer_lock);
  const bool is_staged = least < bytes && bytes <= most && lock.try_lock();
  if (is_staged && !pinned) pinned = make_pinned(most);
  copy_bytes(from, is_staged ? pinned.get() : to, bytes, stream);
  synchronize(stream);
  if (is_staged) std::memcpy(to, pinned.get(), bytes);
}

std::shared_ptr<Pool> make_pool(Device device, std::int64_t kept_bytes) {
  return std::make_shared<DriverPool>(device, kept_bytes);
}

void fail_for_memory(std::int64_t needed_bytes) {
  const std::int64_t free = free_bytes();
  fail<MemoryError>("there is not enough GPU memory: ", needed_bytes, " bytes (", readable_bytes(needed_bytes),
                    ") are needed and ", free, " bytes (", readable_bytes(free), ") are free");
}

}  // namespace tamis::cuda
