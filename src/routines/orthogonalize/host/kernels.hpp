#pragma once

// The SIMD kernels, which work on one tile: some rows of the real columns of Z, each contiguous.

#include <cstddef>

namespace inlay::arch {

struct Baseline;
struct Avx2;
struct Avx512;

}  // namespace inlay::arch

namespace inlay::orthogonalization {

/// The rows of a tile are a multiple of this, which is three of the widest vectors.
inline constexpr int row_granularity = 48;

/// The sums have this many more rows than Z has columns.
inline constexpr int sum_row_padding = 3;

template <class Real>
struct HostTile {
  Real* const* columns;  ///< `depth` to project against, and then the `width` of the panel
  int row_count, depth, width;

  /// While it works on a column, a kernel prefetches `prefetch_bytes` at `prefetch_offset` from
  /// that column's entry here. The addresses need not be valid.
  const char* const* prefetch_addresses;
  int prefetch_offset, prefetch_bytes;
};

template <class Real>
struct HostKernels {
  int lane_count;

  /// Transposes `row_count` rows of `count` consecutive reals to columns that are `pitch` apart.
  void (*pack)(const Real* source, std::ptrdiff_t row_stride, int row_count, int count,
               Real* packed, std::ptrdiff_t pitch);

  /// Adds the first columns times `coefficients`, depth x width by rows, to the panel.
  void (*add_projection)(const HostTile<Real>& tile, const Real* coefficients);

  /// Multiplies the panel by the inverse of an upper triangle, which is stored by rows of `pitch`
  /// with the reciprocals of its diagonal.
  void (*solve)(const HostTile<Real>& tile, const Real* triangle, int pitch);

  /// Adds the inner products of all columns with the panel to `sums`, which has a vector of
  /// `lane_count` partial sums for each, by rows.
  void (*add_products)(const HostTile<Real>& tile, Real* sums);
};

/// Constant data, because registration must run no code that was compiled for `Isa`.
template <class Isa, class Real>
struct HostKernelTable {
  static const HostKernels<Real> kernels;
};

extern template struct HostKernelTable<arch::Baseline, float>;
extern template struct HostKernelTable<arch::Baseline, double>;
extern template struct HostKernelTable<arch::Avx2, float>;
extern template struct HostKernelTable<arch::Avx2, double>;
extern template struct HostKernelTable<arch::Avx512, float>;
extern template struct HostKernelTable<arch::Avx512, double>;

}  // namespace inlay::orthogonalization
