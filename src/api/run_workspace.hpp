// The workspace that a run lends to a procedure.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "plan/procedure.hpp"
#include "stream/executor.hpp"
#include "stream/slabs/streamed_run.hpp"

namespace tamis {

/// Where the samples of an image are: in a view on any device, or in a source, which may be a sink too.
struct ImageHome {
  std::optional<ConstView> view{};
  std::shared_ptr<Source> source{};
  Sink* sink = nullptr;

  [[nodiscard]] const Description& description() const { return view ? view->description : source->description(); }
};

class RunWorkspace final : public Workspace {
 public:
  /// `images` are the inputs and then, if there is one, the result. The run has taken `held_bytes` of the budget of the
  /// device's memory. All that is passed by reference must outlive this.
  RunWorkspace(std::vector<ImageHome> images, const Executor& executor, std::int64_t held_bytes,
               std::int64_t least_room, Progress progress, StreamLog& log);

  /// The budget that leaves `bytes` beside what a workspace takes for itself.
  static std::int64_t least_budget(std::int64_t bytes);

  [[nodiscard]] Device device() const override { return executor_.device(); }
  [[nodiscard]] const Engine& engine() const override { return engine_of(device()); }
  [[nodiscard]] const Queue& queue() const override { return executor_.queue(); }
  [[nodiscard]] std::int64_t room() const override;

  [[nodiscard]] Image result() const override { return result_; }
  [[nodiscard]] Image spool(const Extents& extents, DType dtype) override;

  [[nodiscard]] bool is_at_hand(Image image, DType dtype) const override;
  [[nodiscard]] Block read(Image image, const Region& box, DType dtype) override;
  [[nodiscard]] Block blank(Image image, const Region& box) override;
  void write(Image image, const Window& window) override;

  void copy_to_device(const void* from, void* to, std::int64_t bytes) const override;
  void copy_to_host(const void* from, void* to, std::int64_t bytes) const override;

  [[nodiscard]] std::unique_ptr<Kernel> prepare(const Program& program, std::int64_t scratch_limit) const override;
  void advance(double done) override;

 private:
  enum class Way { from_image, to_image };

  /// The box in the image's own memory, if that is on the device.
  [[nodiscard]] std::optional<Window> on_device(Image image, const Region& box) const;
  /// The same, if it can serve as a block of that type.
  [[nodiscard]] std::optional<Block> own_block(Image image, const Region& box, DType dtype) const;
  void transfer(Way way, Image image, const Window& window);
  /// For a window of the image's type, where the image is not on the device.
  void exchange(Way way, const ImageHome& home, const Window& window);
  void convert(const Window& from, const Window& to) const;

  std::vector<ImageHome> images_;
  Image result_;
  const Executor& executor_;
  std::int64_t held_bytes_;
  std::int64_t least_room_;
  /// Asking a GPU is slow, and the answer must not change as the procedure allocates.
  mutable std::optional<std::int64_t> room_;
  Progress progress_;
  StreamLog& log_;
};

}  // namespace tamis
