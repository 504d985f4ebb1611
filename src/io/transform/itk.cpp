#include "io/transform/itk.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string_view>

#include "io/metadata/words.hpp"

namespace tamis::io {

namespace {

using Parameters = std::span<const double>;

/// Homogeneous, in three dimensions. A transform of the plane leaves z alone.
using Motion = std::array<std::array<double, 4>, 4>;

constexpr Motion no_motion{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

Motion operator*(const Motion& a, const Motion& b) {
  Motion product{};
  for (std::size_t i = 0; i < 16; ++i) {
    for (std::size_t k = 0; k < 4; ++k) product[i / 4][i % 4] += a[i / 4][k] * b[k][i % 4];
  }
  return product;
}

Motion translation(Parameters by, double sign = 1) {
  Motion motion = no_motion;
  for (std::size_t i = 0; i < by.size(); ++i) motion[i][3] = sign * by[i];
  return motion;
}

Motion scaling(Parameters factors) {
  Motion motion = no_motion;
  for (std::size_t i = 0; i < factors.size(); ++i) motion[i][i] = factors[i];
  return motion;
}

Motion rotation_about(std::size_t axis, double radians) {
  const std::size_t first = (axis + 1) % 3;
  const std::size_t second = (axis + 2) % 3;
  Motion motion = no_motion;
  motion[first][first] = motion[second][second] = std::cos(radians);
  motion[second][first] = std::sin(radians);
  motion[first][second] = -motion[second][first];
  return motion;
}

/// From the vector part of a unit quaternion. A longer one is a half turn, as in ITK.
Motion rotation_by_versor(Parameters given) {
  const double length = std::hypot(given[0], given[1], given[2]);
  const double scale = 1 / std::max(length, 1.0);
  const std::array v{given[0] * scale, given[1] * scale, given[2] * scale};
  const double w = std::sqrt(std::max(1 - length * length, 0.0));
  Motion motion = no_motion;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::size_t j = (i + 1) % 3;
    const std::size_t k = (i + 2) % 3;
    motion[i][i] = 1 - 2 * (v[j] * v[j] + v[k] * v[k]);
    motion[i][j] = 2 * (v[i] * v[j] - w * v[k]);
    motion[j][i] = 2 * (v[i] * v[j] + w * v[k]);
  }
  return motion;
}

/// What the transform does to points that are counted from its centre.
Motion about_centre(const Location& file, const ItkTransform& transform, std::size_t rank) {
  const std::string_view kind = std::string_view(transform.name).substr(0, transform.name.find('_'));
  const Parameters p = transform.parameters;
  const auto is = [&](std::string_view name, std::size_t count, std::size_t only_rank = 0) {
    if (kind != name || (only_rank != 0 && only_rank != rank)) return false;
    if (p.size() != count) fail_file(file, "its ", kind, " has ", p.size(), " parameters, and needs ", count);
    return true;
  };
  const std::size_t square = rank * rank;
  if (is("AffineTransform", square + rank) || is("MatrixOffsetTransformBase", square + rank) ||
      is("Rigid3DTransform", 12, 3)) {
    Motion motion = translation(p.last(rank));
    for (std::size_t i = 0; i < square; ++i) motion[i / rank][i % rank] = p[i];
    return motion;
  }
  if (is("IdentityTransform", 0)) return no_motion;
  if (is("TranslationTransform", rank)) return translation(p);
  if (is("ScaleTransform", rank)) return scaling(p);
  if (is("Euler2DTransform", 3, 2) || is("Rigid2DTransform", 3, 2))
    return translation(p.last(2)) * rotation_about(2, p[0]);
  if (is("Similarity2DTransform", 4, 2)) {
    return translation(p.last(2)) * rotation_about(2, p[1]) * scaling(std::array{p[0], p[0]});
  }
  if (is("Euler3DTransform", 6, 3)) {
    const Motion x = rotation_about(0, p[0]);
    const Motion y = rotation_about(1, p[1]);
    const bool is_zyx = transform.fixed.size() > 3 && transform.fixed[3] != 0;
    return translation(p.last(3)) * rotation_about(2, p[2]) * (is_zyx ? y * x : x * y);
  }
  if (is("VersorTransform", 3, 3)) return rotation_by_versor(p);
  if (is("VersorRigid3DTransform", 6, 3)) return translation(p.last(3)) * rotation_by_versor(p);
  if (is("Similarity3DTransform", 7, 3)) {
    return translation(p.subspan(3, 3)) * rotation_by_versor(p) * scaling(std::array{p[6], p[6], p[6]});
  }
  // These two add their scales and skews to the rotation, where one would expect a product.
  if (is("ScaleVersor3DTransform", 9, 3) || is("ScaleSkewVersor3DTransform", 15, 3)) {
    Motion motion = translation(p.subspan(3, 3)) * rotation_by_versor(p);
    for (std::size_t i = 0, skew = 9; i < square; ++i) {
      if (i / 3 == i % 3) {
        motion[i / 3][i % 3] += p[6 + i / 3] - 1;
      } else if (skew < p.size()) {
        motion[i / 3][i % 3] += p[skew++];
      }
    }
    return motion;
  }
  if (is("ComposeScaleSkewVersor3DTransform", 12, 3)) {
    const Motion skew{{{1, p[9], p[10], 0}, {0, 1, p[11], 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    return translation(p.subspan(3, 3)) * rotation_by_versor(p) * scaling(p.subspan(6, 3)) * skew;
  }
  fail_file(file, "it holds a ", quoted_excerpt(kind),
            "; Tamis reads translations, and scale, Euler, versor, similarity and affine transforms, so if it is "
            "linear, save it as an AffineTransform");
}

}  // namespace

LinearTransform linear_transform(const Location& file, const std::vector<ItkTransform>& listed) {
  if (listed.empty()) fail_file(file, "it holds no transform");
  const bool is_composite = listed.front().name.starts_with("CompositeTransform_");
  if (!is_composite && listed.size() > 1) {
    fail_file(file, "it lists ", listed.size(), " transforms; save one, or join them in a CompositeTransform");
  }
  const std::string_view ranks = listed.front().name.ends_with("_2_2") ? "_2_2" : "_3_3";
  const std::size_t rank = ranks == "_2_2" ? 2 : 3;
  Motion all = no_motion;
  for (const ItkTransform& transform : listed) {
    if (!transform.name.ends_with(ranks)) {
      fail_file(file, "it holds a ", quoted_excerpt(transform.name), "; all must have 2 dimensions, or all 3");
    }
    if (is_composite && &transform == &listed.front()) continue;
    const Motion motion = about_centre(file, transform, rank);
    const bool has_centre = !transform.name.starts_with("Translation") && !transform.name.starts_with("Identity");
    if (has_centre && transform.fixed.size() < rank) {
      fail_file(file, "its ", quoted_excerpt(transform.name),
                " has no centre among its fixed parameters; it may be cut short");
    }
    const Parameters centre = Parameters(transform.fixed).first(has_centre ? rank : 0);
    // The last part of a composite is applied first.
    all = all * translation(centre) * motion * translation(centre, -1);
  }
  LinearTransform result;
  for (std::size_t i = 0; i < rank; ++i)
    result.rows.emplace_back(all[i].begin(), all[i].begin() + rank).push_back(all[i][3]);
  return result;
}

}  // namespace tamis::io
