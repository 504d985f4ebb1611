// The FFTs are the toolkit's, and borders are copies. What becomes of each coefficient is worked out on the host, for
// any device, since the disk sets the time.
#include "plan/fourier/line_passes.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <utility>

#include "plan/fourier/fft_toolkit.hpp"
#include "plan/fourier/gains.hpp"
#include "plan/steps/border.hpp"
#include "plan/toolkits.hpp"

namespace tamis {

namespace {

// What one task changes, and what of a GPU's block is on the host at once.
constexpr std::int64_t change_task_bytes = 32 * kib;
constexpr std::int64_t change_staged_bytes = 512 * kib;

/// Changes `count` complex numbers, the first of which is coefficient `k` along z, y and x.
template <class T>
using RowChange = std::function<void(Triple k, T* numbers, std::int64_t count)>;

template <class T>
void change_rows(Workspace& workspace, const Window& block, const RowChange<T>& change) {
  const Region box = block.region();
  const std::int64_t width = box[slot_x].size();
  const std::int64_t rows = count(extents_of(box)) / width;
  const std::int64_t row_bytes = width * size_of(block.dtype);
  const bool is_staged = workspace.device().is_cuda();
  const std::int64_t at_once = is_staged ? ceil_div(change_staged_bytes, row_bytes) : rows;
  const std::int64_t together = ceil_div(change_task_bytes, row_bytes);
  std::vector<T> staged(is_staged ? at_once * width : 0);
  for (std::int64_t first = 0; first < rows; first += at_once) {
    const std::int64_t some = std::min(at_once, rows - first);
    T* const own = reinterpret_cast<T*>(block.data) + first * width;
    T* const host = is_staged ? staged.data() : own;
    if (is_staged) workspace.copy_to_host(own, host, some * row_bytes);
    workspace.queue().pool.for_each(ceil_div(some, together), [&](std::int64_t task) {
      for (std::int64_t i = task * together; i < std::min((task + 1) * together, some); ++i) {
        const std::int64_t height = box[slot_y].size();
        change(
            {box[slot_z].begin + (first + i) / height, box[slot_y].begin + (first + i) % height, box[slot_x].begin / 2},
            host + i * width, width / 2);
      }
    });
    if (is_staged) workspace.copy_to_device(host, own, some * row_bytes);
  }
}

template <class T>
RowChange<T> magnitudes(bool log) {
  return [log](Triple /*k*/, T* numbers, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      const T size = std::hypot(numbers[2 * i], numbers[2 * i + 1]);
      numbers[2 * i] = log ? std::log1p(size) : size;
    }
  };
}

/// The gains are stored for a block in which the axes of length 1 come first, and for half of its last axis.
double stored_gain(const StoredGains& gains, Triple n, Triple k) {
  while (n[2] == 1 && product(n) > 1) {
    std::rotate(n.begin(), n.begin() + 2, n.end());
    std::rotate(k.begin(), k.begin() + 2, k.end());
  }
  if (k[2] > n[2] / 2) k = {opposite(k[0], n[0]), opposite(k[1], n[1]), opposite(k[2], n[2])};
  return gains.half[(k[0] * n[1] + k[1]) * (n[2] / 2 + 1) + k[2]];
}

/// `offset` is what was taken from every sample, and comes back at zero frequency.
template <class T>
RowChange<T> filtering(std::shared_ptr<const TransformRule> rule, const Triple& lengths, DType work, double offset) {
  const auto tables =
      std::make_shared<GainTables>(is_built_in(*rule) ? gain_tables(*rule, lengths, work) : GainTables());
  tables->gains.tables = tables->tables.data();
  return [=, rule = std::move(rule)](Triple k, T* numbers, std::int64_t count) {
    if (k == Triple{}) numbers[0] += static_cast<T>(offset);
    const auto* const stored = std::get_if<StoredGains>(&rule->action);
    const Gains::Terms<double> common = tables->gains.line(0, k[0], 1, k[1]);
    for (std::int64_t i = 0; i < count; ++i, ++k[2]) {
      const double gain = stored != nullptr ? stored_gain(*stored, lengths, k) : tables->gains.at(common, 2, k[2]);
      numbers[2 * i] *= static_cast<T>(gain);
      numbers[2 * i + 1] *= static_cast<T>(gain);
    }
  };
}

class PassList {
 public:
  PassList(const Step& step, Workspace& workspace)
      : step_(step),
        rule_(std::get<Transform>(step.rule).rule),
        lengths_(transform_lengths(step)),
        workspace_(&workspace),
        extents_(step.in_extents) {
    for (const Slot slot : {slot_y, slot_z}) {
      if (lengths_[slot] > 1) columns_.push_back(slot);
    }
  }

  std::vector<LinePass> make() && {
    if (std::holds_alternative<Resample>(rule_->action)) {
      resample();
    } else if (const auto* const magnitude = std::get_if<Magnitude>(&rule_->action)) {
      measure(magnitude->log);
    } else {
      filter();
    }
    return std::move(passes_);
  }

 private:
  void resample() {
    for (const Slot slot : {slot_x, slot_y, slot_z, slot_c, slot_t}) {
      if (step_.in_extents[slot] == step_.out_extents[slot]) continue;
      Transform along{.rule = rule_};
      along.whole[slot] = true;
      add_step(slot, along, with(slot, step_.out_extents[slot]));
    }
  }

  /// The whole spectrum is kept, since each output would otherwise need its mirror image.
  void measure(bool log) {
    const std::int64_t n = lengths_[slot_x];
    add_table(slot_x, 2 * n, [](std::int64_t j) { return j % 2 == 0 ? j / 2 : outside; });
    columns_.insert(columns_.begin(), slot_x);
    for (const Slot slot : columns_) {
      add_fft(slot, true);
      add_pick(slot, {-(lengths_[slot] / 2) * (slot == slot_x ? 2 : 1), Border::wrap}, extents_[slot]);
    }
    add_change(columns_.back(), [&]<class T>(T) { return magnitudes<T>(log); });
    add_table(columns_.back(), n, [](std::int64_t j) { return 2 * j; });
  }

  void filter() {
    // Less its constant, the border is 0, in a spectrum too. Scaling comes first, so that no sum overflows.
    const auto is_constant = [&](Slot slot) {
      return rule_->margin[slot] > 0 && rule_->border[slot] == Border::constant;
    };
    const double offset = std::ranges::any_of(all_slots, is_constant) ? rule_->value : 0;
    const Triple block{lengths_[slot_z], lengths_[slot_y], lengths_[slot_x]};
    const double scale = 1 / static_cast<double>(product(block));
    using enum Pointwise::Action;
    add_step(slot_x, Pointwise{{{subtract, {}, offset}, {multiply, {}, scale}}}, extents_);
    extend(slot_x);
    add_row_fft(true);
    for (const Slot slot : columns_) {
      extend(slot);
      add_fft(slot, true);
    }
    add_change(columns_.back(), [&]<class T>(T) { return filtering<T>(rule_, block, step_.work_type, offset); });
    std::ranges::reverse(columns_);
    for (const Slot slot : columns_) {
      add_fft(slot, false);
      trim(slot);
    }
    add_row_fft(false);
    trim(slot_x);
  }

  void extend(Slot slot) {
    if (rule_->margin[slot] > 0) add_pick(slot, {-rule_->margin[slot], rule_->border[slot]}, lengths_[slot]);
  }

  void trim(Slot slot) {
    if (rule_->margin[slot] > 0) add_pick(slot, {rule_->margin[slot]}, step_.out_extents[slot]);
  }

  [[nodiscard]] Extents with(Slot slot, std::int64_t length) const {
    Extents extents = extents_;
    extents[slot] = length;
    return extents;
  }

  void add(LinePass pass) {
    extents_ = pass.extents;
    passes_.push_back(std::move(pass));
  }

  void add_step(Slot slot, Rule rule, const Extents& extents) {
    const DType work = step_.work_type;
    const std::shared_ptr<const Kernel> kernel =
        workspace_->engine().prepare({std::move(rule), extents_, extents, work, work, work});
    const Queue* const queue = &workspace_->queue();
    add({slot, extents, false, [=](const Window& in, const Window& out) { kernel->run(in, out, *queue); },
         [=](const Extents& out) { return kernel->scratch_bytes(out, queue->pool.threads()); }});
  }

  void add_pick(Slot slot, Pick pick, std::int64_t length) {
    Gather gather;
    gather.along[slot] = std::move(pick);
    add_step(slot, gather, with(slot, length));
  }

  /// Output j along x is input `index(j)`.
  void add_table(Slot slot, std::int64_t length, std::int64_t (*index)(std::int64_t)) {
    const auto table = std::make_shared<std::vector<std::int64_t>>(length);
    for (std::int64_t j = 0; j < length; ++j) (*table)[j] = index(j);
    Gather gather;
    gather.along[slot_x].table = table;
    add_step(slot, gather, with(slot_x, length));
  }

  void add_fft(Slot slot, bool forward) {
    const auto prepare = [workspace = workspace_, work = step_.work_type, slot](Extents block) {
      block[slot_x] /= 2;
      ComplexLines lines{work, 1, block[slot], 1};
      for (const Slot other : all_slots) {
        if (other != slot) (other < slot ? lines.outer : lines.inner) *= block[other];
      }
      return workspace->engine().toolkits().fft->prepare(lines, workspace->queue());
    };
    const auto run = [=](const Window& /*in*/, const Window& out) {
      const std::unique_ptr<ComplexFft> fft = prepare(extents_of(out.region()));
      forward ? fft->forward(out.data) : fft->inverse(out.data);
    };
    add({slot, extents_, true, run, [=](const Extents& out) { return prepare(out)->scratch_bytes(); }});
  }

  /// Between real rows and their half spectra.
  void add_row_fft(bool forward) {
    const std::int64_t n = lengths_[slot_x];
    const auto prepare = [workspace = workspace_, work = step_.work_type, n](const Extents& block) {
      const RealArrays rows{work, {1, 1, n}, count(block) / block[slot_x]};
      return workspace->engine().toolkits().fft->prepare(rows, workspace->queue());
    };
    const auto run = [=](const Window& in, const Window& out) {
      const std::unique_ptr<RealFft> fft = prepare(extents_of(out.region()));
      forward ? fft->forward(in.data, out.data) : fft->inverse(in.data, out.data);
    };
    add({slot_x, with(slot_x, forward ? 2 * (n / 2 + 1) : n), false, run,
         [=](const Extents& out) { return prepare(out)->scratch_bytes(); }});
  }

  /// `make(T{})` gives a `RowChange<T>`.
  template <class Make>
  void add_change(Slot slot, const Make& make) {
    const auto add_for = [&](auto change) {
      const auto run = [change, workspace = workspace_](const Window& /*in*/, const Window& out) {
        change_rows(*workspace, out, change);
      };
      add({slot, extents_, true, run, [](const Extents& /*out*/) { return std::int64_t{0}; }});
    };
    step_.work_type == DType::float32 ? add_for(make(float{})) : add_for(make(double{}));
  }

  const Step& step_;
  std::shared_ptr<const TransformRule> rule_;
  Extents lengths_;
  Workspace* workspace_;
  /// The slots along which complex lines are transformed, in that order.
  std::vector<Slot> columns_;
  /// Of the image so far.
  Extents extents_;
  std::vector<LinePass> passes_;
};

}  // namespace

Extents transform_lengths(const Step& step) {
  const auto& transform = std::get<Transform>(step.rule);
  Extents lengths{};
  for (const Slot slot : all_slots) {
    lengths[slot] = transform.whole[slot] ? step.in_extents[slot] + 2 * transform.rule->margin[slot] : 1;
  }
  return lengths;
}

std::vector<LinePass> line_passes(const Step& step, Workspace& workspace) { return PassList(step, workspace).make(); }

}  // namespace tamis
