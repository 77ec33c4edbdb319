#include "arch/simd.hpp"

#include "arch/simd_target.hpp"
#include "routines/orthogonalize/host/kernels.hpp"

namespace inlay::orthogonalization {
namespace {

template <class Isa, class Real>
class TileKernels {
  using Simd = arch::Simd<Isa, Real>;
  using Vector = typename Simd::Vector;
  using Tile = HostTile<Real>;
  static constexpr int lanes = Simd::lanes;

  // A register block has 12 accumulators.
  static constexpr int block_width = 4, block_vectors = 3;

  /// The columns that are streamed together. More would exceed the associativity of L1.
  static constexpr int stream_count = 8;

 public:
  static void pack(const Real* source, std::ptrdiff_t row_stride, int row_count, int count,
                   Real* packed, std::ptrdiff_t pitch) {
    const bool has_pairs = count == 2 && row_stride == 2;
    const int vector_rows = has_pairs || count >= lanes ? row_count / lanes * lanes : 0;
    for (int row = 0; has_pairs && row < vector_rows; row += lanes) {
      const Vector pairs[] = {load(source + 2 * row), load(source + 2 * row + lanes)};
      store(packed + row, Simd::template deinterleave<1, 0>(pairs));
      store(packed + pitch + row, Simd::template deinterleave<1, 1>(pairs));
    }
    for (int row = 0; !has_pairs && row < vector_rows; row += lanes) {
      for (int next = 0; next < count; next += lanes) {
        const int first = next + lanes <= count ? next : count - lanes;  // The last block overlaps.
        Vector block[lanes];
        INLAY_SIMD_UNROLL
        for (int v = 0; v < lanes; ++v) block[v] = load(source + (row + v) * row_stride + first);
        transpose(block);
        INLAY_SIMD_UNROLL
        for (int v = 0; v < lanes; ++v) store(packed + (first + v) * pitch + row, block[v]);
      }
    }
    for (int c = 0; c < count; ++c) {
      for (int row = vector_rows; row < row_count; ++row) {
        packed[c * pitch + row] = source[row * row_stride + c];
      }
    }
  }

  static void add_projection(const Tile& tile, const Real* coefficients) {
    for (int first = 0; first < tile.depth; first += stream_count) {
      const int count = tile.depth - first < stream_count ? tile.depth - first : stream_count;
      for_each_block(tile, [&]<int Width>(int j, Prefetcher prefetcher) {
        add_block<Width>(tile, first, count, j, coefficients + first * tile.width + j, prefetcher);
      });
    }
  }

  static void solve(const Tile& tile, const Real* triangle, int pitch) {
    for (int j = 0; j < tile.width; ++j) {
      const Vector reciprocal = Simd::broadcast(triangle[j * pitch + j]);
      Real* const column = tile.columns[tile.depth + j];
      for (int row = 0; row < tile.row_count; row += block_vectors * lanes) {
        Vector sums[block_vectors];
        INLAY_SIMD_UNROLL
        for (int v = 0; v < block_vectors; ++v) sums[v] = load(column + row + v * lanes);
        for (int i = 0; i < j; ++i) {
          const Vector factor = Simd::broadcast(-triangle[i * pitch + j]);
          const Real* const solved = tile.columns[tile.depth + i] + row;
          INLAY_SIMD_UNROLL
          for (int v = 0; v < block_vectors; ++v) {
            sums[v] = Simd::fma(load(solved + v * lanes), factor, sums[v]);
          }
        }
        INLAY_SIMD_UNROLL
        for (int v = 0; v < block_vectors; ++v)
          store(column + row + v * lanes, sums[v] * reciprocal);
      }
    }
  }

  static void add_products(const Tile& tile, Real* sums) {
    constexpr int group_size = 12;  // A multiple of each block's height
    const int column_count = tile.depth + tile.width;
    for (int first = 0; first < column_count; first += group_size) {
      for_each_block(tile, [&]<int Width>(int j, Prefetcher prefetcher) {
        constexpr int height = Width == block_width ? 3 : 4;
        for (int i = first; i < first + group_size && i < column_count; i += height) {
          multiply_block<height, Width>(tile, i, j, sums, prefetcher);
        }
      });
    }
  }

 private:
  INLAY_SIMD_INLINE static Vector load(const Real* source) {
    return Simd::load(reinterpret_cast<const char*>(source));
  }
  INLAY_SIMD_INLINE static void store(Real* destination, Vector value) {
    Simd::store(reinterpret_cast<char*>(destination), value);
  }

  template <int Group = 1>
  INLAY_SIMD_INLINE static void transpose(Vector (&block)[lanes]) {
    INLAY_SIMD_UNROLL
    for (int v = 0; v < lanes; ++v) {
      if ((v & Group) != 0) continue;
      const Vector even = Simd::template interleave<Group, 0>(block[v], block[v | Group]);
      block[v | Group] = Simd::template interleave<Group, 1>(block[v], block[v | Group]);
      block[v] = even;
    }
    if constexpr (2 * Group < lanes) transpose<2 * Group>(block);
  }

  /// Spreads the prefetches of some columns evenly over the rows of a tile, so that memory stays
  /// busy while the cores compute.
  struct Prefetcher {
    static constexpr int fraction_bits = 8;

    int offset;
    int bytes_per_row;  ///< In fixed point
    int done_bytes = 0;

    INLAY_SIMD_INLINE void advance_to(int row, const char* const* addresses, int count) {
      for (; done_bytes << fraction_bits < row * bytes_per_row; done_bytes += 64) {
        for (int c = 0; c < count; ++c) {
          Simd::prefetch(addresses[c] + offset + done_bytes);
        }
      }
    }
  };

  /// Calls `function<Width>(j, prefetcher)` for each block of the panel's columns.
  template <class Function>
  INLAY_SIMD_INLINE static void for_each_block(const Tile& tile, const Function& function) {
    const int share = tile.prefetch_bytes / ((tile.width + block_width - 1) / block_width);
    Prefetcher prefetcher{tile.prefetch_offset,
                          (share << Prefetcher::fraction_bits) / tile.row_count};
    for (int j = 0; j < tile.width; j += block_width, prefetcher.offset += share) {
      const int width = tile.width - j;
      if (width >= 4) function.template operator()<4>(j, prefetcher);
      if (width == 3) function.template operator()<3>(j, prefetcher);
      if (width == 2) function.template operator()<2>(j, prefetcher);
      if (width == 1) function.template operator()<1>(j, prefetcher);
    }
  }

  template <int Width>
  [[gnu::noinline]] static void add_block(const Tile& tile, int first, int count, int j,
                                          const Real* coefficients, Prefetcher prefetcher) {
    Real* const* const sources = tile.columns + first;
    Real* const* const targets = tile.columns + tile.depth + j;
    const int row_count = tile.row_count, pitch = tile.width;
    // The panel's own columns follow the last group.
    const int prefetch_count = first + count == tile.depth ? count + pitch : count;
    for (int row = 0; row < row_count; row += block_vectors * lanes) {
      prefetcher.advance_to(row + block_vectors * lanes, tile.prefetch_addresses + first,
                            prefetch_count);
      Vector sums[Width][block_vectors];
      INLAY_SIMD_UNROLL
      for (int e = 0; e < Width * block_vectors; ++e) {
        const int w = e / block_vectors, v = e % block_vectors;
        sums[w][v] = load(targets[w] + row + v * lanes);
      }
      const Real* factors = coefficients;
      INLAY_SIMD_NO_UNROLL
      for (int l = 0; l < count; ++l, factors += pitch) {
        Vector values[block_vectors];
        INLAY_SIMD_UNROLL
        for (int v = 0; v < block_vectors; ++v) values[v] = load(sources[l] + row + v * lanes);
        INLAY_SIMD_UNROLL
        for (int e = 0; e < Width * block_vectors; ++e) {
          const int w = e / block_vectors, v = e % block_vectors;
          sums[w][v] = Simd::fma(values[v], Simd::broadcast(factors[w]), sums[w][v]);
        }
      }
      INLAY_SIMD_UNROLL
      for (int e = 0; e < Width * block_vectors; ++e) {
        const int w = e / block_vectors, v = e % block_vectors;
        store(targets[w] + row + v * lanes, sums[w][v]);
      }
    }
  }

  /// Past the last column of Z it repeats that one, into the padding of `sums`.
  template <int Height, int Width>
  [[gnu::noinline]] static void multiply_block(const Tile& tile, int i, int j, Real* sums,
                                               Prefetcher prefetcher) {
    static_assert(Height <= sum_row_padding + 1);
    const int last = tile.depth + tile.width - 1, row_count = tile.row_count;
    const int prefetch_count = last - i < Height ? last - i + 1 : Height;
    const Real* left[Height];
    const Real* right[Width];
    INLAY_SIMD_UNROLL
    for (int h = 0; h < Height; ++h) left[h] = tile.columns[i + h < last ? i + h : last];
    INLAY_SIMD_UNROLL
    for (int w = 0; w < Width; ++w) right[w] = tile.columns[tile.depth + j + w];

    Vector block[Height][Width] = {};
    for (int first = 0; first < row_count; first += block_vectors * lanes) {
      prefetcher.advance_to(first + block_vectors * lanes, tile.prefetch_addresses + i,
                            prefetch_count);
      INLAY_SIMD_UNROLL
      for (int v = 0; v < block_vectors; ++v) {
        const std::ptrdiff_t row = std::ptrdiff_t{first} + v * lanes;
        Vector values[Height];
        INLAY_SIMD_UNROLL
        for (int h = 0; h < Height; ++h) {
          values[h] = load(left[h] + row);
          Simd::keep_in_register(values[h]);
        }
        INLAY_SIMD_UNROLL
        for (int w = 0; w < Width; ++w) {
          Vector factor = load(right[w] + row);
          Simd::keep_in_register(factor);
          INLAY_SIMD_UNROLL
          for (int h = 0; h < Height; ++h) block[h][w] = Simd::fma(values[h], factor, block[h][w]);
        }
      }
    }
    const int pitch = tile.width;
    INLAY_SIMD_UNROLL
    for (int e = 0; e < Height * Width; ++e) {
      Real* const sum = sums + std::ptrdiff_t{(i + e / Width) * pitch + j + e % Width} * lanes;
      store(sum, load(sum) + block[e / Width][e % Width]);
    }
  }
};

}  // namespace

template <class Isa, class Real>
constinit const HostKernels<Real> HostKernelTable<Isa, Real>::kernels{
    arch::Simd<Isa, Real>::lanes, &TileKernels<Isa, Real>::pack,
    &TileKernels<Isa, Real>::add_projection, &TileKernels<Isa, Real>::solve,
    &TileKernels<Isa, Real>::add_products};

template struct HostKernelTable<arch::SimdTarget, float>;
template struct HostKernelTable<arch::SimdTarget, double>;

}  // namespace inlay::orthogonalization
