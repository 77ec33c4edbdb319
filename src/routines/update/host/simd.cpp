// Divides the part of a Loop that one thread runs into blocks for ColumnKernel.

#include "arch/simd_target.hpp"
#include "routines/update/host/kernel.hpp"
#include "routines/update/host/run_loop.hpp"

namespace inlay::elementwise {
namespace {

/// Shorter columns are joined, if the matrices are dense.
constexpr Index max_joined_column_bytes = 192;

/// A block of a row vector stays in L2 while all the columns use it.
constexpr Index row_block_bytes = 262144;

/// The cache lines of this many rows of a matrix in the other layout stay in L1.
constexpr Index transposed_block_rows = 128;

Index get_min(Index a, Index b) { return b < a ? b : a; }

bool is_row_vector(const Array& x) { return x.row_stride != 0 && x.col_stride == 0; }
bool is_column_vector(const Array& x) { return x.row_stride == 0 && x.col_stride != 0; }

template <class Isa, class Math>
class BlockedLoop {
  using Simd = typename Math::Simd;
  using Kernel = void (*)(const Loop&, CachePolicy policy);
  static constexpr Index element_bytes = Math::element_bytes;
  static constexpr Index buffer_size = buffer_bytes / element_bytes;

 public:
  BlockedLoop(Loop& loop, CachePolicy policy, char* scratch)
      : loop_(loop), policy_(policy), scratch_(scratch) {}

  void run() {
    for (int k = 0; k < loop_.input_count; ++k) {
      Array& x = loop_.arrays[k];
      if (x.is_real) __builtin_memcpy(x.constant, x.data, sizeof(typename Math::Real));
      if (x.is_real || x.data == nullptr) x.data = x.constant;
    }
    if (loop_.cols == 1) {
      select_kernel()(loop_, policy_);
    } else if (can_join_columns()) {
      run_joined_columns();
    } else {
      run_row_blocks();
    }
    if constexpr (Simd::has_nontemporal_stores) {
      if (policy_ == CachePolicy::nontemporal) Isa::store_fence();
    }
  }

 private:
  /// A vector whose array points to a copy in scratch.
  struct Buffered {
    const char* source;
    Index row_stride, col_stride;
    char* buffer;
  };

  Kernel select_kernel() const {
    unsigned invariant_mask = 0, strided_mask = 0;
    for (int k = 0; k < loop_.array_count; ++k) {
      const Array& x = loop_.arrays[k];
      if (x.row_stride == 0) invariant_mask |= 1U << k;
      if (x.row_stride != element_bytes || x.is_real) strided_mask |= 1U << k;
    }
    return with_formula(loop_.formula, invariant_mask, [&]<class F, unsigned Mask>() -> Kernel {
      using Columns = ColumnKernel<Isa, Math, F, Mask>;
      if ((strided_mask & ~Mask) == 0) return &Columns::template run<true>;
      return &Columns::template run<false>;
    });
  }

  void redirect_to_buffer(Array& x) {
    char* const buffer = scratch_ + buffered_count_ * buffer_stride;
    buffered_[buffered_count_++] = {x.data, x.row_stride, x.col_stride, buffer};
    x.data = buffer;
    x.row_stride = element_bytes;
    x.col_stride = 0;
  }

  static void gather(char* destination, const char* source, Index stride, Index count) {
    for (Index i = 0; i < count; ++i) {
      __builtin_memcpy(destination + i * element_bytes, source + i * stride, element_bytes);
    }
  }

  /// Repeats each of `count` elements to fill `column_bytes`.
  static void repeat_each(char* destination, const char* source, Index stride, Index count,
                          Index column_bytes) {
    for (Index offset = (column_bytes - 1) / Simd::bytes * Simd::bytes; offset >= 0;
         offset -= Simd::bytes) {
      // The excess of a store is overwritten by the next column's pass at offset 0.
      for (Index j = 0; j < count; ++j) {
        Simd::store(destination + j * column_bytes + offset, Math::broadcast(source + j * stride));
      }
    }
  }

  bool can_join_columns() const {
    const Index column_bytes = loop_.rows * element_bytes;
    if (loop_.part != Part::full || column_bytes > max_joined_column_bytes) return false;
    int vector_count = 0;
    for (int k = 0; k < loop_.array_count; ++k) {
      const Array& x = loop_.arrays[k];
      if (k < loop_.input_count && (is_row_vector(x) || is_column_vector(x))) {
        ++vector_count;
      } else if (x.col_stride != loop_.rows * x.row_stride) {
        return false;
      }
    }
    return vector_count <= buffer_count;
  }

  /// Treats several columns as one, with each vector expanded to a matrix in scratch.
  void run_joined_columns() {
    const Index rows = loop_.rows, cols = loop_.cols, column_bytes = rows * element_bytes;
    // A multiple of 16 columns is a whole number of cache lines.
    const Index block_cols = get_min(buffer_size / rows / 16 * 16, cols);
    for (int k = 0; k < loop_.input_count; ++k) {
      Array& x = loop_.arrays[k];
      if (is_row_vector(x) || is_column_vector(x)) redirect_to_buffer(x);
    }
    for (int v = 0; v < buffered_count_; ++v) {
      const Buffered& x = buffered_[v];
      if (x.row_stride == 0) continue;
      gather(x.buffer, x.source, x.row_stride, rows);
      for (Index filled = 1; filled < block_cols; filled *= 2) {
        __builtin_memcpy(x.buffer + filled * column_bytes, x.buffer,
                         get_min(filled, block_cols - filled) * column_bytes);
      }
    }
    for (int k = 0; k < loop_.array_count; ++k) loop_.arrays[k].col_stride *= block_cols;
    const Kernel kernel = select_kernel();
    for (Index first = 0, count = 0; first < cols; first += loop_.cols * count) {
      count = get_min(block_cols, cols - first);
      loop_.rows = count * rows;
      loop_.cols = (cols - first) / count;
      for (int v = 0; v < buffered_count_; ++v) {
        const Buffered& x = buffered_[v];
        if (x.col_stride == 0) continue;
        repeat_each(x.buffer, x.source + first * x.col_stride, x.col_stride, count, column_bytes);
        loop_.cols = 1;
      }
      kernel(loop_, policy_);
      for (int k = 0; k < loop_.array_count; ++k) {
        loop_.arrays[k].data += loop_.cols * loop_.arrays[k].col_stride;
      }
    }
  }

  /// Strided row vectors are packed in scratch, one block at a time.
  void run_row_blocks() {
    const Index rows = loop_.rows;
    Index block_rows = rows;
    unsigned buffered_mask = 0;
    for (int k = 0; k < loop_.array_count; ++k) {
      Array& x = loop_.arrays[k];
      if (is_row_vector(x) && x.row_stride != element_bytes && buffered_count_ < buffer_count) {
        redirect_to_buffer(x);
        buffered_mask |= 1U << k;
        block_rows = get_min(block_rows, buffer_size);
      } else if (is_row_vector(x)) {
        block_rows = get_min(block_rows, row_block_bytes / element_bytes);
      } else if (x.col_stride < x.row_stride) {
        block_rows = get_min(block_rows, transposed_block_rows);
      }
    }
    const Kernel kernel = select_kernel();
    for (Index first = 0; first < rows; first += block_rows) {
      loop_.rows = get_min(block_rows, rows - first);
      for (int v = 0; v < buffered_count_; ++v) {
        const Buffered& x = buffered_[v];
        gather(x.buffer, x.source + first * x.row_stride, x.row_stride, loop_.rows);
      }
      kernel(loop_, policy_);
      loop_.diagonal -= loop_.rows;
      for (int k = 0; k < loop_.array_count; ++k) {
        Array& x = loop_.arrays[k];
        if ((buffered_mask >> k & 1) == 0) x.data += loop_.rows * x.row_stride;
      }
    }
  }

  Loop& loop_;
  CachePolicy policy_;
  char* scratch_;
  Buffered buffered_[buffer_count];
  int buffered_count_ = 0;
};

}  // namespace

template <class Isa, class Real, bool IsComplex>
void run_loop(Loop& loop, CachePolicy policy, char* scratch) {
  BlockedLoop<Isa, VectorMath<Isa, Real, IsComplex>>(loop, policy, scratch).run();
}

template void run_loop<arch::SimdTarget, float, false>(Loop&, CachePolicy, char*);
template void run_loop<arch::SimdTarget, double, false>(Loop&, CachePolicy, char*);
template void run_loop<arch::SimdTarget, float, true>(Loop&, CachePolicy, char*);
template void run_loop<arch::SimdTarget, double, true>(Loop&, CachePolicy, char*);

}  // namespace inlay::elementwise
