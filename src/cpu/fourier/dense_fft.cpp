#include "cpu/fourier/dense_fft.hpp"

#include <algorithm>
#include <atomic>
#include <functional>

#include "cpu/fourier/dense_lines.hpp"
#include "cpu/tuning.hpp"

namespace tamis::cpu {
namespace {

/// The threads that share a transform, each with a workspace.
class FftWorkers {
 public:
  /// Together the workspaces stay smaller than the data.
  FftWorkers(const Queue& queue, std::int64_t data_bytes, std::int64_t workspace_bytes)
      : queue_(queue),
        workspace_bytes_(workspace_bytes),
        count_(std::clamp<std::int64_t>(data_bytes / std::max(workspace_bytes, 4 * tuning::fft_thread_samples), 1,
                                        queue.pool.threads())) {}

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t bytes() const { return count_ * workspace_bytes_; }

  /// Calls `task(i, workspace)` for each i below `tasks`.
  void share(std::int64_t tasks, const std::function<void(std::int64_t, void*)>& task) const {
    const Scratch workspaces = queue_.allocate(bytes());
    const std::int64_t batch = ceil_div(tasks, 16 * count_);
    std::atomic<std::int64_t> next = 0;
    queue_.pool.for_each(std::min(count_, tasks), [&](std::int64_t worker) {
      for (std::int64_t first = next.fetch_add(batch); first < tasks; first = next.fetch_add(batch)) {
        for (std::int64_t i = first; i < std::min(tasks, first + batch); ++i)
          task(i, workspaces.get() + worker * workspace_bytes_);
      }
    });
  }

 private:
  const Queue& queue_;
  std::int64_t workspace_bytes_;
  std::int64_t count_;
};

/// One task of the transforms along the middle axis of outer x length x `inner`.
template <class T, std::int64_t lanes>
struct ColumnPass {
  static constexpr std::int64_t width = DenseLines<T, lanes>::strips * lanes;

  ColumnPass(std::int64_t length_given, std::int64_t inner_given)
      : lines(length_given), length(length_given), inner(inner_given) {}

  /// For each index along the outer axis.
  [[nodiscard]] std::int64_t tasks() const { return length == 1 ? 0 : ceil_div(inner, width); }

  void run(void* data, std::int64_t task, bool forward, void* workspace) const {
    const std::int64_t first = task % tasks() * width;
    lines.transform_columns(static_cast<T*>(data) + 2 * (task / tasks() * length * inner + first),
                            std::min(width, inner - first), inner, forward, static_cast<T*>(workspace));
  }

  DenseLines<T, lanes> lines;
  std::int64_t length;
  std::int64_t inner;
};

template <class T, std::int64_t lanes>
class DuccArrays final : public RealFft {
 public:
  DuccArrays(const RealArrays& arrays, const Queue& queue)
      : arrays_(arrays),
        x_(arrays.lengths[2]),
        y_(arrays.lengths[1], arrays.lengths[2] / 2 + 1),
        z_(arrays.lengths[0], y_.length * y_.inner),
        workers_(queue, arrays.spectra_bytes(),
                 size_of(arrays.precision) *
                     std::max({x_.workspace_size(), y_.lines.workspace_size(), z_.lines.workspace_size()})) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return workers_.bytes() + x_.table_bytes() + y_.lines.table_bytes() + z_.lines.table_bytes();
  }

  void forward(const void* samples, void* spectra) const override {
    pass_planes(spectra, true, [&](const Rows& rows, T* workspace) {
      x_.forward_rows(static_cast<const T*>(samples), static_cast<T*>(spectra), rows, workspace);
    });
    pass_columns(z_, arrays_.count, spectra, true);
  }

  void inverse(void* spectra, void* samples) const override {
    pass_columns(z_, arrays_.count, spectra, false);
    pass_planes(spectra, false, [&](const Rows& rows, T* workspace) {
      x_.inverse_rows(static_cast<const T*>(spectra), static_cast<T*>(samples), rows, workspace);
    });
  }

 private:
  using Rows = typename DenseLines<T, lanes>::Rows;

  /// The rows of pairs from `first` on, below `end`. Pairs stay within a plane, and an odd row is its own partner.
  [[nodiscard]] Rows rows_of(std::int64_t first, std::int64_t end) const {
    const std::int64_t pairs = ceil_div(y_.length, 2);
    Rows rows{};
    for (std::int64_t i = 0; i < lanes; ++i) {
      const std::int64_t pair = std::min(first + i, end - 1);
      const std::int64_t y = pair % pairs * 2;
      rows[i] = pair / pairs * y_.length + y;
      rows[lanes + i] = rows[i] + (y + 1 < y_.length ? 1 : 0);
    }
    return rows;
  }

  void pass_columns(const ColumnPass<T, lanes>& pass, std::int64_t outer, void* spectra, bool forward) const {
    if (pass.tasks() == 0) return;
    workers_.share(outer * pass.tasks(), [&](std::int64_t task, void* own) { pass.run(spectra, task, forward, own); });
  }

  /// Along x and y. With enough planes each stays with one thread, and in its cache.
  void pass_planes(void* spectra, bool forward, const std::function<void(const Rows&, T*)>& along_x) const {
    const std::int64_t planes = arrays_.count * z_.length;
    const std::int64_t pairs = ceil_div(y_.length, 2);
    if (pairs >= 4 * lanes && planes >= 4 * workers_.count()) {
      return workers_.share(planes, [&](std::int64_t plane, void* own) {
        const auto along_y = [&] {
          for (std::int64_t i = 0; i < y_.tasks(); ++i) y_.run(spectra, plane * y_.tasks() + i, forward, own);
        };
        if (!forward) along_y();
        for (std::int64_t first = plane * pairs; first < (plane + 1) * pairs; first += lanes)
          along_x(rows_of(first, (plane + 1) * pairs), static_cast<T*>(own));
        if (forward) along_y();
      });
    }
    if (!forward) pass_columns(y_, planes, spectra, false);
    workers_.share(ceil_div(planes * pairs, lanes), [&](std::int64_t group, void* own) {
      along_x(rows_of(group * lanes, planes * pairs), static_cast<T*>(own));
    });
    if (forward) pass_columns(y_, planes, spectra, true);
  }

  RealArrays arrays_;
  DenseLines<T, lanes> x_;
  ColumnPass<T, lanes> y_;
  ColumnPass<T, lanes> z_;
  FftWorkers workers_;
};

template <class T, std::int64_t lanes>
class DuccLines final : public ComplexFft {
 public:
  DuccLines(const ComplexLines& lines, const Queue& queue)
      : outer_(lines.outer),
        pass_(lines.length, lines.inner),
        workers_(queue, lines.outer * lines.length * lines.inner * 2 * size_of(lines.precision),
                 pass_.lines.workspace_size() * size_of(lines.precision)) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override { return workers_.bytes() + pass_.lines.table_bytes(); }
  void forward(void* data) const override { run(static_cast<T*>(data), true); }
  void inverse(void* data) const override { run(static_cast<T*>(data), false); }

 private:
  void run(T* data, bool forward) const {
    if (pass_.length == 1) return;
    if (pass_.inner > 1) {
      return workers_.share(outer_ * pass_.tasks(),
                            [&](std::int64_t task, void* own) { pass_.run(data, task, forward, own); });
    }
    workers_.share(ceil_div(outer_, lanes), [&](std::int64_t group, void* own) {
      pass_.lines.transform_rows(data + group * lanes * 2 * pass_.length, outer_ - group * lanes, forward,
                                 static_cast<T*>(own));
    });
  }

  std::int64_t outer_;
  ColumnPass<T, lanes> pass_;
  FftWorkers workers_;
};

/// A few long lines go one at a time: vectors of them would be mostly empty, and take many times their memory.
template <class Base, template <class, std::int64_t> class Made, class Shape>
std::unique_ptr<Base> make_for_lines(const Shape& shape, std::int64_t lines, const Queue& queue) {
  const bool are_few = lines < 8;
  if (shape.precision == DType::float32) {
    if (are_few) return std::make_unique<Made<float, 1>>(shape, queue);
    return std::make_unique<Made<float, fft_lanes<float>>>(shape, queue);
  }
  if (are_few) return std::make_unique<Made<double, 1>>(shape, queue);
  return std::make_unique<Made<double, fft_lanes<double>>>(shape, queue);
}

class DuccToolkit final : public FftToolkit {
 public:
  [[nodiscard]] std::unique_ptr<RealFft> prepare(const RealArrays& arrays, const Queue& queue) const override {
    const std::int64_t longest_lines = arrays.count * arrays.samples() / std::ranges::max(arrays.lengths);
    return make_for_lines<RealFft, DuccArrays>(arrays, longest_lines, queue);
  }
  [[nodiscard]] std::unique_ptr<ComplexFft> prepare(const ComplexLines& lines, const Queue& queue) const override {
    return make_for_lines<ComplexFft, DuccLines>(lines, lines.outer * lines.inner, queue);
  }
};

}  // namespace

const FftToolkit& fft_toolkit() {
  static const DuccToolkit toolkit;
  return toolkit;
}

}  // namespace tamis::cpu
