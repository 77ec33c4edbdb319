#include "inlay/gemm.hpp"

#include "inlay/batched_gemm.hpp"
#include "inlay/error.hpp"
#include "inlay/gemv.hpp"
#include "runtime/modes.hpp"

namespace inlay::detail {
namespace {

/// Only the first character is read: Tpetra passes no terminator.
[[gnu::always_inline]] inline Matrix apply_transpose(const char* caller, const char* argument,
                                                     const char* trans, const Matrix& x) {
  const char mode = parse_mode(caller, argument, trans, "NTC");
  const bool plain = mode == 'N', conjugates = mode == 'C';
  return {x.data,
          plain ? x.rows : x.cols,
          plain ? x.cols : x.rows,
          plain ? x.row_stride : x.col_stride,
          plain ? x.col_stride : x.row_stride,
          plain ? x.conjugate : conjugates && is_complex(x.type),
          x.type,
          x.batch,
          x.batch_stride};
}

/// Every member is initialized, which avoids zeroing the struct first.
[[gnu::always_inline]] inline Problem make_product(const char* caller, Scalar alpha,
                                                   const Matrix& a, const Matrix& b, Scalar beta,
                                                   const Matrix& c) {
  return {caller, a, b, c, alpha, beta, false, nullptr, false, Part::full};
}

}  // namespace

Problem gemm_problem(const char* caller, const char* trans_a, const char* trans_b, Scalar alpha,
                     const Matrix& a, const Matrix& b, Scalar beta, const Matrix& c) {
  const Matrix op_a = apply_transpose(caller, "transA", trans_a, a);
  const Matrix op_b = apply_transpose(caller, "transB", trans_b, b);
  if (op_a.rows != c.rows || op_b.cols != c.cols || op_a.cols != op_b.rows) {
    fail(caller, ": the extents do not match: A is ", a.rows, " x ", a.cols, " with transA ",
         trans_a[0], ", B is ", b.rows, " x ", b.cols, " with transB ", trans_b[0], ", and C is ",
         c.rows, " x ", c.cols);
  }
  return make_product(caller, alpha, op_a, op_b, beta, c);
}

Problem batched_problem(Problem items) {
  items.is_batched = true;
  const Index count = items.c.batch;
  if ((items.a.batch != count && items.a.batch != 1) ||
      (items.b.batch != count && items.b.batch != 1)) {
    fail(items.caller, ": the batches do not match: A has ", items.a.batch, " items, B has ",
         items.b.batch, ", and C has ", count);
  }
  for (Matrix* operand : {&items.a, &items.b, &items.c}) {
    if (operand->batch == 1) operand->batch_stride = 0;
    operand->batch = count;
  }
  return items;
}

Problem gemv_problem(const char* caller, const char* trans, Scalar alpha, const Matrix& a,
                     const Matrix& x, Scalar beta, const Matrix& y) {
  // Kokkos Kernels' gemv, unlike its gemm, also takes H for C.
  const bool hermitian = trans != nullptr && (trans[0] == 'H' || trans[0] == 'h');
  const Matrix op_a = apply_transpose(caller, "trans", hermitian ? "C" : trans, a);
  if (op_a.rows != y.rows || op_a.cols != x.rows) {
    fail(caller, ": the extents do not match: A is ", a.rows, " x ", a.cols, " with trans ",
         trans[0], ", x has ", x.rows, " elements, and y has ", y.rows);
  }
  return make_product(caller, alpha, op_a, x, beta, y);
}

}  // namespace inlay::detail
