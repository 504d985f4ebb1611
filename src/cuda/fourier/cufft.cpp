#include "cuda/fourier/cufft.hpp"

#include <cufftXt.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cuda/runtime/check.hpp"

namespace tamis::cuda {
namespace {

/// A plan holds its twiddle factors on the GPU, so only this many are kept, besides those that are in use.
constexpr std::ptrdiff_t cached_plans = 32;

/// These calls are the same in the cuFFT of CUDA 12 and 13.
struct Cufft {
  decltype(&cufftCreate) create;
  decltype(&cufftDestroy) destroy;
  decltype(&cufftSetAutoAllocation) set_auto_allocation;
  decltype(&cufftMakePlanMany64) make_plan;
  decltype(&cufftSetStream) set_stream;
  decltype(&cufftSetWorkArea) set_work_area;
  decltype(&cufftXtExec) exec;
};

/// Where the libraries of a toolkit, or of NVIDIA's Python packages beside this file, may be.
std::vector<std::string> library_folders() {
  std::vector<std::string> folders{""};
  if (Dl_info self{}; dladdr(reinterpret_cast<void*>(&has_cufft), &self) != 0 && self.dli_fname != nullptr) {
    const std::string path = self.dli_fname;
    const std::string here = path.substr(0, path.rfind('/') + 1);
    if (here.starts_with('/')) {
      for (const char* up : {"../", "../../"}) {
        for (const char* package : {"nvidia/cu13/lib/", "nvidia/cufft/lib/"}) folders.push_back(here + up + package);
      }
    }
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const char* const root = std::getenv(variable);
    if (root != nullptr && *root != '\0') folders.push_back(std::string(root) + "/lib64/");
  }
  folders.emplace_back("/usr/local/cuda/lib64/");
  return folders;
}

void* open_library() {
  std::vector<std::string> names{"libcufft.so.12", "libcufft.so.11"};
  // The first is CUDA 13's, and needs its driver.
  if (int driver = 0; succeeded(cudaDriverGetVersion(&driver)) && driver < 13000) names.erase(names.begin());
  // A copy that PyTorch or CuPy has loaded saves hundreds of megabytes.
  for (const std::string& name : names) {
    if (void* const library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return library;
  }
  for (const std::string& folder : library_folders()) {
    for (const std::string& name : names) {
      if (void* const library = dlopen((folder + name).c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
    }
  }
  return nullptr;
}

std::optional<Cufft> load() {
  void* const library = open_library();
  if (library == nullptr) return std::nullopt;
  Cufft api{};
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  const bool whole = find(api.create, "cufftCreate") && find(api.destroy, "cufftDestroy") &&
                     find(api.set_auto_allocation, "cufftSetAutoAllocation") &&
                     find(api.make_plan, "cufftMakePlanMany64") && find(api.set_stream, "cufftSetStream") &&
                     find(api.set_work_area, "cufftSetWorkArea") && find(api.exec, "cufftXtExec");
  return whole ? std::optional(api) : std::nullopt;
}

const std::optional<Cufft>& loaded() {
  static const std::optional<Cufft> api = load();
  return api;
}

const Cufft& cufft() {
  const std::optional<Cufft>& api = loaded();
  if (api) return *api;
  fail<DeviceError>(
      "Fourier transforms on a GPU need cuFFT (libcufft.so.12 or .11), which was not found; install the CUDA toolkit "
      "or, for CUDA 13, `pip install tamis[cuda]`, add its folder to LD_LIBRARY_PATH, or use ",
      "device"_option("cpu"));
}

/// `action` completes "cuFFT failed to ...".
void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  cudaGetLastError();
  if (status == CUFFT_ALLOC_FAILED) fail<MemoryError>("there is not enough GPU memory for cuFFT to ", action);
  fail<DeviceError>("cuFFT failed to ", action, ", with status ", static_cast<int>(status));
}

cufftResult make_plan(cufftHandle handle, const FftShape& shape, std::size_t* work_bytes) {
  const bool single = shape.precision == DType::float32;
  std::array<long long, 3> lengths{shape.lengths[0], shape.lengths[1], shape.lengths[2]};
  const int rank = lengths[0] > 1 ? 3 : lengths[1] > 1 ? 2 : 1;
  const cufftType type = shape.kind == FftKind::forward   ? (single ? CUFFT_R2C : CUFFT_D2Z)
                         : shape.kind == FftKind::inverse ? (single ? CUFFT_C2R : CUFFT_Z2D)
                                                          : (single ? CUFFT_C2C : CUFFT_Z2Z);
  long long* const kept = lengths.data() + 3 - rank;
  long long* const layout = shape.stride == 1 ? nullptr : kept;
  return cufft().make_plan(handle, rank, kept, layout, shape.stride, shape.distance, layout, shape.stride,
                           shape.distance, type, shape.batch, work_bytes);
}

/// Only one thread is in cuFFT at a time. Threads share plans, which it forbids, and under compute-sanitizer it fails
/// when one of them loads kernels while another launches some. Running a transform only queues it, so the wait is
/// short.
std::unique_lock<std::mutex> enter_cufft() {
  static auto* const mutex = new std::mutex;
  return std::unique_lock(*mutex);
}

class PlanCache {
 public:
  /// `device` is current.
  std::shared_ptr<const FftPlan> get(int device, const FftShape& shape) {
    if (auto plan = find(device, shape)) return plan;
    // Making a plan can take a second, so threads that want the same one make it once.
    const std::lock_guard one_at_a_time(planning_);
    if (auto plan = find(device, shape)) return plan;
    take_surplus(device).clear();
    auto plan = std::make_shared<const FftPlan>(shape);
    const std::lock_guard lock(mutex_);
    recent_.push_front({device, shape, plan});
    return plan;
  }

 private:
  struct Entry {
    int device;
    FftShape shape;
    std::shared_ptr<const FftPlan> plan;
  };

  std::shared_ptr<const FftPlan> find(int device, const FftShape& shape) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(recent_, [&](const Entry& e) { return e.device == device && e.shape == shape; });
    if (found == recent_.end()) return nullptr;
    recent_.splice(recent_.begin(), recent_, found);
    return found->plan;
  }

  /// Takes out the plans that have to make room for one more. Those still in use stay until another time.
  std::list<Entry> take_surplus(int device) {
    std::list<Entry> surplus;
    const std::lock_guard lock(mutex_);
    std::ptrdiff_t rank = 0;
    for (auto next = recent_.begin(); next != recent_.end();) {
      const auto entry = next++;
      if (entry->device != device || ++rank < cached_plans) continue;
      if (entry->plan.use_count() == 1 && entry->plan->is_idle()) surplus.splice(surplus.end(), recent_, entry);
    }
    return surplus;
  }

  std::mutex planning_;
  std::mutex mutex_;
  /// The most recently used first.
  std::list<Entry> recent_;
};

}  // namespace

FftPlan::FftPlan(const FftShape& shape) {
  const auto alone = enter_cufft();
  check_cufft(cufft().create(&handle_), "start");
  std::size_t work_bytes = 0;
  cufftResult status = cufft().set_auto_allocation(handle_, 0);
  if (status == CUFFT_SUCCESS) status = make_plan(handle_, shape, &work_bytes);
  if (status != CUFFT_SUCCESS) cufft().destroy(handle_);
  check_cufft(status, "plan a transform");
  work_bytes_ = static_cast<std::int64_t>(work_bytes);
}

FftPlan::~FftPlan() {
  const auto alone = enter_cufft();
  cufft().destroy(handle_);
}

void FftPlan::run(const void* in, void* out, bool forward, void* work, cudaStream_t stream) const {
  const auto alone = enter_cufft();
  check_cufft(cufft().set_stream(handle_, stream), "take the stream");
  if (work_bytes_ > 0) check_cufft(cufft().set_work_area(handle_, work), "take its work area");
  check_cufft(cufft().exec(handle_, const_cast<void*>(in), out, forward ? CUFFT_FORWARD : CUFFT_INVERSE),
              "run a transform");
}

std::shared_ptr<const FftPlan> fft_plan(const FftShape& shape) {
  // Never destroyed: at exit CUDA may be gone already.
  static auto* const cache = new PlanCache;
  int device = 0;
  check(cudaGetDevice(&device), "name the current GPU");
  return cache->get(device, shape);
}

bool has_cufft() { return loaded().has_value(); }

void require_cufft() { cufft(); }

}  // namespace tamis::cuda
