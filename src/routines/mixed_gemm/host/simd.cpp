#include "arch/simd_target.hpp"
#include "arch/simd_widen.hpp"
#include "routines/gemm/host/pack.hpp"
#include "routines/mixed_gemm/host/kernels.hpp"

namespace inlay::host {
namespace {

/// The `Input` of a Packer.
template <class Isa>
struct FloatInput : arch::Widen<Isa, float> {
  INLAY_SIMD_INLINE static int make_mask(int count) { return count; }

  INLAY_SIMD_INLINE static double load_scalar(const char* source) {
    return *reinterpret_cast<const float*>(source);
  }
};

/// Both kernels read a few rows or columns at once, as sequential streams. Their remainders are
/// scalar, because a padding lane times an infinite x would raise invalid.
template <class Isa>
class WideningGemv {
 public:
  static void multiply_columns(const GemvBlock& block) {
    for (Index i = 0; i < block.rows; ++i) block.sums[i] = 0;
    Index l = 0;
    for (; l + stream_count <= block.depth; l += stream_count) add_columns<stream_count>(block, l);
    for (; l + 2 <= block.depth; l += 2) add_columns<2>(block, l);
    if (l < block.depth) add_columns<1>(block, l);
  }

  static void multiply_rows(const GemvBlock& block) {
    Index i = 0;
    for (; i + stream_count <= block.rows; i += stream_count) dot_rows<stream_count, 1>(block, i);
    for (; i < block.rows; ++i) dot_rows<1, 4>(block, i);
  }

 private:
  using Simd = arch::Simd<Isa, double>;
  using Vector = typename Simd::Vector;
  static constexpr int lanes = Simd::lanes;
  static constexpr int stream_count = 8;

  INLAY_SIMD_INLINE static Vector load(const float* source) {
    return FloatInput<Isa>::load(reinterpret_cast<const char*>(source));
  }

  INLAY_SIMD_INLINE static Vector load(const double* source) {
    return Simd::load(reinterpret_cast<const char*>(source));
  }

  /// Streams that lie within one page look like one irregular stream to the hardware prefetcher.
  INLAY_SIMD_INLINE static void prefetch_dense(const float* first, Index stride) {
    constexpr Index page_floats = 1024, line_floats = cache_line / sizeof(float);
    if (stride >= page_floats) return;
    for (Index offset = 0; offset < stream_count * stride; offset += line_floats) {
      Simd::prefetch(
          reinterpret_cast<const char*>(first + stream_count * stride + page_floats + offset));
    }
  }

  template <int Count>
  static void add_columns(const GemvBlock& block, Index first) {
    const Index stride = block.stride, rows = block.rows;
    const float* const a = block.a + first * stride;
    double* const sums = block.sums;
    if (2 * rows > stride) prefetch_dense(a, stride);
    Vector x[Count];
    INLAY_SIMD_UNROLL
    for (int l = 0; l < Count; ++l) x[l] = Simd::broadcast(block.x[first + l]);
    Index i = 0;
    for (; i + lanes <= rows; i += lanes) {
      Vector sum = load(a + i) * x[0];
      INLAY_SIMD_UNROLL
      for (int l = 1; l < Count; ++l) sum = Simd::fma(load(a + l * stride + i), x[l], sum);
      Simd::store(reinterpret_cast<char*>(sums + i), load(sums + i) + sum);
    }
    for (; i < rows; ++i) {
      double sum = a[i] * x[0][0];
      INLAY_SIMD_UNROLL
      for (int l = 1; l < Count; ++l) sum += a[l * stride + i] * x[l][0];
      sums[i] += sum;
    }
  }

  /// Each row has `ChainCount` accumulators, which hide the FMA latency.
  template <int Count, int ChainCount>
  static void dot_rows(const GemvBlock& block, Index first) {
    const Index stride = block.stride, depth = block.depth;
    const float* const a = block.a + first * stride;
    if (2 * depth > stride) prefetch_dense(a, stride);
    Vector sums[Count][ChainCount] = {};
    Index l = 0;
    for (; l + ChainCount * lanes <= depth; l += ChainCount * lanes) {
      INLAY_SIMD_UNROLL
      for (int e = 0; e < Count * ChainCount; ++e) {
        const Index offset = l + e % ChainCount * lanes;
        Vector& sum = sums[e / ChainCount][e % ChainCount];
        sum = Simd::fma(load(a + e / ChainCount * stride + offset), load(block.x + offset), sum);
      }
    }
    INLAY_SIMD_UNROLL
    for (int i = 0; i < Count; ++i) {
      for (int chain = 1; chain < ChainCount; ++chain) sums[i][0] += sums[i][chain];
      double sum = sums[i][0][0];
      for (int lane = 1; lane < lanes; ++lane) sum += sums[i][0][lane];
      for (Index tail = l; tail < depth; ++tail) sum += a[i * stride + tail] * block.x[tail];
      block.sums[first + i] = sum;
    }
  }
};

}  // namespace

template <class Isa>
WideningKernels get_widening_kernels() {
  return {&Packer<arch::Simd<Isa, double>, 1, FloatInput<Isa>>::pack,
          &WideningGemv<Isa>::multiply_columns, &WideningGemv<Isa>::multiply_rows};
}

template WideningKernels get_widening_kernels<arch::SimdTarget>();

}  // namespace inlay::host
