#pragma once

// Block Gram-Schmidt with reorthogonalization. See docs/orthogonalization.md.

#include <array>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <string_view>
#include <type_traits>

#include "inlay/call.hpp"
#include "inlay/explain.hpp"

namespace inlay {

/// Connects the calls of processes that each have some of the rows.
class RowDistribution {
 public:
  Index global_row_count = 0;
  std::uint64_t seed = 0;  ///< Differs between the processes

  /// Replaces `values`, in host memory, with their sums over all processes. Each must get the same
  /// bits.
  virtual void sum(std::span<double> values) = 0;

 protected:
  ~RowDistribution() = default;
};

/// The Operation x = basis coefficients + v factor, where v replaces x. The columns of `basis` must
/// be orthonormal; those of v are, and are orthogonal to them. `factor` is upper triangular.
struct OrthogonalizeProblem {
  static constexpr std::array<std::string_view, 1> routine_names{"orthogonalize"};

  const char* caller = "inlay::orthogonalize";
  Matrix basis, x, coefficients, factor;
  Matrix rank;  ///< One int
  bool is_host_result = false;
  RowDistribution* distribution = nullptr;

  int get_routine_index() const { return 0; }
  Type get_type() const { return x.type; }
  bool is_no_op() const { return false; }
  OrthogonalizeProblem simplified() const { return *this; }

  /// Of one projection and one normalization.
  double get_flop_count() const {
    return (is_complex(x.type) ? 8. : 2.) * static_cast<double>(x.rows * x.cols) *
           static_cast<double>(2 * basis.cols + x.cols);
  }

  std::array<Operand, 5> get_operands() {
    return {{{"basis", &basis, Access::read, Indexing::whole},
             {"block X", &x, Access::read_write, Indexing::whole},
             {"coefficient matrix C", &coefficients, Access::write, Indexing::whole},
             {"factor R", &factor, Access::write, Indexing::whole},
             {"rank", &rank, Access::write, Indexing::whole, is_host_result}}};
  }

  const char* find_type_error() const {
    for (const Matrix* operand : {&basis, &coefficients, &factor}) {
      if (!operand->empty() && operand->type != x.type) return "the element types differ";
    }
    if (basis.conjugate || x.conjugate) return "Q and X cannot be conjugated";
    return rank.type == Type::i32 ? nullptr : "the rank must be an int";
  }
};

std::ostream& operator<<(std::ostream& stream, const OrthogonalizeProblem& problem);

/// For one column, X and C may have rank 1, and R rank 0.
template <class ExecutionSpace, class Q, class X, class C, class R>
concept OrthogonalizeArguments =
    OutputView<X, ExecutionSpace, 1, 2> && HasBlasElements<X> && InputView<Q, ExecutionSpace, 2> &&
    OutputView<C, ExecutionSpace, 1, 2> && OutputView<R, ExecutionSpace, 0, 2> &&
    HaveSameElementType<Q, X> && HaveSameElementType<C, X> && HaveSameElementType<R, X>;

namespace detail {

/// Throws unless the extents match.
void check_orthogonalize_extents(const OrthogonalizeProblem& problem);

}  // namespace detail

/// Describes a call, for `run` and `explain`. `rank` is in the memory of the execution space,
/// unless the caller sets `is_host_result`.
template <class Q, class X, class C, class R>
OrthogonalizeProblem orthogonalize_problem(const Q& q, const X& x, const C& c, const R& r,
                                           int* rank, const char* caller = "inlay::orthogonalize") {
  const OrthogonalizeProblem problem{caller,       matrix_of(q),
                                     matrix_of(x), matrix_of(c),
                                     matrix_of(r), {rank, 1, 1, 1, 1, false, Type::i32}};
  detail::check_orthogonalize_extents(problem);
  return problem;
}

/// Overwrites the n x b block X with V, such that X = Q C + V R, and returns the numerical rank of
/// X - Q C. The n x k basis Q must have orthonormal columns; k may be 0. Those of [Q V] are then
/// orthonormal to working precision, whatever the condition of X. R is upper triangular, with zeros
/// below a real, nonnegative diagonal.
///
/// Where column j of X depends on Q and the earlier columns, R(j, j) is 0 and column j of V is a
/// pseudo-random direction, or zero if k + b > n. The rank counts the other columns.
template <class ExecutionSpace, class Q, class X, class C, class R>
  requires OrthogonalizeArguments<ExecutionSpace, Q, X, C, R>
int orthogonalize(const ExecutionSpace& space, const Q& q, const X& x, const C& c, const R& r) {
  int rank = 0;
  OrthogonalizeProblem problem = orthogonalize_problem(q, x, c, r, &rank);
  problem.is_host_result = true;
  run(space_of(space), problem);
  return rank;
}

/// The same without a fence: the rank goes to a View of one int.
template <class ExecutionSpace, class Q, class X, class C, class R, class Rank>
  requires OrthogonalizeArguments<ExecutionSpace, Q, X, C, R> && StridedView<Rank> &&
           HasRank<Rank, 0> && std::is_same_v<typename Rank::value_type, int> &&
           AccessibleFrom<Rank, ExecutionSpace>
void orthogonalize(const ExecutionSpace& space, const Q& q, const X& x, const C& c, const R& r,
                   const Rank& rank) {
  run(space_of(space), orthogonalize_problem(q, x, c, r, rank.data()));
}

template <class Q, class X, class C, class R>
  requires OrthogonalizeArguments<typename X::execution_space, Q, X, C, R>
int orthogonalize(const Q& q, const X& x, const C& c, const R& r) {
  return inlay::orthogonalize(typename X::execution_space(), q, x, c, r);
}

}  // namespace inlay
