// The triangle of inner products of a few long vectors, with no packing: each accumulator is one
// product, with consecutive elements in its lanes.

#include "arch/simd.hpp"
#include "arch/simd_target.hpp"
#include "routines/syrk/host/tall_kernel.hpp"

namespace inlay::gram {
namespace {

/// One component of the products. For an imaginary part, `Swaps` exchanges the reals of each
/// element of the second vector.
template <class Isa, class Real, bool Swaps>
struct TallProducts {
  using Simd = arch::Simd<Isa, Real>;
  using Vector = typename Simd::Vector;

  /// A group of vectors stays in L1, while those before it stream from L2 three at a time.
  static constexpr int group = 4;
  static constexpr int max_streams = 3;

  const char* data;
  std::int64_t count, length, stride;  ///< The last two are in bytes
  Real odd_sign;                       ///< Of the odd lanes in a sum
  double* sums;

  /// Each tile prefetches the next chunk of two vectors, from this one on.
  std::int64_t next_prefetch = 0;

  void run() {
    const std::int64_t remainder = count % group;
    if (remainder == 1) add_tile<1, 1, true>(0, 0);
    if (remainder == 2) add_tile<2, 2, true>(0, 0);
    if (remainder == 3) add_tile<3, 3, true>(0, 0);
    for (std::int64_t col = remainder; col < count; col += group) {
      add_tile<group, group, true>(col, col);
      std::int64_t row = 0;
      // A tile of one stream has too few accumulators, so four are taken as two and two.
      for (; col - row >= max_streams && col - row != 4; row += max_streams) {
        add_tile<max_streams, group, false>(row, col);
      }
      for (; col - row >= 2; row += 2) add_tile<2, group, false>(row, col);
      if (row < col) add_tile<1, group, false>(row, col);
    }
  }

  template <int Rows, int Cols, bool IsDiagonal>
  [[gnu::noinline]] void add_tile(std::int64_t row, std::int64_t col) {
    Vector tile[Rows][Cols] = {};
    const std::int64_t pitch = stride;
    const char* left = data + row * pitch;
    const char* right = data + col * pitch;
    const auto add_vectors = [&](auto... mask) __attribute__((always_inline)) {
      Vector x[Rows];
      INLAY_SIMD_UNROLL
      for (int i = 0; i < Rows; ++i) {
        x[i] = Simd::load(left + i * pitch, mask...);
        Simd::keep_in_register(x[i]);
      }
      INLAY_SIMD_UNROLL
      for (int j = 0; j < Cols; ++j) {
        Vector y = IsDiagonal ? x[j % Rows] : Simd::load(right + j * pitch, mask...);
        if constexpr (Swaps) y = Simd::swap_pairs(y);
        if constexpr (!IsDiagonal) Simd::keep_in_register(y);
        INLAY_SIMD_UNROLL
        for (int i = 0; i < (IsDiagonal ? j + 1 : Rows); ++i) {
          tile[i][j] = Simd::fma(x[i], y, tile[i][j]);
        }
      }
    };

    // Offsets from `left`. Once all vectors are requested, they refer to lines that are loaded.
    const std::int64_t first_ahead = get_prefetch_offset(row),
                       second_ahead = get_prefetch_offset(row);
    const char* const end = left + length - length % Simd::bytes;
    INLAY_SIMD_NO_UNROLL
    for (; left != end; left += Simd::bytes, right += Simd::bytes) {
      Simd::prefetch(left + first_ahead);
      Simd::prefetch(left + second_ahead);
      add_vectors();
    }
    if (const auto rest = static_cast<int>(length % Simd::bytes / sizeof(Real)); rest > 0) {
      add_vectors(Simd::make_mask(rest));
    }

    const Vector signs = Simd::alternate(1, odd_sign);
    INLAY_SIMD_UNROLL
    for (int j = 0; j < Cols; ++j) {
      double* const column = sums + (col + j) * (col + j + 1) / 2 + row;
      INLAY_SIMD_UNROLL
      for (int i = 0; i < (IsDiagonal ? j + 1 : Rows); ++i)
        column[i] += add_lanes(tile[i][j] * signs);
    }
  }

  INLAY_SIMD_INLINE std::int64_t get_prefetch_offset(std::int64_t row) {
    return next_prefetch < count ? (next_prefetch++ - row) * stride + length : 0;
  }

  template <int Group = Simd::lanes / 2>
  INLAY_SIMD_INLINE static Real add_lanes(Vector x) {
    x += Simd::template interleave<Group, 1>(x, Vector{});
    if constexpr (Group > 1) return add_lanes<Group / 2>(x);
    return x[0];
  }
};

}  // namespace

template <class Isa, class Real>
void add_inner_products(const TallVectors<Real>& vectors, Pairing pairing, double* sums) {
  // A chunk of a group takes half of L1, and bounds the length of a sum in the element type.
  constexpr std::int64_t chunk_length = 3072 / sizeof(Real), bytes = sizeof(Real);
  const std::int64_t count = vectors.count, stride = vectors.stride * bytes;
  const Real sign = pairing == Pairing::complex ? -1 : 1;
  for (std::int64_t first = 0; first < vectors.length; first += chunk_length) {
    const std::int64_t rest = vectors.length - first;
    const std::int64_t length = (rest < chunk_length ? rest : chunk_length) * bytes;
    const char* const data = reinterpret_cast<const char*>(vectors.data + first);
    TallProducts<Isa, Real, false>{data, count, length, stride, sign, sums}.run();
    if (pairing == Pairing::real) continue;
    double* const imaginary_sums = sums + count * (count + 1) / 2;
    TallProducts<Isa, Real, true>{data, count, length, stride, -sign, imaginary_sums}.run();
  }
}

template void add_inner_products<arch::SimdTarget>(const TallVectors<float>&, Pairing, double*);
template void add_inner_products<arch::SimdTarget>(const TallVectors<double>&, Pairing, double*);

}  // namespace inlay::gram
