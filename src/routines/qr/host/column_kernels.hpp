#pragma once

#include <cstdint>

namespace inlay::qr {

/// Operations on contiguous columns of `count` elements, each of `Components` reals.
template <class Isa, class Real, int Components>
struct ColumnKernels {
  /// Of the reals, each multiplied by `factor`.
  static Real sum_squares(std::int64_t count, const Real* x, Real factor);

  /// x = (x factor) ratio, where `ratio` is one element.
  static void scale(std::int64_t count, Real* x, Real factor, const Real* ratio);

  /// c -= tau v (v^H c), where v is a one above `tail`. The columns of c have count + 1 elements,
  /// and are `stride` elements apart.
  static void reflect(std::int64_t count, const Real* tail, const Real* tau, Real* c,
                      std::int64_t stride, std::int64_t column_count);
};

}  // namespace inlay::qr
