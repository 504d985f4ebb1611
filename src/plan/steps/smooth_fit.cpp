#include "plan/steps/smooth_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "core/arithmetic.hpp"
#include "plan/steps/step.hpp"

namespace tamis::smooth {

namespace {

template <class Work>
constexpr double tolerance = (sizeof(Work) == 4 ? 4e-6 : 1e-12) / 8;

/// A fit sees this many samples of a block, so its cost does not grow with the block.
constexpr int node_count = 24;
using AtNodes = std::array<double, node_count>;
using Nodes = std::array<std::int64_t, node_count>;

/// Chebyshev's nodes, rounded. They crowd at the ends, where an even fit would be worst.
Nodes nodes_of(std::int64_t length) {
  Nodes nodes{};
  for (int i = 0; i < node_count; ++i) {
    const double place = (1 - std::cos((i + 0.5) * std::numbers::pi / node_count)) / 2;
    nodes[i] = static_cast<std::int64_t>(place * static_cast<double>(length));
  }
  return nodes;
}

template <std::size_t n>
double dot(const std::array<double, n>& a, const std::array<double, n>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Least squares: coefficient i of any values at the nodes is their product with row i of the result.
template <std::size_t n>
std::array<AtNodes, n> dual_basis(const std::array<AtNodes, n>& functions) {
  const auto add = [](AtNodes& to, double factor, const AtNodes& from) {
    for (int i = 0; i < node_count; ++i) to[i] += factor * from[i];
  };
  std::array<AtNodes, n> orthogonal = functions;
  std::array<AtNodes, n> dual{};
  for (std::size_t i = 0; i < n; ++i) {
    // The second round removes what rounding left.
    for (std::size_t k = 0; k < 2 * i; ++k) {
      const AtNodes& earlier = orthogonal[k % i];
      add(orthogonal[i], -dot(orthogonal[i], earlier) / dot(earlier, earlier), earlier);
    }
    add(dual[i], 1 / dot(orthogonal[i], orthogonal[i]), orthogonal[i]);
    for (std::size_t k = 0; k < i; ++k) add(dual[k], -dot(dual[k], functions[i]), dual[i]);
  }
  return dual;
}

template <class Work>
struct FittedEdge {
  Edge<Work> edge{};
  double error = std::numeric_limits<double>::infinity();
};

/// `inward` are a block's worth of weights, from the window's end on.
template <class Work>
FittedEdge<Work> edge_with_growth(const std::vector<double>& inward, Work growth) {
  constexpr int n = edge_orders<Work>;
  using States = std::array<double, n>;
  const auto each_response = [&](const auto& visit) {
    States states{1};
    for (std::int64_t k = 1; k < std::ssize(inward); ++k) {
      visit(k, states);
      for (int e = n - 1; e >= 0; --e) states[e] = growth * states[e] + (e > 0 ? states[e - 1] : 0);
    }
  };
  const Nodes nodes = nodes_of(std::ssize(inward) - 1);
  std::array<AtNodes, n> responses{};
  AtNodes wanted{};
  int node = 0;
  each_response([&](std::int64_t k, const States& states) {
    for (; node < node_count && nodes[node] == k - 1; ++node) {
      wanted[node] = inward[k];
      for (int e = 0; e < n; ++e) responses[e][node] = states[e];
    }
  });
  const std::array<AtNodes, n> dual = dual_basis(responses);
  FittedEdge<Work> fitted{{static_cast<Work>(inward[0]), growth, {}}, 0};
  States factors{};
  for (int e = 0; e < n; ++e) factors[e] = fitted.edge.factors[e] = static_cast<Work>(dot(dual[e], wanted));
  each_response([&](std::int64_t k, const States& states) {
    // A sample is rounded again at each step.
    const double rounding = static_cast<double>(k) * std::numeric_limits<Work>::epsilon() / 8;
    fitted.error += std::abs(dot(factors, states) - inward[k]) + rounding * std::abs(inward[k]);
  });
  return fitted;
}

template <class Work>
FittedEdge<Work> best_edge(const std::vector<double>& inward) {
  const double slope = std::log(inward.back() / inward[1]) / static_cast<double>(inward.size() - 2);
  FittedEdge<Work> best = edge_with_growth<Work>(inward, 1);
  // A little less than a bell's own growth cancels the first term that the recurrence lacks.
  for (const double share : {1.0, 0.8, 0.75, 0.55}) {
    const FittedEdge<Work> trial = edge_with_growth(inward, static_cast<Work>(std::exp(share * slope)));
    if (trial.error < best.error) best = trial;
  }
  return best;
}

/// The polynomials for the whole blocks and the rest.
template <class Work>
class Middle {
  static constexpr int n = orders<Work>;
  using Series = std::array<double, n>;

 public:
  Middle(std::span<const double> weights, std::int64_t block) : weights_(weights), block_(block), basis_(block) {
    for (std::int64_t s = 0; s < block; ++s) {
      for (int p = 0; p < n; ++p) basis_[s][p] = basis(p, s, block);
    }
    std::array<AtNodes, n> functions{};
    for (int i = 0; i < node_count; ++i) {
      for (int p = 0; p < n; ++p) functions[p][i] = basis_[nodes_[i]][p];
    }
    dual_ = dual_basis(functions);
    const std::int64_t end = std::ssize(weights) - 1;
    std::int64_t first = block;
    for (; first + block <= end; first += block) blocks_.push_back(couplings_from(first));
    for (; first < end; ++first) rest_.push_back(series_of(first));
  }

  /// The largest sum of the weights' errors, among outputs spread over the block.
  [[nodiscard]] double error() const {
    double largest = error_at(block_ - 1);
    for (int i = 0; i < node_count; i += 3) largest = std::max(largest, error_at(i == 0 ? 0 : nodes_[i]));
    return largest;
  }

  /// The most that leaving out the couplings of that degree adds to it.
  [[nodiscard]] double weight_of(int degree) const {
    double sum = 0;
    for (const auto& couplings : blocks_) {
      for (const double coupling : of_degree(couplings, degree)) sum += std::abs(coupling);
    }
    return sum * static_cast<double>(block_);
  }

  void write(Fit<Work>& fit) const {
    fit.terms.whole_blocks = static_cast<int>(blocks_.size());
    fit.terms.rest = static_cast<int>(rest_.size());
    for (const auto& couplings : blocks_) {
      for (int degree = 0; degree <= fit.terms.degree; ++degree) {
        std::ranges::copy(of_degree(couplings, degree), std::back_inserter(fit.table));
      }
      fit.table.resize(round_up(fit.table.size(), std::size_t{4}));
    }
    fit.terms.couplings_per_block = static_cast<int>(fit.table.size() / blocks_.size());
    for (const Series& series : rest_) std::ranges::copy(series, std::back_inserter(fit.table));
  }

 private:
  using Couplings = std::array<Series, n>;

  static std::vector<double> of_degree(const Couplings& couplings, int degree) {
    std::vector<double> some;
    for (int p = std::max(degree - n + 1, 0); p <= std::min(degree, n - 1); ++p) {
      some.push_back(couplings[p][degree - p]);
    }
    return some;
  }

  /// What input j weighs in the block's outputs.
  [[nodiscard]] Series series_of(std::int64_t j) const {
    AtNodes values{};
    for (int i = 0; i < node_count; ++i) values[i] = weights_[j - nodes_[i]];
    Series series{};
    for (int q = 0; q < n; ++q) series[q] = dot(dual_[q], values);
    return series;
  }

  [[nodiscard]] Couplings couplings_from(std::int64_t first) const {
    Couplings couplings{};
    for (int i = 0; i < node_count; ++i) {
      const Series series = series_of(first + nodes_[i]);
      for (int p = 0; p < n; ++p) {
        for (int q = 0; q < n && p + q <= top_degree<Work>; ++q) couplings[p][q] += dual_[p][i] * series[q];
      }
    }
    return couplings;
  }

  [[nodiscard]] double error_at(std::int64_t s) const {
    double sum = 0;
    std::int64_t j = block_;
    for (const Couplings& couplings : blocks_) {
      Series series{};
      for (int p = 0; p < n; ++p) series[p] = dot(couplings[p], basis_[s]);
      for (const Series& values : basis_) sum += std::abs(dot(series, values) - weights_[j++ - s]);
    }
    for (const Series& series : rest_) sum += std::abs(dot(series, basis_[s]) - weights_[j++ - s]);
    return sum;
  }

  std::span<const double> weights_;
  std::int64_t block_;
  Nodes nodes_ = nodes_of(block_);
  std::vector<Series> basis_;
  std::array<AtNodes, n> dual_{};
  std::vector<Couplings> blocks_;
  std::vector<Series> rest_;
};

}  // namespace

template <class Work>
std::optional<Fit<Work>> Fit<Work>::with_block(std::span<const double> weights, std::int64_t block) {
  if (block < orders<Work> + 2 || std::ssize(weights) <= 2 * block) return std::nullopt;
  double spare = tolerance<Work> * absolute_gain(weights);
  const auto first = best_edge<Work>({weights.begin(), weights.begin() + block});
  const auto last = best_edge<Work>({weights.rbegin(), weights.rbegin() + block});
  spare -= first.error + last.error;
  if (!(spare > 0)) return std::nullopt;
  const Middle<Work> middle(weights, block);
  spare -= middle.error();
  if (!(spare > 0)) return std::nullopt;

  int degree = top_degree<Work>;
  while (degree > least_degree && (spare -= middle.weight_of(degree)) > 0) --degree;
  Fit fit{{.taps = std::ssize(weights), .block = block, .degree = degree}, {}};
  fit.terms.is_positive = std::ranges::min(weights) > 0;
  fit.terms.first_edge = first.edge;
  fit.terms.last_edge = last.edge;
  middle.write(fit);
  fit.table.insert(fit.table.end(), weights.begin(), weights.end());
  return fit;
}

template <class Work>
std::optional<Fit<Work>> Fit<Work>::cheapest(std::span<const double> weights) {
  constexpr std::int64_t n = orders<Work>;
  const std::int64_t taps = std::ssize(weights);
  // A block can be about as long as a Gaussian's sigma, and half of that in float64.
  for (std::int64_t blocks = sizeof(Work) == 4 ? 7 : 14; blocks <= 256; blocks += 1 + blocks / 6) {
    const std::int64_t block = (taps - 1) / blocks / 2 * 2;
    if (block <= n || 2 * n + 4 * edge_orders<Work> + blocks * n * n * 3 / 4 / block > taps * 7 / 8) break;
    if (std::optional<Fit> fit = with_block(weights, block)) return fit;
  }
  return std::nullopt;
}

template struct Fit<float>;
template struct Fit<double>;

}  // namespace tamis::smooth
