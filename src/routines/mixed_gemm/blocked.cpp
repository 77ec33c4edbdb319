#include "routines/mixed_gemm/blocked.hpp"

#include "inlay/dispatch.hpp"
#include "inlay/workspace.hpp"
#include "routines/gemm/tile_grid.hpp"
#include "routines/mixed_gemm/routine_traits.hpp"

namespace inlay {

// In a unity build, this keeps dispatch.cpp's definition from instantiating it.
extern template struct detail::Dispatcher<Problem>;

namespace {

Type get_real_type(Type type) { return type == Type::c32 ? Type::f32 : Type::f64; }

bool has_real_view(const Matrix& x) {
  return !is_complex(x.type) || x.cols == 1 || x.col_stride == 1;
}

Matrix get_real_view(const Matrix& x) {
  if (!is_complex(x.type)) return x;
  return {x.data, x.rows, 2 * x.cols, 2 * x.row_stride, 1, false, get_real_type(x.type)};
}

/// A block in workspace, in the layout of the operand that it stands for. Columns 2 j and 2 j + 1
/// of its real matrix are the parts of complex column j.
class StagedBlock {
 public:
  StagedBlock(const Matrix& operand, Type type, char* data)
      : operand_(operand),
        is_row_major_(operand.row_major()),
        real_{data,  operand.rows,       get_component_count(type) * operand.cols, 1, 1,
              false, get_real_type(type)} {
    if (is_row_major_) {
      real_.row_stride = pad_leading_dimension(real_.cols);
    } else {
      real_.col_stride = pad_leading_dimension(real_.rows);
    }
    split_ = {data, real_.row_stride, get_component_count(type) * real_.col_stride,
              real_.col_stride};
  }

  /// For either layout.
  static std::size_t get_max_bytes(Index rows, Index cols, Type type) {
    const Index real_cols = get_component_count(type) * cols;
    return detail::round_up(size_of(get_real_type(type)) * pad_leading_dimension(rows) *
                                pad_leading_dimension(real_cols),
                            256);
  }

  const Matrix& get_real_matrix() const { return real_; }

  Conversion make_load() const {
    return transpose_if_row_major(
        {SplitMatrix::of(operand_), split_, operand_.rows, operand_.cols});
  }

  Conversion make_store(Scalar alpha, Scalar beta, bool conjugates) const {
    return transpose_if_row_major(
        {split_, SplitMatrix::of(operand_), operand_.rows, operand_.cols, alpha, beta, conjugates});
  }

 private:
  /// Long rows and columns are aligned for vector loads. Short ones stay dense.
  static Index pad_leading_dimension(Index extent) {
    return extent < 64 ? extent : detail::round_up(extent, 4);
  }

  Conversion transpose_if_row_major(const Conversion& c) const {
    if (!is_row_major_) return c;
    return {c.from.transposed(), c.to.transposed(), c.cols, c.rows, c.alpha, c.beta, c.conjugates};
  }

  Matrix operand_;
  bool is_row_major_;
  Matrix real_;
  SplitMatrix split_{};
};

/// The workspace of each operand for blocks of `plan`, or 0 if the real GEMM takes it as it is.
struct BlockBytes {
  std::size_t a = 0, b = 0, c = 0;

  BlockBytes(const MixedProblem& problem, const Plan& plan) {
    const Type type = problem.c.type;
    const bool widens = !is_complex(type);
    if (widens) a = StagedBlock::get_max_bytes(plan.tile_m, plan.tile_k, type);
    if (widens || !has_real_view(problem.b)) {
      b = StagedBlock::get_max_bytes(plan.tile_k, plan.tile_n, type);
    }
    // In C, the sum of each block of k would be rounded at the magnitude of beta C.
    if (!has_real_view(problem.c) || problem.alpha.imag != 0 || problem.beta.imag != 0 ||
        problem.b.conjugate || plan.tile_k < problem.k()) {
      c = StagedBlock::get_max_bytes(plan.tile_m, plan.tile_n, type);
    }
  }

  std::size_t get_total() const { return a + b + c; }
};

}  // namespace

std::optional<Plan> BlockedMixedGemm::make_plan(const BasicCall<Op>& call) const {
  const MixedProblem& problem = call.problem;
  // The real GEMM keeps half of the cap.
  const std::size_t max_bytes = detail::min(max_workspace_bytes, call.workspace_cap / 2);
  Plan plan{.tile_m = problem.m(), .tile_n = problem.n(), .tile_k = problem.k()};
  while (true) {
    const BlockBytes bytes(problem, plan);
    plan.workspace_bytes = bytes.get_total();
    if (plan.workspace_bytes <= max_bytes) return plan;
    if (plan.workspace_bytes <= 4096 * size_of(problem.c.type)) return std::nullopt;
    // Halve the longest extent that takes workspace.
    Index* longest = &plan.tile_n;
    if (bytes.a + bytes.c > 0 && plan.tile_m > *longest) longest = &plan.tile_m;
    if (bytes.a + bytes.b > 0 && plan.tile_k > *longest) longest = &plan.tile_k;
    *longest = detail::round_up(detail::ceil_div(*longest, 2), *longest > 512 ? 128 : 1);
  }
}

void BlockedMixedGemm::run(const BasicCall<Op>& call, const Plan& plan) const {
  const MixedProblem& problem = call.problem;
  const BlockBytes bytes(problem, plan);
  std::optional<Workspace> workspace;
  char* const buffer = plan.workspace_bytes == 0
                           ? nullptr
                           : workspace.emplace(call.space, plan.workspace_bytes).data<char>();
  Context context = call;
  context.reserve_workspace(plan.workspace_bytes);

  const auto load_block = [&](const Matrix& block, std::size_t offset, std::size_t size) {
    if (size == 0) return get_real_view(block);
    const StagedBlock staged(block, problem.c.type, buffer + offset);
    convert_input(context, staged.make_load());
    return staged.get_real_matrix();
  };
  const bool is_gram = kernels::is_gram_product(to_mixed_product(problem));
  const auto multiply_blocks = [&](Index i, Index j, const Matrix& sums, Scalar alpha,
                                   Scalar beta) {
    for (Index l = 0; l < problem.k(); l += plan.tile_k) {
      const Matrix a = load_block(problem.a.block(i, l, plan.tile_m, plan.tile_k), 0, bytes.a);
      // One copy serves both sides of a Gram product, which the real GEMM then recognizes.
      const Matrix b =
          is_gram && i == j && plan.tile_m == plan.tile_n
              ? a.transposed()
              : load_block(problem.b.block(l, j, plan.tile_k, plan.tile_n), bytes.a, bytes.b);
      inlay::run(context, Problem{problem.caller, a, b, sums, alpha, l == 0 ? beta : Scalar{1}});
    }
  };
  for (Index j = 0; j < problem.n(); j += plan.tile_n) {
    for (Index i = 0; i < problem.m(); i += plan.tile_m) {
      const Matrix c = problem.c.block(i, j, plan.tile_m, plan.tile_n);
      if (bytes.c == 0) {
        multiply_blocks(i, j, get_real_view(c), problem.alpha, problem.beta);
        continue;
      }
      // A is real, so A conj(B) is the conjugate of A B.
      const StagedBlock sums(c, problem.c.type, buffer + bytes.a + bytes.b);
      multiply_blocks(i, j, sums.get_real_matrix(), {1}, {});
      store_sums(context, sums.make_store(problem.alpha, problem.beta, problem.b.conjugate));
    }
  }
}

}  // namespace inlay
