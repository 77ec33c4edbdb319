#include "arch/simd.hpp"

#include "arch/simd_target.hpp"
#include "routines/qr/host/column_kernels.hpp"

namespace inlay::qr {
namespace {

template <class Isa, class Real>
struct ColumnAccess : arch::Simd<Isa, Real> {
  using Base = arch::Simd<Isa, Real>;
  using typename Base::Vector;

  /// Calls `function(offset, mask...)` for each vector of `count` reals; the last may have a mask.
  template <class Function>
  INLAY_SIMD_INLINE static void for_each_vector(std::int64_t count, const Function& function) {
    std::int64_t offset = 0;
    for (; offset + Base::lanes <= count; offset += Base::lanes) function(offset);
    if (offset < count) function(offset, Base::make_mask(static_cast<int>(count - offset)));
  }

  template <class... Mask>
  INLAY_SIMD_INLINE static Vector read(const Real* source, Mask... mask) {
    return Base::load(reinterpret_cast<const char*>(source), mask...);
  }

  template <class... Mask>
  INLAY_SIMD_INLINE static void write(Real* destination, Vector value, Mask... mask) {
    Base::store(reinterpret_cast<char*>(destination), value, mask...);
  }

  /// The even lanes plus `odd_sign` times the odd lanes.
  INLAY_SIMD_INLINE static Real add_lanes(Vector x, Real odd_sign = 1) {
    Real even = x[0], odd = x[1];
    INLAY_SIMD_UNROLL
    for (int lane = 2; lane < Base::lanes; lane += 2) {
      even += x[lane];
      odd += x[lane + 1];
    }
    return even + odd_sign * odd;
  }
};

/// `ColumnKernels::reflect` for `Columns` columns, which share each load of the reflector.
template <class Isa, class Real, int Components, int Columns>
INLAY_SIMD_INLINE void reflect_columns(std::int64_t real_count, const Real* tail, const Real* tau,
                                       Real* c, std::int64_t real_stride) {
  using Access = ColumnAccess<Isa, Real>;
  using Vector = typename Access::Vector;
  Vector sums[Columns][Components] = {};
  Access::for_each_vector(
      real_count, [&](std::int64_t i, auto... mask) __attribute__((always_inline)) {
        const Vector v = Access::read(tail + i, mask...);
        INLAY_SIMD_UNROLL
        for (int j = 0; j < Columns; ++j) {
          const Vector x = Access::read(c + j * real_stride + Components + i, mask...);
          sums[j][0] = Access::fma(v, x, sums[j][0]);
          if constexpr (Components == 2)
            sums[j][1] = Access::fma(Access::swap_pairs(v), x, sums[j][1]);
        }
      });

  Vector factors[Columns][Components];
  INLAY_SIMD_UNROLL
  for (int j = 0; j < Columns; ++j) {
    Real* const top = c + j * real_stride;
    const Real dot_real = top[0] + Access::add_lanes(sums[j][0]);
    Real real = tau[0] * dot_real;
    if constexpr (Components == 2) {
      const Real dot_imag = top[1] - Access::add_lanes(sums[j][1], -1);
      const Real imag = tau[0] * dot_imag + tau[1] * dot_real;
      real -= tau[1] * dot_imag;
      top[1] -= imag;
      factors[j][1] = Access::alternate(imag, -imag);
    }
    top[0] -= real;
    factors[j][0] = Access::broadcast(-real);
  }

  Access::for_each_vector(
      real_count, [&](std::int64_t i, auto... mask) __attribute__((always_inline)) {
        const Vector v = Access::read(tail + i, mask...);
        INLAY_SIMD_UNROLL
        for (int j = 0; j < Columns; ++j) {
          Real* const address = c + j * real_stride + Components + i;
          Vector x = Access::fma(v, factors[j][0], Access::read(address, mask...));
          if constexpr (Components == 2) x = Access::fma(Access::swap_pairs(v), factors[j][1], x);
          Access::write(address, x, mask...);
        }
      });
}

}  // namespace

template <class Isa, class Real, int Components>
Real ColumnKernels<Isa, Real, Components>::sum_squares(std::int64_t count, const Real* x,
                                                       Real factor) {
  using Access = ColumnAccess<Isa, Real>;
  typename Access::Vector sum{}, other_sum{};
  Access::for_each_vector(count * Components, [&](std::int64_t i, auto... mask) {
    const auto value = Access::read(x + i, mask...) * factor;
    const auto next_sum = Access::fma(value, value, other_sum);  // two dependency chains
    other_sum = sum;
    sum = next_sum;
  });
  return Access::add_lanes(sum + other_sum);
}

template <class Isa, class Real, int Components>
void ColumnKernels<Isa, Real, Components>::scale(std::int64_t count, Real* x, Real factor,
                                                 const Real* ratio) {
  using Access = ColumnAccess<Isa, Real>;
  const auto real = Access::broadcast(ratio[0]);
  const auto imag = Access::alternate(-ratio[Components - 1], ratio[Components - 1]);
  Access::for_each_vector(count * Components, [&](std::int64_t i, auto... mask) {
    const auto value = Access::read(x + i, mask...) * factor;
    const auto product = value * real;
    Access::write(x + i,
                  Components == 2 ? Access::fma(Access::swap_pairs(value), imag, product) : product,
                  mask...);
  });
}

template <class Isa, class Real, int Components>
void ColumnKernels<Isa, Real, Components>::reflect(std::int64_t count, const Real* tail,
                                                   const Real* tau, Real* c, std::int64_t stride,
                                                   std::int64_t column_count) {
  constexpr int group = 4;
  const std::int64_t real_count = count * Components, real_stride = stride * Components;
  std::int64_t j = 0;
  for (; j + group <= column_count; j += group) {
    reflect_columns<Isa, Real, Components, group>(real_count, tail, tau, c + j * real_stride,
                                                  real_stride);
  }
  for (; j < column_count; ++j) {
    reflect_columns<Isa, Real, Components, 1>(real_count, tail, tau, c + j * real_stride, 0);
  }
}

template struct ColumnKernels<arch::SimdTarget, float, 1>;
template struct ColumnKernels<arch::SimdTarget, float, 2>;
template struct ColumnKernels<arch::SimdTarget, double, 1>;
template struct ColumnKernels<arch::SimdTarget, double, 2>;

}  // namespace inlay::qr
