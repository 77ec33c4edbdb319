// The test for singularity, and the host's component.

#include <vector>

#include "arch/stream.hpp"
#include "inlay/collective/element_access.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "inlay/workspace.hpp"
#include "routines/triangular/lower_form.hpp"
#include "routines/triangular/reciprocal.hpp"
#include "routines/triangular/recursion.hpp"
#include "routines/triangular/routine_traits.hpp"
#include "runtime/copy.hpp"
#include "runtime/host_instance.hpp"

namespace inlay {
namespace triangular {
namespace {

constexpr int host_leaf_order = 16;

/// Solves X a = I by rows, from the last: row i needs only the rows of `a` up to i.
template <class T>
void invert_on_host(const Strided<T>& a, bool is_unit) {
  Reciprocal<T> reciprocals[host_leaf_order];
  for (Index k = 0; k < a.rows && !is_unit; ++k) {
    reciprocals[k] = Reciprocal<T>::invert(kernels::load(a, k, k));
  }
  for (Index i = a.rows - 1; i >= 0; --i) {
    T x[host_leaf_order] = {};
    x[i] = T(1);
    for (Index k = i; k >= 0; --k) {
      if (!is_unit) x[k] = reciprocals[k].apply(x[k]);
      for (Index j = 0; j < k; ++j) x[j] -= x[k] * kernels::load(a, k, j);
    }
    for (Index j = 0; j < (is_unit ? i : i + 1); ++j) kernels::store(a, i, j, x[j]);
  }
}

/// The index of the first zero of a column in host memory, or its length.
Index find_zero_on_host(const Matrix& column) {
  return with_blas_type(column.type, [&]<class T>(T zero) {
    Index i = 0;
    while (i < column.rows && kernels::load(column.as<T>(), i, 0) != zero) ++i;
    return i;
  });
}

Index find_zero(const Space& space, const Matrix& column) {
  if (space.backend == Backend::host) {
    detail::wait_for_host_kernels(space);
    const host::InstanceLock lock(space);
    return find_zero_on_host(column);
  }
  const Index chunk_size = detail::min<Index>(column.rows, 4096);
  std::vector<char> mirror(chunk_size * size_of(column.type));
  const Workspace staging(space, mirror.size());
  for (Index first = 0; first < column.rows; first += chunk_size) {
    const Matrix chunk = column.block(first, 0, chunk_size, 1);
    Matrix packed{staging.data<void>(), chunk.rows, 1, 1, chunk.rows, false, chunk.type};
    copy(space, chunk, packed);
    transfer(space, mirror.data(), staging.data<char>(), packed.get_packed_bytes(), Toward::host);
    packed.data = mirror.data();
    if (const Index index = find_zero_on_host(packed); index < chunk.rows) return first + index;
  }
  return column.rows;
}

}  // namespace
}  // namespace triangular

int detail::invert_if_nonsingular(const Space& space, const TrtriProblem& problem) {
  validate(space, problem);
  if (space.backend != Backend::host && arch::is_capturing(space)) {
    fail(problem.caller, ": the return value needs a fence, which is illegal while the stream is ",
         "being captured in a graph; call inlay::run with inlay::trtri_problem instead");
  }
  const Matrix& a = problem.a;
  if (!a.empty() && !has_unit_diagonal(problem.part)) {
    const Matrix diagonal{a.data, a.rows, 1, a.row_stride + a.col_stride, 1, false, a.type};
    const Index index = triangular::find_zero(space, diagonal);
    if (index < a.rows) return static_cast<int>(index + 1);
  }
  run(space, problem);
#if INLAY_HAS_GPU
  if (space.backend != Backend::host) fence(instance_of<Gpu>(space), "inlay::trtri: result");
#endif
  return 0;
}

void RoutineTraits<TrtriProblem>::add_host_components(Registry& registry) {
  for_each_blas_type([&]<class T>(T /*zero*/) {
    const auto invert = [](const BasicCall<TrtriProblem>& call) {
      using namespace triangular;
      invert_recursively(call, call.problem, host_leaf_order, [&](const TrtriProblem& leaf) {
        const host::InstanceLock lock(call.space);
        invert_on_host(get_lower_triangle<T>(leaf.a, leaf.part), has_unit_diagonal(leaf.part));
      });
    };
    registry.add<TrtriProblem>({detail::text("trtri.", type_of<T>, ".host"),
                                100,
                                {need::backend == Backend::host},
                                invert});
  });
}

}  // namespace inlay
