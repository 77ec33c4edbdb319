#include <ostream>

#include "inlay/device.hpp"
#include "inlay/matrix.hpp"

namespace inlay {

std::ostream& operator<<(std::ostream& stream, Type type) {
  constexpr const char* names[] = {"f32", "f64", "c32", "c64", "f16", "bf16", "i32", "i64"};
  return stream << names[static_cast<int>(type)];
}

std::ostream& operator<<(std::ostream& stream, Backend backend) {
  constexpr const char* names[] = {"host", "cuda", "hip"};
  return stream << names[static_cast<int>(backend)];
}

std::ostream& operator<<(std::ostream& stream, Part part) {
  static constexpr const char* names[] = {"full", "lower", "upper", "strictly lower",
                                          "strictly upper"};
  return stream << names[static_cast<int>(part)];
}

std::ostream& operator<<(std::ostream& stream, const Matrix& matrix) {
  stream << (matrix.conjugate ? "conjugated " : "") << matrix.rows << " x " << matrix.cols
         << " with strides " << matrix.row_stride << ", " << matrix.col_stride;
  if (matrix.batch != 1)
    stream << " in a batch of " << matrix.batch << " with stride " << matrix.batch_stride;
  return stream;
}

}  // namespace inlay
