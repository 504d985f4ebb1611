// Contexts, devices and Ctrl-C.
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "arrays.hpp"
#include "bindings.hpp"
#include "core/resources.hpp"
#include "gil.hpp"

namespace tamis::python {

namespace {

/// What this thread's calls report to, or null. It is borrowed from tamis._progress.
thread_local PyObject* progress_function = nullptr;

nb::object report_to(nb::handle function) {
  PyObject* const earlier = std::exchange(progress_function, function.is_none() ? nullptr : function.ptr());
  return earlier != nullptr ? nb::borrow(earlier) : nb::none();
}

/// Checks for Ctrl-C, and passes the progress on. Taking the GIL can mean waiting for another thread, so it is done
/// only as often as a person could notice.
class Watcher {
 public:
  void operator()(double done) {
    // Only the main thread handles signals, and only it is sure that Python is still there.
    if (Clock::now() < due_ || (!function_.is_valid() && syscall(SYS_gettid) != getpid())) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (function_.is_valid()) function_(done);
    due_ = Clock::now() + interval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{50};
  nb::handle function_ = progress_function;
  Clock::time_point due_ = function_.is_valid() ? Clock::now() : Clock::now() + interval;
};

std::optional<std::int64_t> bytes_of(nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return syntax::parse_bytes(converted<std::string>(value));
  return converted<std::optional<std::int64_t>>(value);
}

Context context_of(nb::handle device, nb::handle threads, nb::handle memory, nb::handle device_memory) {
  ContextOptions options;
  naming("device", [&] { options.device = syntax::parse_device(device.is_none() ? "auto" : nb::str(device).c_str()); });
  naming("threads", [&] { convert(threads, options.threads); });
  naming("memory", [&] { options.memory = bytes_of(memory); });
  naming("device_memory", [&] { options.device_memory = bytes_of(device_memory); });
  const bool is_default = !options.device && !options.threads && !options.memory && !options.device_memory;
  return is_default ? Context() : Context(std::move(options));
}

Context on_stream(const Context& context, std::uintptr_t stream) {
  return context.with_stream(reinterpret_cast<Stream>(stream));  // NOLINT(performance-no-int-to-ptr)
}

nb::list devices() {
  const int gpus = [] {
    const WithoutGil released;
    return count_gpus();
  }();
  nb::list names;
  names.append("cpu");
  for (int ordinal = 0; ordinal < gpus; ++ordinal) names.append(to_str(text("cuda:", ordinal)));
  return names;
}

}  // namespace

Context for_call(const Context& context, Device device, std::uintptr_t stream) {
  if (!device.is_cuda()) return context.with_progress(Watcher());
  if (const auto asked = context.options().device; asked && asked != device) {
    fail<ArgumentError>("the array is on cuda:", device.ordinal(), " and is computed there; leave device= out");
  }
  return on_stream(progress_function != nullptr ? context.with_progress(Watcher()) : context, stream);
}

void bind_context(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Context>(module, "Context")
      .def(
          "__init__",
          [](Context* self, nb::handle device, nb::handle threads, nb::handle memory, nb::handle device_memory) {
            new (self) Context(context_of(device, threads, memory, device_memory));
          },
          "device"_a = nb::none(), "threads"_a = nb::none(), "memory"_a = nb::none(), "device_memory"_a = nb::none())
      .def("synchronize", [](const Context& self, const Samples& samples, std::uintptr_t stream) {
        const Device device = device_of(samples);
        const WithoutGil released;
        if (device.is_cuda()) on_stream(self, stream).synchronize(device);
      });
  module.def("report_to", report_to, "function"_a.none());
  module.def(
      "devices", devices,
      "What `device=` can name on this machine, such as ['cpu', 'cuda:0']. It starts CUDA if there is a driver.");
}

}  // namespace tamis::python
