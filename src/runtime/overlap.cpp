#include "runtime/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <numeric>

namespace inlay {
namespace {

Index start_of(const Matrix& x) { return reinterpret_cast<std::intptr_t>(x.data); }

/// The bytes of a matrix.
struct Footprint {
  Index start;
  Index element;
  std::array<Index, 3> last;    // the highest index in each dimension
  std::array<Index, 3> stride;  // 0 where there is only one index

  explicit Footprint(const Matrix& x)
      : start(start_of(x)),
        element(static_cast<Index>(size_of(x.type))),
        last{x.rows - 1, x.cols - 1, x.batch - 1},
        stride{x.row_stride, x.col_stride, x.batch_stride} {
    for (int d = 0; d < 3; ++d) stride[d] *= last[d] > 0 ? element : 0;
  }

  /// The length of the run that it covers when addresses are taken modulo `period`.
  Index span(Index period) const {
    Index bytes = element;
    for (int d = 0; d < 3; ++d) bytes += last[d] * (stride[d] % period);
    return bytes;
  }
};

bool apart_modulo(const Footprint& x, const Footprint& y, Index period) {
  const Index gap = ((y.start - x.start) % period + period) % period;
  return x.span(period) <= gap && gap + y.span(period) <= period;
}

/// Whether two axes of one array reach an address twice.
[[gnu::always_inline]] inline bool collide(Index rows, Index row_stride, Index cols,
                                           Index col_stride) {
  if ((rows > 1 && row_stride == 0) || (cols > 1 && col_stride == 0)) return true;
  if (rows == 1 || cols == 1) return false;
  if (col_stride >= row_stride * rows || row_stride >= col_stride * cols) return false;
  const Index common = std::gcd(row_stride, col_stride);
  return col_stride / common < rows && row_stride / common < cols;
}

/// The same for three axes, of which no two collide.
bool collide_in_three_axes(const Matrix& x) {
  struct Axis {
    Index extent, stride;
  };
  std::array<Axis, 3> axes{
      {{x.rows, x.row_stride}, {x.cols, x.col_stride}, {x.batch, x.batch_stride}}};
  if (x.rows == 1 || x.cols == 1) return false;
  std::ranges::sort(axes, {}, &Axis::stride);
  const auto get_span = [](const Axis& axis) { return (axis.extent - 1) * axis.stride; };
  if (axes[2].stride > get_span(axes[0]) + get_span(axes[1])) return false;

  // Search the two shortest axes for an offset that is a whole number of steps along the third.
  std::ranges::sort(axes, {}, &Axis::extent);
  const auto& [first, second, third] = axes;
  for (Index i = 1; i < first.extent; ++i) {
    for (Index j = 1 - second.extent; j < second.extent; ++j) {
      const Index offset = std::abs(i * first.stride + j * second.stride);
      if (offset % third.stride == 0 && offset <= get_span(third)) return true;
    }
  }
  return false;
}

/// For matrices whose address ranges intersect.
[[gnu::noinline]] bool may_interlock(const Matrix& x, const Matrix& y) {
  const Footprint first(x);
  const Footprint second(y);
  Index common = 0;
  for (const Index stride : {first.stride[0], first.stride[1], first.stride[2], second.stride[0],
                             second.stride[1], second.stride[2]}) {
    if (stride != 0 && apart_modulo(first, second, stride)) return false;
    common = std::gcd(common, stride);
  }
  return common == 0 || !apart_modulo(first, second, common);
}

/// Whether `x` ends before `address`.
bool ends_before(const Matrix& x, Index address) {
  const Index last =
      (x.rows - 1) * x.row_stride + (x.cols - 1) * x.col_stride + (x.batch - 1) * x.batch_stride;
  return start_of(x) + (last + 1) * static_cast<Index>(size_of(x.type)) <= address;
}

}  // namespace

bool may_overlap(const Matrix& x, const Matrix& y) {
  if (x.empty() || y.empty()) return false;
  return !ends_before(x, start_of(y)) && !ends_before(y, start_of(x)) && may_interlock(x, y);
}

bool may_share_elements(const Matrix& x, const Matrix& y) {
  if (!may_overlap(x, y)) return false;
  if (x.cols * x.batch > 1 || y.cols * y.batch > 1) return true;
  const Footprint first(x), second(y);
  for (Index i = 0; i < x.rows; ++i) {
    // Of y's elements that start before this one ends, only the last can reach into it.
    const Index end = first.start + i * first.stride[0] + first.element - second.start;
    if (end <= 0) continue;
    const Index j = std::min((end - 1) / std::max<Index>(second.stride[0], 1), second.last[0]);
    if (j * second.stride[0] + second.element > end - first.element) return true;
  }
  return false;
}

bool overlaps_itself(const Matrix& x) {
  if (x.empty()) return false;
  if (x.batch == 1) return collide(x.rows, x.row_stride, x.cols, x.col_stride);
  return collide(x.rows, x.row_stride, x.cols, x.col_stride) ||
         collide(x.rows, x.row_stride, x.batch, x.batch_stride) ||
         collide(x.cols, x.col_stride, x.batch, x.batch_stride) || collide_in_three_axes(x);
}

}  // namespace inlay
