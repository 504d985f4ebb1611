// What a back end offers to the code that tiles and streams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/thread_pool.hpp"
#include "plan/steps/footprint.hpp"
#include "tamis/context.hpp"

namespace tamis {

/// Memory on an engine's device, aligned to 256 bytes. On a GPU it is freed in stream order.
using Scratch = std::shared_ptr<std::byte>;

struct Reduction;
struct Toolkits;

/// What a reduction has found in some boxes: words whose meaning its rule gives.
using Summary = std::vector<std::int64_t>;

/// What one call runs on. For a GPU, the caller has made its device current.
struct Queue {
  ThreadPool& pool;
  Stream stream = nullptr;
  /// Throws `MemoryError`.
  std::function<Scratch(std::int64_t bytes)> allocate;
};

/// A window for each input of a step. Each holds at least its `footprint`. Along a slot where it is repeated, an input
/// after the first has a stride of 0 and spans the whole of the output.
class Inputs : public std::span<const Window> {
 public:
  using span::span;
  Inputs(const Window& only) : span(&only, 1) {}
};

/// A step made ready for one device. Any number of threads may run it at once, and it may be
/// destroyed while its work is queued.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Computes all of `out` from `in`, which does not overlap it.
  /// Along a slot that a `Transform` marks, `out` may still be any part of the axis.
  /// It touches no sample outside the windows. Unless it uses an FFT, the bits of a result do not
  /// depend on the windows, their strides or the number of threads.
  virtual void run(Inputs in, const Window& out, const Queue& queue) const = 0;

  /// The most that it holds and takes, in its device's memory, for an output window of these extents.
  [[nodiscard]] virtual std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const { return 0; }
};

/// A kernel for a step with one input.
class UnaryKernel : public Kernel {
 public:
  void run(Inputs in, const Window& out, const Queue& queue) const final { compute(in.front(), out, queue); }

 protected:
  virtual void compute(const Window& in, const Window& out, const Queue& queue) const = 0;
};

/// One reduction under way. It is given each sample once, in boxes of any shape and order, by one thread at a time.
class Reducer {
 public:
  virtual ~Reducer() = default;

  /// `in` holds `box` of the image and, if the reduction has one, of the mask.
  virtual void add(Inputs in, const Region& box, const Queue& queue) = 0;

  /// It waits for the work that `add` has queued.
  [[nodiscard]] virtual Summary finish(const Queue& queue) = 0;

  /// The most that it holds, in its device's memory, from `Engine::start` to its end.
  [[nodiscard]] virtual std::int64_t held_bytes(int threads) const = 0;
};

/// It visits every kind of rule, so one that lacks a kind does not compile.
class Engine {
 public:
  virtual ~Engine() = default;

  /// The step itself, or a chain of steps with the same result, each of which `prepare` takes.
  /// The caller keeps what passes between them within its budget.
  [[nodiscard]] virtual std::vector<Step> split(const Step& step) const = 0;

  /// One step that `prepare` takes, with the inputs of `first` and the very result that `second` makes of its output.
  /// Both are parts that `split` has given. Nothing if that would be no quicker.
  [[nodiscard]] virtual std::optional<Step> fuse(const Step& /*first*/, const Step& /*second*/) const {
    return std::nullopt;
  }

  /// For a GPU, the caller has made its device current.
  [[nodiscard]] virtual std::unique_ptr<Kernel> prepare(const Step& step) const = 0;

  /// The reducer keeps a copy of what it needs of `reduction`.
  [[nodiscard]] virtual std::unique_ptr<Reducer> start(const Reduction& reduction) const = 0;

  [[nodiscard]] virtual const Toolkits& toolkits() const = 0;
};

}  // namespace tamis
