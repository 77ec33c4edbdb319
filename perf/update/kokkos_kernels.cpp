// The elementwise routines and rank updates through Views. Kokkos Kernels compiles many kernels for
// each form, so it gets only doubles, with one layout for all matrices.

#include "kokkos_kernels.hpp"

#include "inlay/rank_updates.hpp"
#include "inlay/rotations.hpp"
#include "inlay/updates.hpp"
// clang-format off
#include <KokkosBlas1_abs.hpp>
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosBlas1_reciprocal.hpp>
#include <KokkosBlas1_scal.hpp>
#include <KokkosBlas1_update.hpp>
#if __has_include(<KokkosBlas2_syr2.hpp>)
#define PERF_HAS_RANK_UPDATES
#include <KokkosBlas1_rot.hpp>
#include <KokkosBlas1_swap.hpp>
#include <KokkosBlas2_ger.hpp>
#include <KokkosBlas2_syr.hpp>
#include <KokkosBlas2_syr2.hpp>
#endif
// clang-format on

namespace perf {
namespace {

using inlay::Matrix;
using inlay::UpdateProblem;

/// In place of a layout, for Views of rank 1.
struct Vector {};

template <class T, class Layout>
auto make_view(const Matrix& x) {
  if constexpr (std::is_same_v<Layout, Vector>) {
    return make_vector_view<T>(x);
  } else {
    return make_matrix_view<T, Layout>(x);
  }
}

/// For a row, whose elements are adjacent.
template <class T>
auto make_row_view(const Matrix& row) {
  return make_vector_view<const T>(row.transposed());
}

/// Calls `function(zero, layout)` with the element type and the matrix layout of the case.
template <class Function>
BoundCall with_type_and_layout(const Case& c, const Function& function) {
#if PERF_IS_INLAY
  return inlay::with_blas_type(c.type, [&](auto zero) { return function(zero, Stride()); });
#else
  if (c.type != Type::f64) return {};
  if (c.layouts == "LLL") return function(0., Left());
  return c.layouts == "RRR" ? function(0., Right()) : BoundCall();
#endif
}

template <class T, class Layout>
BoundCall bind_update(const UpdateProblem& problem) {
  using enum inlay::UpdateRoutine;
  const T alpha(problem.alpha.scalar.real), beta(problem.beta.scalar.real);
  const auto x = make_view<const T, Layout>(problem.x);
  const auto y = make_view<T, Layout>(problem.y);
  if (!problem.alpha.values.empty()) {
    if constexpr (!std::is_same_v<Layout, Vector>) {
      const auto alphas = make_row_view<T>(problem.alpha.values);
      if (problem.routine == scal) return [=] { PERF_BLAS::scal(y, alphas, x); };
      const auto betas = make_row_view<T>(problem.beta.values);
      return [=] { PERF_BLAS::axpby(alphas, x, betas, y); };
    }
    return {};
  }
  if (problem.routine == axpby) return [=] { PERF_BLAS::axpby(alpha, x, beta, y); };
  if (problem.routine == scal) return [=] { PERF_BLAS::scal(y, alpha, x); };
  if (problem.routine == update) {
    const T gamma(problem.gamma.real);
    const auto w = make_view<const T, Layout>(problem.w);
    return [=] { PERF_BLAS::update(alpha, x, gamma, w, beta, y); };
  }
  if (problem.routine == mult) {
    const auto a = make_vector_view<const T>(problem.w);
    return [=] { PERF_BLAS::mult(beta, y, alpha, a, x); };
  }
  if constexpr (std::is_same_v<Layout, Vector>) {
    if (problem.routine == abs) return [=] { PERF_BLAS::abs(y, x); };
    return [=] { PERF_BLAS::reciprocal(y, x); };
  }
  return {};
}

bool is_contiguous_vector(const Matrix& x) { return x.cols == 1 && x.row_stride == 1; }

BoundCall bind_update_views(const Case& c, const UpdateProblem& problem) {
  // Padding makes the vectors of factors strided.
  if (c.pad != 0 && (problem.is_mult() || !problem.alpha.values.empty())) return {};
  return with_type_and_layout(c, [&]<class T, class Layout>(T /*zero*/, const Layout& /*layout*/) {
    return is_contiguous_vector(problem.y) ? bind_update<T, Vector>(problem)
                                           : bind_update<T, Layout>(problem);
  });
}

const BindingRegistration update_registration(library_name, &bind_update_views);

#ifdef PERF_HAS_RANK_UPDATES
template <class T>
Kokkos::View<T, Left> make_scalar_view(double value) {
  const Kokkos::View<T, Left> view("factor");
  Kokkos::deep_copy(view, T(value));
  return view;
}

BoundCall bind_rotation_views(const Case& c, const inlay::RotationProblem& problem) {
  if (!is_contiguous_vector(problem.y)) return {};
  return with_type_and_layout(c, [&]<class T>(T /*zero*/, const auto& /*layout*/) -> BoundCall {
    const auto x = make_vector_view<T>(problem.x), y = make_vector_view<T>(problem.y);
    if (problem.is_swap) return [=] { PERF_BLAS::swap(x, y); };
    const auto cosine =
        make_scalar_view<inlay::detail::MagnitudeOf<decltype(x)>>(problem.c.scalar.real);
    const auto sine = make_scalar_view<T>(problem.s.scalar.real);
    return [=] { PERF_BLAS::rot(x, y, cosine, sine); };
  });
}

template <class T, class Layout>
BoundCall bind_rank_update(const inlay::RankUpdateProblem& problem) {
  const char* const trans = problem.is_hermitian ? "H" : "T";
  const char* const uplo = problem.part == inlay::Part::upper ? "U" : "L";
  const T alpha(problem.alpha.real);
  const auto x = make_vector_view<const T>(problem.x), y = make_row_view<T>(problem.y);
  const auto a = make_matrix_view<T, Layout>(problem.a);
  if (problem.is_general()) return [=] { PERF_BLAS::ger(trans, alpha, x, y, a); };
  if (problem.y.empty()) return [=] { PERF_BLAS::syr(trans, uplo, alpha, x, a); };
  return [=] { PERF_BLAS::syr2(trans, uplo, alpha, x, y, a); };
}

BoundCall bind_rank_update_views(const Case& c, const inlay::RankUpdateProblem& problem) {
  if (c.pad != 0) return {};
  return with_type_and_layout(c, [&]<class T, class Layout>(T /*zero*/, const Layout& /*layout*/) {
    return bind_rank_update<T, Layout>(problem);
  });
}

const BindingRegistration rotation_registration(library_name, &bind_rotation_views);
const BindingRegistration rank_update_registration(library_name, &bind_rank_update_views);
#endif

}  // namespace
}  // namespace perf
