// The CUDA back end of a build without nvcc.

#include "core/fail.hpp"
#include "cuda/engine.hpp"
#include "cuda/runtime/limits.hpp"
#include "cuda/runtime/runtime.hpp"

namespace tamis::cuda {

namespace {

[[noreturn]] void absent() {
  fail<DeviceError>("this build of Tamis has no CUDA support; use ", "device"_option("cpu"),
                    ", or build it where nvcc is found");
}

}  // namespace

bool is_started() { return false; }
void restore(Binding /*previous*/) noexcept {}

int gpu_count() { absent(); }
GpuInfo describe_gpu(Device /*device*/) { absent(); }
std::int64_t free_bytes_on(Device /*device*/) { absent(); }
Rates peak_rates(Device /*device*/) { absent(); }
Binding select(Device /*device*/) { absent(); }
std::int64_t free_bytes() { absent(); }
Handle make_stream() { absent(); }
void synchronize(Stream /*stream*/) { absent(); }
Handle make_event() { absent(); }
void record(const Handle& /*event*/, Stream /*stream*/) { absent(); }
void wait(const Handle& /*event*/) { absent(); }
std::int64_t max_shared_bytes() { absent(); }
Handle make_pinned(std::int64_t /*bytes*/) { absent(); }
void fetch_bytes(const void* /*from*/, void* /*to*/, std::int64_t /*bytes*/, Stream /*stream*/) { absent(); }
void copy_bytes(const void* /*from*/, void* /*to*/, std::int64_t /*bytes*/, Stream /*stream*/) { absent(); }
std::shared_ptr<Pool> make_pool(Device /*device*/, std::int64_t /*kept_bytes*/) { absent(); }
void fail_for_memory(std::int64_t /*needed_bytes*/) { absent(); }
std::unique_ptr<Block> make_block(Device /*device*/, std::int64_t /*bytes*/) { absent(); }
std::unique_ptr<Engine> make_engine() { absent(); }

}  // namespace tamis::cuda
