// What the layers above need of the CUDA runtime, with none of its headers.
// Failures are `DeviceError` or `MemoryError`. Whatever names no device works on the current one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "tamis/context.hpp"
#include "tamis/error.hpp"

namespace tamis::cuda {

/// Owns a stream, an event, a memory pool or pinned memory.
using Handle = std::shared_ptr<void>;

/// Whether this process has already paid for CUDA's start-up. It makes no CUDA call.
bool is_started();

/// Starts CUDA. There is at least one, or a `DeviceError` says why there is none.
int gpu_count();

/// The same, but 0 where there is none.
inline int gpu_count_or_zero() {
  try {
    return gpu_count();
  } catch (const DeviceError&) {
    return 0;
  }
}

/// All but `free_bytes`. Like counting the GPUs, it takes no memory on any.
GpuInfo describe_gpu(Device device);

/// 0 if that GPU is full or another process has it to itself. Asking takes a context there, of several hundred MiB.
std::int64_t free_bytes_on(Device device);

/// Multiply-adds in a second.
struct Rates {
  double float32;
  double float64;
};

/// It takes no memory on that GPU either.
Rates peak_rates(Device device);

/// The context that a thread had before, perhaps null, if it has another now.
using Binding = std::optional<void*>;

/// Makes `device` this thread's current one. The first call starts CUDA.
Binding select(Device device);
void restore(Binding previous) noexcept;

std::int64_t free_bytes();

/// One that does not wait for the legacy default stream.
Handle make_stream();
void synchronize(Stream stream);

Handle make_event();
void record(const Handle& event, Stream stream);
/// Returns at once for an event that was never recorded.
void wait(const Handle& event);

/// Host memory that the GPU can reach at the same address.
Handle make_pinned(std::int64_t bytes);

/// Queues a copy between any two kinds of memory.
void copy_bytes(const void* from, void* to, std::int64_t bytes, Stream stream);
/// From the current GPU to pageable memory. It waits for the stream.
void fetch_bytes(const void* from, void* to, std::int64_t bytes, Stream stream);

/// A stream-ordered allocator that keeps memory for later calls.
class Pool : public DeviceAllocator {
 public:
  /// What it keeps and has not handed out, which `free_bytes` does not count.
  [[nodiscard]] virtual std::int64_t idle_bytes() const = 0;
};

std::shared_ptr<Pool> make_pool(Device device, std::int64_t kept_bytes);

/// The `MemoryError` for a failed allocation, with the bytes needed and the bytes free.
[[noreturn]] void fail_for_memory(std::int64_t needed_bytes);

/// Device memory that belongs to no stream. Growing it and destroying it wait for all work on its GPU.
class Block {
 public:
  virtual ~Block() = default;
  [[nodiscard]] virtual std::byte* data() const = 0;
  /// Keeps the contents, perhaps at another address. Only a small block is copied.
  virtual void grow(std::int64_t bytes) = 0;
};

std::unique_ptr<Block> make_block(Device device, std::int64_t bytes);

/// Makes a GPU current for its lifetime. For the CPU it does nothing.
class Selection {
 public:
  explicit Selection(Device device) : previous_(device.is_cuda() ? select(device) : std::nullopt) {}
  ~Selection() { restore(previous_); }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

 private:
  Binding previous_;
};

}  // namespace tamis::cuda
