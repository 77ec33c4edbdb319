#include "routines/qr/blocked.hpp"

#include <algorithm>

#include "inlay/problem.hpp"
#include "inlay/syrk.hpp"
#include "inlay/triangular.hpp"
#include "inlay/workspace.hpp"
#include "routines/qr/scalars.hpp"

// A unity build has the definition of Dispatcher, but not these operations' TestTraits.
extern template struct inlay::detail::Dispatcher<inlay::Problem>;
extern template struct inlay::detail::Dispatcher<inlay::SyrkProblem>;
extern template struct inlay::detail::Dispatcher<inlay::TriangularProblem>;

namespace inlay::qr {
namespace {

Matrix make_column_major(void* data, Type type, Index rows, Index cols) {
  return {data, rows, cols, 1, rows, false, type};
}

Matrix make_adjoint(const Matrix& x) {
  Matrix result = x.transposed();
  result.conjugate = is_complex(x.type) && !x.conjugate;
  return result;
}

Matrix get_rows(const Matrix& x, Index first, Index count) {
  return x.block(first, 0, count, x.cols);
}

Matrix get_columns(const Matrix& x, Index first, Index count) {
  return x.block(0, first, x.rows, count);
}

/// c = a^H a + beta c, at least on `part`. On a GPU, herk would run the same GEMM for a small c,
/// and then launch a copy of one triangle.
void add_gram(const Context& context, const char* caller, const Matrix& a, double beta,
              const Matrix& c, Part part) {
  if (context.space.backend == Backend::host) {
    return run(context, SyrkProblem{caller, make_adjoint(a), c, {1}, {beta}, part, true});
  }
  run(context, Problem{caller, make_adjoint(a), a, c, {1}, {beta}});
}

/// A width of at most `max_width` that divides `extent` into equal blocks, nearly.
Index balance_width(Index extent, Index max_width) {
  const Index width = detail::ceil_div(extent, detail::ceil_div(extent, max_width));
  return std::min({detail::round_up(width, 8), max_width, extent});
}

/// The product I - V T V^H of some reflectors. `head` holds the top rows of V with their ones and
/// zeros, and `tail` the others, if any.
///
/// T is never formed. Its inverse is diag(1 / tau) plus the strict upper triangle of V^H V, so a
/// product with T is a unit triangular solve once the rows are scaled by tau, which may be zero.
struct BlockReflector {
  Matrix head, tail, tau;
  bool is_adjoint;

  Part get_part() const { return is_adjoint ? Part::strictly_lower : Part::strictly_upper; }
};

class BlockedQr {
 public:
  BlockedQr(const BasicCall<QrProblem>& call, const BlockedPlan& plan, const Kernels& kernels)
      : context_(call),
        caller_(call.problem.caller),
        type_(call.get_type()),
        plan_(plan),
        kernels_(kernels),
        workspace_(call.space, plan.workspace_bytes),
        copy_(workspace_.data<char>() + plan.panel_bytes),
        products_(copy_ + size_of(type_) * plan.copied_rows * plan.block_width) {
    context_.reserve_workspace(plan.workspace_bytes);
  }

  /// In blocks of `width` columns, which are factored in panels.
  void factor(const Matrix& a, const Matrix& tau, Index width) const {
    for (Index j = 0; j < tau.rows; j += width) {
      const QrProblem rest{caller_, QrRoutine::geqrf, a.block(j, j, a.rows, a.cols),
                           get_rows(tau, j, tau.rows)};
      // A panel that is nearly square would need a second pass.
      if (rest.a.rows < 3 * std::min(rest.a.cols, plan_.panel_width) &&
          is_unblocked_preferred(context_.space.backend, rest)) {
        return kernels_.run_unblocked(context_, rest);
      }
      const Matrix coefficients = get_rows(rest.tau, 0, width);
      const Matrix v = get_columns(rest.a, 0, coefficients.rows);
      if (v.cols > plan_.panel_width) {
        factor(v, coefficients, plan_.panel_width);
      } else {
        kernels_.factor_panel(context_, {caller_, QrRoutine::geqrf, v, coefficients},
                              workspace_.data<void>(), workspace_.counters());
      }
      if (v.cols == rest.a.cols) return;

      const Matrix top = get_rows(v, 0, v.cols),
                   saved = make_column_major(copy_, type_, v.cols, v.cols);
      update({ElementAction::save_upper, top, saved});
      reflect({v, {}, coefficients, true}, get_columns(rest.a, v.cols, a.cols), true);
      update({ElementAction::restore_upper, top, saved});
    }
  }

  void generate(const Matrix& a, const Matrix& tau) const {
    if (tau.rows < a.cols) {
      update({ElementAction::set_identity, get_columns(a, tau.rows, a.cols), {}, {}, tau.rows});
    }
    const Index width = plan_.block_width;
    for (Index j = detail::round_up(tau.rows, width) - width; j >= 0; j -= width) {
      const Matrix coefficients = get_rows(tau, j, width);
      const Index count = coefficients.rows;
      const Matrix v = a.block(j, j, a.rows, count), c = a.block(j, j + count, a.rows, a.cols);
      if (c.empty() && count <= kernels_.max_panel_width && kernels_.generate_top != nullptr) {
        if (j > 0) update({ElementAction::set_identity, a.block(0, j, j, count), {}, {}, j});
        generate_panel({caller_, QrRoutine::gegqr, v, coefficients});
      } else {
        update({ElementAction::set_upper_identity, a.block(0, j, j + count, count), {}, {}, j});
        generate_block({v, {}, coefficients, false}, c);
      }
    }
  }

  void multiply(const QrProblem& problem) const {
    const Index width = plan_.block_width, count = detail::ceil_div(problem.tau.rows, width);
    const Index rows = problem.a.rows;
    for (Index step = 0; step < count; ++step) {
      const Index j = width * (problem.is_adjoint ? step : count - 1 - step);
      const Matrix coefficients = get_rows(problem.tau, j, width);
      const Matrix v = problem.reflectors.block(j, j, rows, coefficients.rows);
      const Matrix head =
          make_column_major(copy_, type_, std::min(plan_.copied_rows, v.rows), v.cols);
      update({ElementAction::copy_unit_lower, head, v});
      reflect({head, get_rows(v, head.rows, rows), coefficients, problem.is_adjoint},
              get_rows(problem.a, j, rows), false);
    }
  }

 private:
  void update(const ElementStep& step) const { kernels_.update_elements(context_, step); }

  void add_product(double alpha, const Matrix& a, const Matrix& b, double beta,
                   const Matrix& c) const {
    if (!a.empty()) run(context_, Problem{caller_, a, b, c, {alpha}, {beta}});
  }

  // V^H V and then V^H C are adjacent in workspace.
  Matrix get_gram(Index order) const { return make_column_major(products_, type_, order, order); }
  Matrix get_products(Index order, Index cols) const {
    return get_columns(make_column_major(products_, type_, order, order + cols), order, cols);
  }

  void compute_gram(const BlockReflector& block) const {
    const Matrix gram = get_gram(block.head.cols);
    const Part part = block.is_adjoint ? Part::lower : Part::upper;
    add_gram(context_, caller_, block.head, 0, gram, part);
    if (!block.tail.empty()) add_gram(context_, caller_, block.tail, 1, gram, part);
  }

  void scale_products(const BlockReflector& block, Index cols, bool includes_gram) const {
    const Index order = block.head.cols;
    Matrix tau = block.tau;
    tau.conjugate = is_complex(type_) && tau.conjugate != block.is_adjoint;
    const Matrix x = includes_gram ? make_column_major(products_, type_, order, order + cols)
                                   : get_products(order, cols);
    update({ElementAction::scale_rows, x, {}, tau, includes_gram ? order : 0, block.get_part()});
  }

  void solve(const BlockReflector& block, const Matrix& x) const {
    run(context_, TriangularProblem::make_left(caller_, TriangularRoutine::trsm, block.get_part(),
                                               get_gram(x.rows), x));
  }

  /// Applies `block` to `c`, and leaves its scaled Gram matrix in workspace. If `is_adjacent`, c
  /// continues the columns of V, so that one product gives V^H [V C].
  void reflect(const BlockReflector& block, const Matrix& c, bool is_adjacent) const {
    const auto& [head, tail, tau, is_adjoint] = block;
    const Index order = head.cols;
    for (Index first = 0; first < c.cols; first += plan_.chunk_width) {
      const Matrix chunk = get_columns(c, first, plan_.chunk_width);
      const Matrix top = get_rows(chunk, 0, head.rows), bottom = get_rows(chunk, head.rows, c.rows);
      const Matrix products = get_products(order, chunk.cols);
      if (first == 0 && is_adjacent) {
        Matrix joined = head;
        joined.cols += chunk.cols;
        add_product(1, make_adjoint(head), joined, 0,
                    make_column_major(products_, type_, order, joined.cols));
      } else {
        if (first == 0) compute_gram(block);
        add_product(1, make_adjoint(head), top, 0, products);
        add_product(1, make_adjoint(tail), bottom, 1, products);
      }
      scale_products(block, chunk.cols, first == 0);
      solve(block, products);
      add_product(-1, head, products, 1, top);
      add_product(-1, tail, products, 1, bottom);
    }
  }

  // A block's own columns of Q are [I; 0] - V (T V1^H), where V1 is the top block of V.

  /// x = -x triangle.
  void multiply_by_upper(const Matrix& x, const Matrix& triangle) const {
    run(context_, TriangularProblem::make_right(caller_, TriangularRoutine::trmm, Part::upper,
                                                triangle, x, {-1}));
  }

  void generate_panel(const QrProblem& panel) const {
    QrProblem tail = panel;
    tail.a = get_rows(panel.a, panel.a.cols, panel.a.rows);
    if (!tail.a.empty()) compute_panel_gram(context_, tail, products_);
    kernels_.generate_top(context_, panel, products_);
    multiply_by_upper(tail.a, get_gram(panel.a.cols));
  }

  /// Also applies the block to `c`, the columns after its own.
  void generate_block(const BlockReflector& block, const Matrix& c) const {
    if (c.empty()) {
      compute_gram(block);
      scale_products(block, 0, true);
    } else {
      reflect(block, c, true);
    }
    const Index order = block.head.cols;
    const Matrix top = get_rows(block.head, 0, order), product = get_products(order, order);
    update({ElementAction::scale_adjoint, product, top, block.tau});
    solve(block, product);
    multiply_by_upper(block.head, product);
    update({ElementAction::add_identity, top});
  }

  Context context_;
  const char* caller_;
  Type type_;
  BlockedPlan plan_;
  const Kernels& kernels_;
  Workspace workspace_;
  char* copy_;
  char* products_;
};

}  // namespace

bool is_unblocked_preferred(Backend backend, const QrProblem& problem) {
  const Matrix& a = problem.a;
  const auto bytes = static_cast<Index>(size_of(a.type)) * a.rows * a.cols;
  if (backend == Backend::host) {
    // Beyond L1, blocks still lose where their small scalar steps are much of the work.
    const bool has_little_reuse = problem.routine != QrRoutine::gemqr &&
                                  (a.rows < 4 * a.cols || (problem.routine == QrRoutine::gegqr &&
                                                           a.cols <= 8 && a.rows <= max_simd_rows));
    return bytes <= (has_little_reuse ? get_component_count(a.type) * (192 << 10) : 48 << 10);
  }
  // On a GPU each reflector takes about half the time of a launch.
  const Index count = problem.tau.rows;
  if (problem.routine == QrRoutine::gemqr)
    return count <= 16 && a.rows * count <= 4096 && a.cols <= 4096;
  const bool fits_scratch = bytes <= (56 << 10) && a.rows * a.cols <= 7168;
  if (problem.routine == QrRoutine::gegqr) return fits_scratch && a.cols <= 8;
  return fits_scratch && (count <= 8 || a.rows < 3 * a.cols);
}

Needs BlockedKernel::get_preferences() {
  return {need::that<Op>("a matrix that is large for one team", [](const BasicCall<Op>& call) {
    return !is_unblocked_preferred(call.space.backend, call.problem);
  })};
}

std::optional<BlockedPlan> BlockedKernel::make_plan(const BasicCall<Op>& call) const {
  constexpr std::size_t max_chunk_bytes = 16 << 20;
  const QrProblem& problem = call.problem;
  const Matrix& a = problem.a;
  const std::size_t element_bytes = size_of(a.type);
  const Index count = std::max<Index>(problem.tau.rows, 1);
  const bool is_host = call.space.backend == Backend::host;

  // A GPU is limited by parallelism in a panel, and the host of arithmetic throughput.
  const bool is_one_panel = count <= kernels->max_panel_width && a.rows >= 8 * count;
  Index max_panel_width = is_host && !is_one_panel ? 32 : kernels->max_panel_width;
  // Wider blocks halve the traffic of an update, and add to the arithmetic.
  const bool has_panels = problem.routine == QrRoutine::geqrf;
  Index panels_per_block = count >= (is_host ? 512 : has_panels ? 3072 : 256) ? 4 : 1;
  Index max_chunk_width = a.cols;
  while (true) {
    BlockedPlan plan{};
    plan.panel_width = balance_width(count, max_panel_width);
    plan.block_width = plan.panel_width * panels_per_block;
    const auto max_extent = static_cast<Index>(max_chunk_bytes / element_bytes) / plan.block_width;
    plan.chunk_width = std::min(max_chunk_width, max_extent);
    // On a GPU a copy of all rows costs less than the launches for a second part.
    const bool copies_all_rows = problem.routine == QrRoutine::gemqr && !is_host &&
                                 a.rows <= max_extent && max_chunk_width == a.cols;
    plan.copied_rows = copies_all_rows ? a.rows : plan.block_width;
    if (has_panels) {
      plan.panel_bytes = kernels->get_panel_workspace_bytes(*call.device, a.type, plan.panel_width);
    }
    const Index cols =
        plan.copied_rows + plan.block_width + std::max(plan.chunk_width, plan.block_width);
    plan.workspace_bytes = plan.panel_bytes + element_bytes * plan.block_width * cols;
    if (plan.workspace_bytes <= call.workspace_cap) return plan;
    if (max_chunk_width > plan.block_width) {
      max_chunk_width = std::max(plan.chunk_width / 2, plan.block_width);
    } else if (panels_per_block > 1) {
      panels_per_block = 1;
    } else if (max_panel_width > 8) {
      max_panel_width /= 2;
    } else {
      return std::nullopt;
    }
  }
}

void BlockedKernel::run(const BasicCall<Op>& call, const BlockedPlan& plan) const {
  const QrProblem& problem = call.problem;
  const BlockedQr blocked(call, plan, *kernels);
  switch (problem.routine) {
    case QrRoutine::geqrf:
      return blocked.factor(problem.a, problem.tau, plan.block_width);
    case QrRoutine::gegqr:
      return blocked.generate(problem.a, problem.tau);
    case QrRoutine::gemqr:
      return blocked.multiply(problem);
  }
}

void compute_panel_gram(const Context& context, const QrProblem& panel, void* gram) {
  const Matrix& a = panel.a;
  const Matrix c = make_column_major(gram, a.type, a.cols, a.cols);
  add_gram(context, panel.caller, a, 0, c, Part::upper);
}

void solve_panel_rows(const Context& context, const QrProblem& panel, Index first_row,
                      void* factor) {
  const Matrix& a = panel.a;
  run(context, TriangularProblem::make_right(panel.caller, TriangularRoutine::trsm, Part::upper,
                                             make_column_major(factor, a.type, a.cols, a.cols),
                                             get_rows(a, first_row, a.rows)));
}

}  // namespace inlay::qr
