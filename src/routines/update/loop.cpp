#include "routines/update/loop.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "inlay/rank_updates.hpp"
#include "inlay/rotations.hpp"
#include "inlay/updates.hpp"

namespace inlay::elementwise {
namespace {

/// Fills a Loop in place, and leaves its unused arrays uninitialized: a short update takes less
/// time than clearing and copying them would.
class LoopBuilder {
 public:
  LoopBuilder(Loop& loop, const Matrix& output, Part part = Part::full)
      : loop_(loop), type_(output.type), is_transposed_(output.row_major()) {
    loop.rows = is_transposed_ ? output.cols : output.rows;
    loop.cols = is_transposed_ ? output.rows : output.cols;
    loop.diagonal = 0;
    loop.part = is_transposed_ ? transpose(part) : part;
    loop.conjugates = loop.has_real_diagonal = false;
    loop.array_count = 0;
  }

  void set_type(Type type) { type_ = type; }

  /// An axis of extent 1 is broadcast.
  void add(const Matrix& x) {
    const auto size = static_cast<Index>(size_of(x.type));
    Array& array = loop_.arrays[loop_.array_count++];
    array = {{},
             static_cast<char*>(x.data),
             x.rows == 1 ? 0 : x.row_stride * size,
             x.cols == 1 ? 0 : x.col_stride * size,
             x.type != type_};
    if (is_transposed_) std::swap(array.row_stride, array.col_stride);
  }

  void add(const Scalar& scalar) {
    Array& array = loop_.arrays[loop_.array_count++];
    // Memberwise: GCC 16 turns a loop of `array = {}` into one that clears a byte at a time.
    array.data = nullptr;
    array.row_stride = array.col_stride = 0;
    array.is_real = false;
    if (type_ == Type::f64 || type_ == Type::c64) {
      std::memcpy(array.constant, &scalar, sizeof(scalar));
    } else {
      const float parts[4] = {static_cast<float>(scalar.real), static_cast<float>(scalar.imag)};
      std::memcpy(array.constant, parts, sizeof(parts));
    }
  }

  void add(const ColumnFactors& factors) {
    factors.values.empty() ? add(factors.scalar) : add(factors.values);
  }

  template <class... Inputs>
  void add_all(const Inputs&... inputs) {
    (add(inputs), ...);
  }

  /// Adds the outputs, and joins the columns if each continues the one before in every array.
  template <class... Outputs>
  void finish(Formula formula, const Outputs&... outputs) {
    loop_.formula = formula;
    loop_.input_count = loop_.array_count;
    add_all(outputs...);
    const auto is_dense = [&](const Array& x) { return x.col_stride == loop_.rows * x.row_stride; };
    if (loop_.cols > 1 && loop_.part == Part::full &&
        std::ranges::all_of(std::span(loop_.arrays, loop_.array_count), is_dense)) {
      loop_.rows *= std::exchange(loop_.cols, 1);
    }
  }

 private:
  Loop& loop_;
  Type type_;
  bool is_transposed_;
};

bool is_uniform(const ColumnFactors& factors) {
  return factors.values.cols <= 1 || factors.values.col_stride == 0;
}

/// Leaves out the terms whose scalar factor is zero.
void add_linear_combination(LoopBuilder& builder, const UpdateProblem& problem) {
  struct Term {
    const ColumnFactors* factors;
    const Matrix* matrix;
  };
  const ColumnFactors gamma{problem.gamma};
  Term terms[3];
  int count = 0;
  for (const Term term : {Term{&problem.alpha, &problem.x}, Term{&gamma, &problem.w},
                          Term{&problem.beta, &problem.y}}) {
    if (!term.factors->is(0)) terms[count++] = term;
  }
  // Formula::two_terms has no variant in which only the first factor is invariant.
  if (count == 2 && is_uniform(*terms[0].factors) && !is_uniform(*terms[1].factors)) {
    std::swap(terms[0], terms[1]);
  }
  for (const Term& term : std::span(terms, count)) builder.add(*term.factors);
  for (const Term& term : std::span(terms, count)) builder.add(*term.matrix);
  builder.finish(static_cast<Formula>(count), problem.y);
}

}  // namespace

Loop get_block(const Loop& loop, Index i, Index j, Index rows, Index cols) {
  Loop block = loop;
  block.rows = std::min(rows, loop.rows - i);
  block.cols = std::min(cols, loop.cols - j);
  block.diagonal += j - i;
  for (Array& x : std::span(block.arrays, block.array_count)) {
    x.data += i * x.row_stride + j * x.col_stride;
  }
  return block;
}

[[gnu::flatten]] Loop make_loop(const UpdateProblem& problem) {
  using enum UpdateRoutine;
  Loop loop;
  LoopBuilder builder(loop, problem.y);
  if (problem.routine == abs || problem.routine == reciprocal) {
    builder.set_type(problem.x.type);
    builder.add(problem.x);
    builder.finish(problem.routine == abs ? Formula::magnitude : Formula::reciprocal, problem.y);
  } else if (problem.routine != mult || problem.alpha.is(0)) {
    add_linear_combination(builder, problem);
  } else if (problem.beta.is(0)) {
    builder.add_all(problem.alpha, problem.w, problem.x);
    builder.finish(Formula::product, problem.y);
  } else {
    builder.add_all(problem.alpha, problem.beta, problem.w, problem.x, problem.y);
    builder.finish(Formula::product_sum, problem.y);
  }
  return loop;
}

Loop make_loop(const RotationProblem& problem) {
  Loop loop;
  LoopBuilder builder(loop, problem.y);
  if (!problem.is_swap) builder.add_all(problem.c, problem.s);
  builder.add_all(problem.x, problem.y);
  builder.finish(problem.is_swap ? Formula::exchange : Formula::rotation, problem.y, problem.x);
  return loop;
}

Loop make_loop(const RankUpdateProblem& problem) {
  using enum RankUpdateRoutine;
  const auto& [caller, routine, is_hermitian, part, alpha, x, y, a] = problem;
  Loop loop;
  LoopBuilder builder(loop, a, part);
  loop.conjugates = is_hermitian;
  loop.has_real_diagonal = problem.has_real_diagonal();
  builder.add_all(alpha, x, routine == syr ? x.transposed() : y);
  if (routine == syr2) {
    builder.add_all(Scalar{alpha.real, is_hermitian ? -alpha.imag : alpha.imag}, y.transposed(),
                    x.transposed());
  }
  builder.add(a);
  builder.finish(routine == syr2 ? Formula::rank_two : Formula::rank_one, a);
  return loop;
}

}  // namespace inlay::elementwise
