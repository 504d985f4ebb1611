// The trips over the data that one run makes: checking their budget, making them, and telling of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/held_images.hpp"
#include "api/plan_state.hpp"
#include "plan/reduction.hpp"

namespace tamis {

/// It computes an image from those that are held, and writes it, reduces it, or reduces it just before its last step.
struct Trip {
  NodeId image;
  std::optional<Target> target{};
  std::optional<Reduction> reduction{};
  std::optional<NodeId> mask{};
  /// How much more it may take: for images that are not held yet, or as a later trip that this one stands for.
  std::int64_t growth_bytes = 0;
  /// For checking the budget: the trip stands for this procedure, and for keeping its image.
  const Procedure* procedure = nullptr;
};

/// How a trip is shown.
struct TripLabel {
  /// Its heading in the summary. Without one, it is left out.
  std::string purpose;
  /// The shares of the whole run that are done before it and after it.
  Range progress;
};

class Trips {
 public:
  /// The device must be current. All three references must outlive this.
  Trips(Plan::State& plan, HeldImages& images, const Context& context, Device device)
      : plan_(plan), images_(images), context_(context), device_(device) {}

  /// Refuses a budget that, less `extra_bytes`, some of these do not fit, and names one that all of them do.
  /// From then on, no trip checks for itself.
  void check_budget(std::span<const Trip> trips, std::int64_t extra_bytes = 0);

  /// The summary is empty without a reduction.
  Summary make(const Trip& trip, const TripLabel& label);

  /// Computes an image and holds it.
  void keep(NodeId image, bool in_memory, const TripLabel& label);

  /// Runs the procedure of a phase whose images are held.
  std::optional<Table> perform(const Phase& phase, const Performing& work, const TripLabel& label);

  /// What computes an image from those that are held.
  [[nodiscard]] Subgraph part_for(NodeId image) const;

  /// The steps and the slabs of the trips so far, in lines for people to read.
  [[nodiscard]] std::string summary() const;

 private:
  Summary run(const Trip& trip, const TripLabel* label, std::int64_t extra_bytes);
  void check_procedure(const Trip& trip, std::int64_t extra_bytes);
  [[nodiscard]] Progress progress_of(const TripLabel& label) const;
  void record(const KernelGraph& graph, const TripLabel& label);

  struct Account {
    std::string purpose;
    std::string lines;
  };

  Plan::State& plan_;
  HeldImages& images_;
  const Context& context_;
  Device device_;
  Vetting vetting_ = Vetting::check;
  std::vector<Account> accounts_;
};

}  // namespace tamis
