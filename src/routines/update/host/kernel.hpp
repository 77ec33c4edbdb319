#pragma once

#include <cstdint>

#include "routines/update/host/math.hpp"
#include "routines/update/host/run_loop.hpp"

namespace inlay::elementwise {

/// Applies the formula `F` to one column at a time. The inputs in `InvariantMask` have a row stride
/// of zero, and stay in registers.
template <class Isa, class Math, class F, unsigned InvariantMask>
class ColumnKernel {
  using Simd = typename Math::Simd;
  using Real = typename Math::Real;
  using Value = typename Math::Value;
  static constexpr int array_count = F::input_count + F::output_count;
  static constexpr int vector_bytes = Simd::bytes, element_bytes = Math::element_bytes;

  /// In a shorter column, aligning the output costs more than split cache lines do.
  static constexpr Index min_aligned_bytes = 16 * vector_bytes;

  /// For each array. A page ahead hides the latency of memory and of the TLB miss.
  static constexpr Index prefetch_bytes = 4096;

 public:
  /// If `IsContiguous`, all other arrays have unit row strides.
  template <bool IsContiguous>
  static void run(const Loop& loop, CachePolicy policy) {
    ColumnKernel kernel(loop);
    const Index rows = loop.rows, cols = loop.cols;
    for (Index j = 0; j < cols; ++j) {
      Index begin = 0, end = rows;
      const Index diagonal = loop.diagonal + j;
      if (F::has_triangles && loop.part == Part::lower && diagonal > begin) begin = diagonal;
      if (F::has_triangles && loop.part == Part::upper && diagonal < end) end = diagonal + 1;
      if (begin >= end) continue;
      kernel.select_column(loop, j);

      Real* diagonal_imag = nullptr;
      if (F::has_triangles && Math::is_complex && loop.has_real_diagonal && diagonal >= 0 &&
          diagonal < rows) {
        const Index offset = diagonal * loop.arrays[F::input_count].row_stride;
        diagonal_imag = reinterpret_cast<Real*>(kernel.columns_[F::input_count] + offset) + 1;
      }
      const Real saved_imag = diagonal_imag != nullptr ? *diagonal_imag : 0;
      if constexpr (IsContiguous) {
        kernel.run_contiguous(begin * element_bytes, end * element_bytes, policy);
      } else {
        kernel.run_strided(loop, begin, end);
      }
      if (diagonal_imag != nullptr) *diagonal_imag = saved_imag;
    }
  }

 private:
  INLAY_SIMD_INLINE explicit ColumnKernel(const Loop& loop) : math_(loop.conjugates) {}

  INLAY_SIMD_INLINE void select_column(const Loop& loop, Index j) {
    INLAY_SIMD_UNROLL
    for (int k = 0; k < array_count; ++k) {
      columns_[k] = loop.arrays[k].data + j * loop.arrays[k].col_stride;
      if ((InvariantMask >> k & 1) != 0) inputs_[k] = Math::broadcast(columns_[k]);
    }
  }

  /// `load(k)` and `store(k, value)` access the array with index k.
  template <class Load, class Store>
  INLAY_SIMD_INLINE void apply(const Load& load, const Store& store) {
    INLAY_SIMD_UNROLL
    for (int k = 0; k < F::input_count; ++k) {
      if ((InvariantMask >> k & 1) == 0) inputs_[k] = load(k);
    }
    Value outputs[F::output_count];
    F::apply(math_, inputs_, outputs);
    INLAY_SIMD_UNROLL
    for (int k = 0; k < F::output_count; ++k) store(F::input_count + k, outputs[k]);
  }

  INLAY_SIMD_INLINE void apply_to_vector(Index offset) {
    apply([&](int k) { return Simd::load(columns_[k] + offset); },
          [&](int k, Value value) { Simd::store(columns_[k] + offset, value); });
  }

  INLAY_SIMD_INLINE void apply_to_uncached_vector(Index offset,
                                                  [[maybe_unused]] bool is_nontemporal) {
    apply(
        [&](int k) {
          // A vector that every column reads is cached, and its prefetches would only cost time.
          if (k >= F::input_count - F::matrix_count)
            Simd::prefetch(columns_[k] + offset + prefetch_bytes);
          return Simd::load(columns_[k] + offset);
        },
        [&](int k, Value value) {
          if constexpr (Simd::has_nontemporal_stores && !F::always_reads_output) {
            if (is_nontemporal) return Simd::store_nontemporal(columns_[k] + offset, value);
          }
          Simd::store(columns_[k] + offset, value);
        });
  }

  INLAY_SIMD_INLINE void apply_to_partial_vector(Index offset, Index byte_count) {
    const auto mask = Simd::make_mask(static_cast<int>(byte_count) / int{sizeof(Real)});
    apply([&](int k) { return Simd::load_padded(columns_[k] + offset, mask); },
          [&](int k, Value value) { Simd::store(columns_[k] + offset, value, mask); });
  }

  /// The offsets are in bytes.
  INLAY_SIMD_INLINE void run_contiguous(Index offset, Index end, CachePolicy policy) {
    const auto address = reinterpret_cast<std::uintptr_t>(columns_[F::input_count] + offset);
    const bool aligns = end - offset >= min_aligned_bytes && address % element_bytes == 0;
    Index head_bytes = aligns ? static_cast<Index>(-address % vector_bytes) : 0;
    // The head and the tail share one masked copy of the formula.
    while (true) {
      if (head_bytes == 0) {
        if (policy != CachePolicy::cached) {
          for (; offset + vector_bytes <= end; offset += vector_bytes) {
            apply_to_uncached_vector(offset, aligns && policy == CachePolicy::nontemporal);
          }
        }
        for (; offset + 2 * vector_bytes <= end; offset += 2 * vector_bytes) {
          apply_to_vector(offset);
          apply_to_vector(offset + vector_bytes);
        }
        if (offset == end) return;
      }
      const Index tail_bytes = end - offset < vector_bytes ? end - offset : vector_bytes;
      const Index byte_count = head_bytes > 0 ? head_bytes : tail_bytes;
      apply_to_partial_vector(offset, byte_count);
      offset += byte_count;
      head_bytes = 0;
    }
  }

  /// One element at a time, in every lane of a vector.
  INLAY_SIMD_INLINE void run_strided(const Loop& loop, Index begin, Index end) {
    Index strides[array_count];
    INLAY_SIMD_UNROLL
    for (int k = 0; k < array_count; ++k) strides[k] = loop.arrays[k].row_stride;
    const bool stores_real_part = F::has_real_output && loop.arrays[F::input_count].is_real;
    for (Index i = begin; i < end; ++i) {
      apply([&](int k) { return Math::broadcast(columns_[k] + i * strides[k]); },
            [&](int k, Value value) {
              Real* const element = reinterpret_cast<Real*>(columns_[k] + i * strides[k]);
              element[0] = value[0];
              if (Math::is_complex && !stores_real_part) element[1] = value[1];
            });
    }
  }

  Math math_;
  char* columns_[array_count];
  Value inputs_[array_count];
};

}  // namespace inlay::elementwise
