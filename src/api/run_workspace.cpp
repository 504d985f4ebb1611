#include "api/run_workspace.hpp"

#include <algorithm>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/samples.hpp"
#include "cuda/runtime/runtime.hpp"
#include "stream/memory/transfer.hpp"
#include "stream/slabs/spool.hpp"

namespace tamis {

namespace {

constexpr std::int64_t most_staged = 32 * mib;

/// The part of a budget that holds samples on their way to another type or device.
std::int64_t staging_bytes(std::int64_t budget) { return std::min(budget / 16, most_staged); }

/// A program's result as one kernel.
class ProgramKernel final : public Kernel {
 public:
  ProgramKernel(const Program& program, const Executor& executor, std::int64_t limit)
      : part_(computing(program, program.result.value_or(0))),
        graph_(part_, executor.device(),
               [&](std::size_t position) { return prepare(part_.nodes[position].step, executor.device()); }),
        executor_(executor),
        limit_(limit) {
    for (const NodeId node : std::span(part_.ids).first(part_.inputs)) {
      const auto second = std::ranges::find(program.second_inputs, node, &GivenImage::node);
      order_.push_back(node == 0 ? 0 : 1 + static_cast<std::size_t>(second - program.second_inputs.begin()));
    }
  }

  void run(Inputs in, const Window& out, const Queue& /*queue*/) const override {
    std::vector<Window> windows;
    windows.reserve(order_.size());
    for (const std::size_t input : order_) windows.push_back(in[input]);
    run_tiled(graph_, windows, out, executor_, {.limit = limit_, .vetting = Vetting::done});
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return tiled_bytes(graph_, executor_, limit_);
  }

 private:
  Subgraph part_;
  KernelGraph graph_;
  const Executor& executor_;
  std::int64_t limit_;
  /// Which of the caller's inputs each of the graph's is.
  std::vector<std::size_t> order_;
};

/// The parts of a window that take at most `bytes` in that type.
Cells pieces_of(const Window& window, DType dtype, std::int64_t bytes) {
  return {window.region(), Layout{dtype}.part_within(extents_of(window.spans), std::max(bytes, size_of(dtype)))};
}

}  // namespace

RunWorkspace::RunWorkspace(std::vector<ImageHome> images, const Executor& executor, std::int64_t held_bytes,
                           std::int64_t least_room, Progress progress, StreamLog& log)
    : images_(std::move(images)),
      result_(images_.size() - 1),
      executor_(executor),
      held_bytes_(held_bytes),
      least_room_(least_room),
      progress_(std::move(progress)),
      log_(log) {}

std::int64_t RunWorkspace::least_budget(std::int64_t bytes) {
  return bytes + std::min(ceil_div(bytes, 15), most_staged);
}

std::int64_t RunWorkspace::room() const {
  if (!room_) {
    const std::int64_t spared = device().is_cuda() ? 0 : spared_for_code(executor_.budget());
    const std::int64_t left = std::min(executor_.room(), executor_.budget() - held_bytes_ - spared);
    room_ = std::max(left - staging_bytes(executor_.budget()), least_room_);
  }
  return *room_;
}

Workspace::Image RunWorkspace::spool(const Extents& extents, DType dtype) {
  const Description description{Shape("tczyx", extents), dtype};
  const auto file = std::make_shared<Spool>(description, Access().order, Executor(executor_.context(), Device::cpu()));
  images_.push_back({{}, file, file.get()});
  std::string note = spool_note("working image", description);
  if (std::ranges::count(log_.notes, note) == 0) log_.notes.push_back(std::move(note));
  return images_.size() - 1;
}

std::optional<Window> RunWorkspace::on_device(Image image, const Region& box) const {
  const std::optional<ConstView>& view = images_[image].view;
  if (!view || view->device != device()) return std::nullopt;
  return window_of(*view).narrowed(box);
}

std::optional<Block> RunWorkspace::own_block(Image image, const Region& box, DType dtype) const {
  const std::optional<Window> window = on_device(image, box);
  if (!window || window->dtype != dtype || !Layout{dtype}.describes(*window)) return std::nullopt;
  return Block{dense_window(window->data, dtype, box)};
}

bool RunWorkspace::is_at_hand(Image image, DType dtype) const {
  Region volume = whole(extents_of(images_[image].description().shape));
  volume[slot_t] = volume[slot_c] = {0, 1};
  return own_block(image, volume, dtype).has_value();
}

Block RunWorkspace::read(Image image, const Region& box, DType dtype) {
  if (std::optional<Block> own = own_block(image, box, dtype)) return *std::move(own);
  Block block = allocate(box, dtype);
  transfer(Way::from_image, image, block.window);
  return block;
}

Block RunWorkspace::blank(Image image, const Region& box) {
  const DType dtype = images_[image].description().dtype;
  if (std::optional<Block> own = own_block(image, box, dtype)) return *std::move(own);
  return allocate(box, dtype);
}

void RunWorkspace::write(Image image, const Window& window) {
  const std::optional<Window> own = on_device(image, window.region());
  if (!own || own->data != window.data) transfer(Way::to_image, image, window);
}

void RunWorkspace::transfer(Way way, Image image, const Window& window) {
  const bool reads = way == Way::from_image;
  if (const std::optional<Window> own = on_device(image, window.region())) {
    return reads ? convert(*own, window) : convert(window, *own);
  }
  const ImageHome& home = images_[image];
  const DType stored = home.description().dtype;
  if (stored == window.dtype) return exchange(way, home, window);
  const Cells pieces = pieces_of(window, stored, staging_bytes(executor_.budget()));
  const Block buffer = allocate(whole(pieces.lengths), stored);
  for (std::int64_t i = 0; i < pieces.size(); ++i) {
    const Window piece = dense_window(buffer.window.data, stored, pieces[i]);
    if (!reads) convert(window.narrowed(pieces[i]), piece);
    exchange(way, home, piece);
    if (reads) convert(piece, window.narrowed(pieces[i]));
  }
}

void RunWorkspace::exchange(Way way, const ImageHome& home, const Window& window) {
  const bool reads = way == Way::from_image;
  const auto with_file = [&](const Window& host) {
    const Index start = index_of(starts_of(host.region()), home.description().shape);
    const View view = view_of(host, home.description());
    reads ? home.source->read(start, view) : home.sink->write(start, view);
  };
  if (!device().is_cuda()) return with_file(window);
  const auto with_gpu = [&](const Window& host) {
    const Window part = window.narrowed(host.region());
    reads ? upload(host, part, device(), executor_.context()) : download(part, host, device(), executor_.context());
  };
  executor_.synchronize();
  if (home.view) return with_gpu(window_of(*home.view).narrowed(window.region()));
  const Executor host(executor_.context(), Device::cpu());
  const Cells pieces = pieces_of(window, window.dtype, staging_bytes(host.budget()));
  const Scratch buffer = host.allocate(count(pieces.lengths) * size_of(window.dtype));
  for (std::int64_t i = 0; i < pieces.size(); ++i) {
    const Window piece = dense_window(buffer.get(), window.dtype, pieces[i]);
    if (!reads) with_gpu(piece);
    with_file(piece);
    if (reads) with_gpu(piece);
  }
}

void RunWorkspace::convert(const Window& from, const Window& to) const {
  if (from.dtype == to.dtype) return executor_.copy(from, to);
  const Extents extents = extents_of(to.spans);
  const PerSlot<Span> all = spans_of(whole(extents));
  engine()
      .prepare(conversion_step(extents, from.dtype, to.dtype))
      ->run(Window{from.data, from.dtype, from.strides, all}, {to.data, to.dtype, to.strides, all}, queue());
}

void RunWorkspace::copy_to_device(const void* from, void* to, std::int64_t bytes) const {
  if (!device().is_cuda())
    return void(std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to)));
  // CUDA has read pageable memory by the time that this returns.
  if (bytes > 0) cuda::copy_bytes(from, to, bytes, queue().stream);
}

void RunWorkspace::copy_to_host(const void* from, void* to, std::int64_t bytes) const {
  if (device().is_cuda() && bytes > 0) return cuda::fetch_bytes(from, to, bytes, queue().stream);
  copy_to_device(from, to, bytes);
  executor_.synchronize();
}

std::unique_ptr<Kernel> RunWorkspace::prepare(const Program& program, std::int64_t scratch_limit) const {
  return std::make_unique<ProgramKernel>(program, executor_, scratch_limit);
}

void RunWorkspace::advance(double done) {
  if (progress_) progress_(done);
}

}  // namespace tamis
