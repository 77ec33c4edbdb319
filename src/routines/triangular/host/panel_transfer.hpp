#pragma once

// Copies between a matrix with any strides and a buffer with contiguous rows, which are padded to
// whole vectors. The linkage rule of arch/simd.hpp applies.

#include "arch/simd_narrow.hpp"
#include "routines/triangular/host/elements.hpp"

namespace inlay::triangular {

/// Strides are in bytes, and `row_stride` may be negative.
struct PanelTransfer {
  char* matrix;
  Index row_stride, col_stride;
  Index rows, cols;
  char* buffer;
  Index buffer_stride;
};

/// Lanes beyond the last column hold quiet NaNs or copies of other columns, so arithmetic on them
/// raises no new exception.
template <class Element, bool Stores>
class PanelCopier {
 public:
  /// By reference: an argument on the stack is copied with wide loads, which defeat store
  /// forwarding.
  [[gnu::noinline]] static void copy(const PanelTransfer& given) {
    PanelTransfer transfer = given;
    if (transfer.col_stride == element_bytes) {
      Index i = 0;
      for (; i + 4 <= transfer.rows; i += 4) copy_rows<4>(transfer, i);
      INLAY_SIMD_NO_UNROLL
      for (; i < transfer.rows; ++i) copy_rows<1>(transfer, i);
      return;
    }
    if (transfer.row_stride < 0) {
      transfer.matrix += (transfer.rows - 1) * transfer.row_stride;
      transfer.buffer += (transfer.rows - 1) * transfer.buffer_stride;
      transfer.row_stride = -transfer.row_stride;
      transfer.buffer_stride = -transfer.buffer_stride;
    }
    if (transfer.row_stride != element_bytes || transfer.rows < piece_rows)
      return copy_elements(transfer);
    const Index full_count = transfer.cols / lanes;
    if (full_count > 0) transpose(transfer, 0, full_count, lanes);
    if (transfer.cols % lanes > 0) transpose(transfer, full_count, 1, transfer.cols % lanes);
  }

 private:
  using Real = typename Element::Real;
  using Simd = typename Element::Simd;
  using Vector = typename Element::Vector;
  using Lanes = std::make_integer_sequence<int, Simd::lanes>;
  static constexpr int lanes = Element::lanes;
  static constexpr int component_count = Element::component_count;
  static constexpr Index element_bytes = Element::bytes;

  /// Shuffles within 16-byte pieces are the cheapest, so loads and stores move whole pieces.
  static constexpr int piece_rows = 16 / element_bytes;
  static constexpr int piece_reals = 16 / sizeof(Real);

  /// Copies `Count` contiguous rows from `first` on.
  template <int Count>
  INLAY_SIMD_INLINE static void copy_rows(const PanelTransfer transfer, Index first) {
    char* row = transfer.matrix + first * transfer.row_stride;
    char* buffer = transfer.buffer + first * transfer.buffer_stride;
    const auto copy_vectors = [&](auto... mask) __attribute__((always_inline)) {
      INLAY_SIMD_UNROLL
      for (int i = 0; i < Count; ++i) {
        char* const in_matrix = row + i * transfer.row_stride;
        char* const in_buffer = buffer + i * transfer.buffer_stride;
        Vector x = Stores ? Simd::load(in_buffer) : Simd::load(in_matrix, mask...);
        ((x = Stores ? x : Simd::pad(x, mask)), ...);
        Simd::keep_in_register(x);  // or the loop becomes a call of memcpy
        Stores ? Simd::store(in_matrix, x, mask...) : Simd::store(in_buffer, x);
      }
      row += Simd::bytes;
      buffer += Simd::bytes;
    };
    Index count = transfer.cols;
    INLAY_SIMD_NO_UNROLL
    for (; count >= lanes; count -= lanes) copy_vectors();
    if (count > 0) copy_vectors(Simd::make_mask(count * component_count));
  }

  static void copy_elements(const PanelTransfer transfer) {
    const Index end = Stores ? transfer.cols : (transfer.cols + lanes - 1) / lanes * lanes;
    for (Index i = 0; i < transfer.rows; ++i) {
      char* const row = transfer.matrix + i * transfer.row_stride;
      char* buffer = transfer.buffer + i * transfer.buffer_stride;
      INLAY_SIMD_NO_UNROLL
      for (Index j = 0; j < end; ++j, buffer += element_bytes) {
        char* const element = row + (j < transfer.cols ? j : 0) * transfer.col_stride;
        __builtin_memcpy(Stores ? element : buffer, Stores ? buffer : element, element_bytes);
      }
    }
  }

  /// For contiguous columns: `count` vectors from index `first`, of `column_count` columns each.
  INLAY_SIMD_INLINE static void transpose(const PanelTransfer transfer, Index first, Index count,
                                          int column_count) {
    const Index last_row = transfer.rows - piece_rows;
    for (Index v = first; v < first + count; ++v) {
      char* const columns = transfer.matrix + v * lanes * transfer.col_stride;
      char* const buffer = transfer.buffer + v * Simd::bytes;
      const auto transpose_at = [&](Index row) __attribute__((always_inline)) {
        transpose_pieces({columns + row * element_bytes, transfer.col_stride, column_count},
                         buffer + row * transfer.buffer_stride, transfer.buffer_stride);
      };
      INLAY_SIMD_NO_UNROLL
      for (Index row = 0; row < last_row; row += piece_rows) transpose_at(row);
      transpose_at(last_row);  // may overlap the previous piece
    }
  }

  struct Columns {
    char* data;
    Index stride;
    int count;
  };

  INLAY_SIMD_INLINE static void transpose_pieces(Columns columns, char* buffer,
                                                 Index buffer_stride) {
    Vector x[piece_rows];
    INLAY_SIMD_UNROLL
    for (int i = 0; i < piece_rows; ++i)
      x[i] = Stores ? Simd::load(buffer + i * buffer_stride) : load_pieces<lanes>(columns, i);
    if constexpr (piece_rows > 1) transpose_within_pieces(x);
    INLAY_SIMD_UNROLL
    for (int i = 0; i < piece_rows; ++i)
      Stores ? store_pieces<lanes>(columns, i, x[i])
             : Simd::store(buffer + i * buffer_stride, x[i]);
  }

  INLAY_SIMD_INLINE static void transpose_within_pieces(Vector (&x)[piece_rows]) {
    INLAY_SIMD_UNROLL
    for (int round = 1; round < piece_rows; round *= 2) {
      Vector y[piece_rows];
      INLAY_SIMD_UNROLL
      for (int i = 0; i < piece_rows / 2; ++i) {
        y[2 * i] = unpack<0>(x[i], x[i + piece_rows / 2], Lanes());
        y[2 * i + 1] = unpack<1>(x[i], x[i + piece_rows / 2], Lanes());
      }
      INLAY_SIMD_UNROLL
      for (int i = 0; i < piece_rows; ++i) x[i] = y[i];
    }
  }

  /// Interleaves the elements in the lower or upper half of each piece of x and y.
  template <int Half, int... Lane>
  INLAY_SIMD_INLINE static Vector unpack(Vector x, Vector y,
                                         std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(
        x, y,
        (Lane / piece_reals * piece_reals + Half * piece_reals / 2 +
         Lane % piece_reals / (2 * component_count) * component_count + Lane % component_count +
         Lane / component_count % 2 * Simd::lanes)...);
  }

  template <int First, class Part, int... Lane>
  INLAY_SIMD_INLINE static auto select_lanes(Part x, Part y,
                                             std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(x, y, (First + Lane)...);
  }

  /// `Count` elements: a piece of column `first`, and of every `piece_rows`th column after it.
  template <int Count>
  INLAY_SIMD_INLINE static auto load_pieces(Columns columns, int first) {
    if constexpr (Count == piece_rows) {
      typename arch::Lanes<Real, 16>::Vector piece;
      __builtin_memcpy(&piece, columns.data + (first < columns.count ? first : 0) * columns.stride,
                       sizeof(piece));
      return piece;
    } else {
      return select_lanes<0>(load_pieces<Count / 2>(columns, first),
                             load_pieces<Count / 2>(columns, first + Count / 2),
                             std::make_integer_sequence<int, Count * component_count>());
    }
  }

  template <int Count, class Part>
  INLAY_SIMD_INLINE static void store_pieces(Columns columns, int first, Part x) {
    if constexpr (Count == piece_rows) {
      if (first < columns.count)
        __builtin_memcpy(columns.data + first * columns.stride, &x, sizeof(x));
    } else {
      constexpr int half = Count / 2 * component_count;
      constexpr std::make_integer_sequence<int, half> half_lanes;
      store_pieces<Count / 2>(columns, first, select_lanes<0>(x, x, half_lanes));
      store_pieces<Count / 2>(columns, first + Count / 2, select_lanes<half>(x, x, half_lanes));
    }
  }
};

}  // namespace inlay::triangular
