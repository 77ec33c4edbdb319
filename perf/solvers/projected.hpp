#pragma once

// The small projected problems, which are solved on the host by the same code in every build.

#include <vector>

namespace perf {

/// A column-major matrix in host memory that it does not own.
struct HostMatrix {
  double* data;
  int rows, cols, stride;

  double& operator()(int i, int j) const { return data[i + j * stride]; }
};

/// Minimizes each column of G - H Y by Givens rotations, as the block Hessenberg matrix H grows.
class HessenbergLeastSquares {
 public:
  HessenbergLeastSquares(int width, int max_block_count);

  /// Starts with an empty H. G is the upper triangle of `initial`, above zeros.
  void restart(const HostMatrix& initial);

  /// Appends `width` columns to H, whose last block is upper triangular.
  void append(const HostMatrix& columns);

  double get_residual_norm(int column) const;
  void solve(const HostMatrix& y) const;

 private:
  struct Rotation {
    int upper_row, lower_row;
    double cosine, sine;
  };

  /// Rows of [H G] are contiguous, so that a rotation of a block vectorizes.
  double& at(int i, int j) { return elements_[i * row_length_ + j]; }
  double at(int i, int j) const { return elements_[i * row_length_ + j]; }
  void rotate_block(const Rotation& rotation, int first_column);

  int width_, first_g_column_, row_length_, column_count_ = 0;
  std::vector<double> elements_;
  std::vector<Rotation> rotations_;
};

/// The Rayleigh-Ritz step of LOBPCG on an orthonormal basis whose first `width` columns are the
/// current vectors. Stores the lowest `width` eigenvalues of the symmetric `projected`. The columns
/// of `coefficients` are orthonormal: `width` for the Ritz vectors, then any others for the search
/// directions.
void compute_ritz_pairs(const HostMatrix& projected, int width, double* eigenvalues,
                        const HostMatrix& coefficients);

}  // namespace perf
