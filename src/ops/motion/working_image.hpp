// An image of float32 that a procedure keeps between passes.
#pragma once

#include <cstdint>
#include <optional>

#include "ops/motion/boxes.hpp"
#include "ops/motion/comparison.hpp"
#include "plan/procedure.hpp"

namespace tamis {

/// It lies in memory if `allowance` has the bytes, which it then takes. Its frames and channels count from 0, its
/// blocks need not be dense, and a single frame stands for all.
class WorkingImage {
 public:
  WorkingImage(Workspace& workspace, const Extents& extents, std::int64_t& allowance)
      : workspace_(&workspace), extents_(extents) {
    if (take(allowance)) {
      held_ = workspace.allocate(whole(extents), DType::float32);
    } else {
      image_ = workspace.spool(extents, DType::float32);
    }
  }

  /// Some frames of one of the procedure's inputs.
  WorkingImage(Workspace& workspace, const Guide& guide, Interval frames, const Triple& lengths,
               std::int64_t& allowance)
      : workspace_(&workspace),
        extents_{frames.size(), 1, lengths[0], lengths[1], lengths[2]},
        image_(guide.image),
        first_frame_(frames.begin),
        first_channel_(guide.channel) {
    if ((frames.size() == 1 && workspace.is_at_hand(image_, DType::float32)) || take(allowance))
      held_ = read(whole(extents_));
  }

  [[nodiscard]] bool is_held() const { return held_.has_value(); }
  [[nodiscard]] Triple lengths() const { return {extents_[slot_z], extents_[slot_y], extents_[slot_x]}; }
  [[nodiscard]] const Extents& extents() const { return extents_; }

  /// All channels, whichever the box names.
  [[nodiscard]] Block read(const Region& box) const {
    if (held_) return {held_->window.narrowed(own(box))};
    Region stored = own(box);
    stored[slot_t] = {stored[slot_t].begin + first_frame_, stored[slot_t].end + first_frame_};
    stored[slot_c] = {first_channel_, first_channel_ + extents_[slot_c]};
    Block block = workspace_->read(image_, stored, DType::float32);
    for (const Slot slot : {slot_t, slot_c}) block.window.spans[slot] = {own(box)[slot]};
    return block;
  }

  [[nodiscard]] Block blank(const Region& box) const { return held_ ? read(box) : workspace_->blank(image_, own(box)); }

  void write(const Block& block) const {
    if (!held_) workspace_->write(image_, block.window);
  }

  /// What `read` or `blank` takes of the room.
  [[nodiscard]] std::int64_t bytes(const Region& box) const { return held_ ? 0 : float_bytes(own(box)); }

  [[nodiscard]] Region own(Region box) const {
    if (extents_[slot_t] == 1) box[slot_t] = {0, 1};
    box[slot_c] = {0, extents_[slot_c]};
    return box;
  }

 private:
  bool take(std::int64_t& allowance) const {
    const std::int64_t needed = float_bytes(whole(extents_));
    if (needed > allowance) return false;
    allowance -= needed;
    return true;
  }

  Workspace* workspace_;
  Extents extents_;
  std::optional<Block> held_;
  Workspace::Image image_ = 0;
  std::int64_t first_frame_ = 0;
  std::int64_t first_channel_ = 0;
};

}  // namespace tamis
