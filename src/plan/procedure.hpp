// Work on whole images that no graph of steps can do, because it iterates or follows the data: labelling, deconvolving.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "plan/engine.hpp"
#include "tamis/table.hpp"

namespace tamis {

struct Program;

/// The window onto samples that are dense in the order of the slots.
Window dense_window(std::byte* data, DType dtype, const Region& box);

/// A box of an image on the device that computes. It is dense in the order of the slots, and aligned to its type.
struct Block {
  Window window;
  /// Null where the window lies in the image's own memory.
  Scratch storage{};

  template <class T>
  [[nodiscard]] T* samples() const {
    return reinterpret_cast<T*>(window.data);
  }
};

/// What a run lends to a procedure: a device, memory, and images that are read and written by the box, wherever they
/// lie. One thread uses it at a time, and on a GPU everything is in the order of the queue's stream.
class Workspace {
 public:
  /// The procedure's inputs count from 0.
  using Image = std::size_t;

  virtual ~Workspace() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] virtual const Engine& engine() const = 0;
  [[nodiscard]] virtual const Queue& queue() const = 0;
  /// The most that blocks and other memory on the device may take together: `Procedure::least_bytes` or more.
  [[nodiscard]] virtual std::int64_t room() const = 0;

  /// The image that the procedure makes. It has to write all of it, and may read back what it has written.
  [[nodiscard]] virtual Image result() const = 0;
  /// An image in a temporary file, for what does not fit the room. It lasts as long as the procedure runs.
  [[nodiscard]] virtual Image spool(const Extents& extents, DType dtype) = 0;

  /// Whether a block of this type, of whole planes of one t and one c, takes none of the room.
  [[nodiscard]] virtual bool is_at_hand(Image image, DType dtype) const = 0;
  /// It converts as `to_sample` does. The block of an input must not be changed.
  [[nodiscard]] virtual Block read(Image image, const Region& box, DType dtype) = 0;
  /// A block of the image's type, to be filled and then written.
  [[nodiscard]] virtual Block blank(Image image, const Region& box) = 0;
  /// The window lies on the device, and may have any type and strides. One from the image's own memory costs nothing.
  virtual void write(Image image, const Window& window) = 0;
  /// A block that belongs to no image.
  [[nodiscard]] Block allocate(const Region& box, DType dtype) const;

  /// Both are done with the host's memory when they return.
  virtual void copy_to_device(const void* from, void* to, std::int64_t bytes) const = 0;
  virtual void copy_to_host(const void* from, void* to, std::int64_t bytes) const = 0;

  /// A kernel for the result of a program without phases. Its inputs are the program's input and then its second
  /// inputs, and it takes up to `scratch_limit` bytes of the room while it runs. It must not outlive the workspace.
  [[nodiscard]] virtual std::unique_ptr<Kernel> prepare(const Program& program, std::int64_t scratch_limit) const = 0;

  /// Says what share of the procedure is done. It throws if the caller cancels the run.
  virtual void advance(double done) = 0;
};

/// It is written once for both devices, with the kernels of `Engine::toolkits`. Any number of threads may run it at
/// once.
class Procedure {
 public:
  virtual ~Procedure() = default;

  /// The least room that it can work in, if no image is at hand. What grows with the number of objects comes on top.
  [[nodiscard]] virtual std::int64_t least_bytes() const = 0;
  /// The multiply-adds that would take as long on the CPU. It decides whether a GPU is worth the transfers.
  [[nodiscard]] virtual double cost() const = 0;

  /// Whether it gives a table beside an image.
  [[nodiscard]] virtual bool has_finding() const { return false; }

  /// The table is the result of a pipeline that ends in it, and otherwise a finding.
  virtual std::optional<Table> run(Workspace& workspace) const = 0;
};

}  // namespace tamis
