// The memory of device arrays. A large block is made of pieces mapped side by side, so that it can grow in place.

#include <optional>
#include <vector>

#include "core/arithmetic.hpp"
#include "cuda/runtime/check.hpp"
#include "cuda/runtime/entry_point.hpp"
#include "cuda/runtime/release.hpp"
#include "cuda/runtime/runtime.hpp"

namespace tamis::cuda {

namespace {

// Mapping takes far longer than cudaMalloc takes for a small block, and copying this much takes little room.
constexpr std::int64_t least_mapped = 32 * mib;

/// The driver's virtual memory functions.
struct Driver {
  decltype(&cuDeviceGet) get_device = nullptr;
  decltype(&cuDeviceGetAttribute) attribute = nullptr;
  decltype(&cuMemGetAllocationGranularity) granularity = nullptr;
  decltype(&cuMemCreate) create = nullptr;
  decltype(&cuMemRelease) destroy = nullptr;
  decltype(&cuMemAddressReserve) reserve = nullptr;
  decltype(&cuMemAddressFree) unreserve = nullptr;
  decltype(&cuMemMap) map = nullptr;
  decltype(&cuMemUnmap) unmap = nullptr;
  decltype(&cuMemSetAccess) set_access = nullptr;
  bool is_complete = look_up("cuDeviceGet", get_device) && look_up("cuDeviceGetAttribute", attribute) &&
                     look_up("cuMemGetAllocationGranularity", granularity) && look_up("cuMemCreate", create) &&
                     look_up("cuMemRelease", destroy) && look_up("cuMemAddressReserve", reserve) &&
                     look_up("cuMemAddressFree", unreserve) && look_up("cuMemMap", map) &&
                     look_up("cuMemUnmap", unmap) && look_up("cuMemSetAccess", set_access);
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

CUmemAllocationProp properties_of(Device device) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device.ordinal();
  return properties;
}

bool can_map(Device device) {
  CUdevice handle = 0;
  int is_supported = 0;
  return driver().is_complete && driver().get_device(&handle, device.ordinal()) == CUDA_SUCCESS &&
         driver().attribute(&is_supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, handle) ==
             CUDA_SUCCESS &&
         is_supported != 0;
}

/// The unit of mapping, unless the GPU cannot map.
std::optional<std::int64_t> page_bytes(Device device) {
  const CUmemAllocationProp properties = properties_of(device);
  std::size_t bytes = 0;
  if (!can_map(device) ||
      driver().granularity(&bytes, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED) != CUDA_SUCCESS) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(bytes);
}

void check_mapping(CUresult status, std::int64_t bytes) {
  if (status == CUDA_ERROR_OUT_OF_MEMORY) fail_for_memory(bytes);
  if (status != CUDA_SUCCESS) fail<DeviceError>("CUDA failed to map ", readable_bytes(bytes), ": error ", +status);
}

/// Physical memory.
class Piece {
 public:
  Piece(Device device, std::int64_t size) : bytes(size) {
    if (bytes > free_bytes() + gib) fail_for_memory(bytes);  // The driver calls an absurd size an invalid value.
    const CUmemAllocationProp properties = properties_of(device);
    check_mapping(driver().create(&handle, bytes, &properties, 0), bytes);
  }
  ~Piece() {
    if (is_started()) driver().destroy(handle);
  }
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;

  std::int64_t bytes;
  CUmemGenericAllocationHandle handle = 0;
};

/// A range of addresses, and the pieces that are mapped from its start on.
class Mapping {
 public:
  explicit Mapping(std::int64_t size) : bytes(size) { check_mapping(driver().reserve(&start, bytes, 0, 0, 0), bytes); }
  ~Mapping() {
    if (!is_started()) return;
    CUdeviceptr next = start;
    for (const auto& piece : pieces) {
      driver().unmap(next, piece->bytes);
      next += piece->bytes;
    }
    driver().unreserve(start, bytes);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  void fill(const std::vector<std::shared_ptr<Piece>>& with, Device device) {
    CUdeviceptr next = start;
    for (const auto& piece : with) {
      check_mapping(driver().map(next, piece->bytes, 0, piece->handle, 0), bytes);
      pieces.push_back(piece);
      next += piece->bytes;
    }
    const CUmemAccessDesc access{properties_of(device).location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    check_mapping(driver().set_access(start, bytes, &access, 1), bytes);
  }

  std::int64_t bytes;
  CUdeviceptr start = 0;
  std::vector<std::shared_ptr<Piece>> pieces;
};

class GrowingBlock final : public Block {
 public:
  explicit GrowingBlock(Device device) : device_(device) {}
  ~GrowingBlock() override {
    // Unmapping, unlike cudaFree, does not wait for work that still uses the memory.
    if (mapping_) release(device_, cudaDeviceSynchronize);
  }

  [[nodiscard]] std::byte* data() const override { return data_; }

  void grow(std::int64_t bytes) override {
    if (bytes <= bytes_) return;
    const Selection selection(device_);
    if (bytes_ > 0) check(cudaDeviceSynchronize(), "finish its work");
    const auto page = bytes < least_mapped ? std::nullopt : page_bytes(device_);
    if (page) return map(round_up(bytes, *page));
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (is_out_of_memory(status)) fail_for_memory(bytes);
    check(status, "allocate an array");
    Handle larger(memory, [device = device_](void* owned) { release(device, [&] { return cudaFree(owned); }); });
    move_to(memory, bytes);
    unmapped_ = std::move(larger);
  }

 private:
  void map(std::int64_t bytes) {
    auto pieces = mapping_ ? mapping_->pieces : std::vector<std::shared_ptr<Piece>>{};
    pieces.push_back(std::make_shared<Piece>(device_, mapping_ ? bytes - bytes_ : bytes));
    auto larger = std::make_unique<Mapping>(bytes);
    larger->fill(pieces, device_);
    move_to(reinterpret_cast<void*>(larger->start), bytes);  // NOLINT(performance-no-int-to-ptr)
    mapping_ = std::move(larger);
    unmapped_.reset();
  }

  /// Mapped pieces bring their contents along; other memory is copied.
  void move_to(void* memory, std::int64_t bytes) {
    if (unmapped_) {
      copy_bytes(data_, memory, bytes_, nullptr);
      synchronize(nullptr);
    }
    data_ = static_cast<std::byte*>(memory);
    bytes_ = bytes;
  }

  Device device_;
  std::byte* data_ = nullptr;
  std::int64_t bytes_ = 0;
  Handle unmapped_;
  std::unique_ptr<Mapping> mapping_;
};

}  // namespace

std::unique_ptr<Block> make_block(Device device, std::int64_t bytes) {
  auto block = std::make_unique<GrowingBlock>(device);
  block->grow(bytes);
  return block;
}

}  // namespace tamis::cuda
