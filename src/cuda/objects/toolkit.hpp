// Finding and measuring objects on a GPU.
#pragma once

#include "plan/objects/toolkit.hpp"

namespace tamis::cuda {

class ObjectKernels final : public ObjectToolkit {
 public:
  [[nodiscard]] std::unique_ptr<objects::Components> connect(const Window& samples, const objects::Adjacency& adjacency,
                                                             const Workspace& workspace) const override;
  void measure(const Window& labels, const Window* values, objects::Ledger& ledger,
               const Workspace& workspace) const override;
  void mark_peaks(const Window& response, const objects::PeakRule& rule, const Window& mask,
                  const Workspace& workspace) const override;
  [[nodiscard]] std::vector<objects::Peak> refine_peaks(const Window& response, const Window* labels,
                                                        std::span<const std::uint32_t> indices,
                                                        const Workspace& workspace) const override;
};

inline const ObjectToolkit& object_toolkit() {
  static const ObjectKernels kernels;
  return kernels;
}

}  // namespace tamis::cuda
