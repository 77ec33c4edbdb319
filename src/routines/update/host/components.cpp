// Divides a Loop among the threads of a host instance.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <string>

#include "arch/caches.hpp"
#include "inlay/collective/number.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "routines/update/host/run_loop.hpp"
#include "routines/update/routine_traits.hpp"
#include "runtime/host_instance.hpp"
#include "runtime/host_threads.hpp"
#include "runtime/simd_targets.hpp"

namespace inlay {
namespace elementwise {
namespace {

using RunLoop = void (*)(Loop&, CachePolicy policy, char* scratch);

static_assert(scratch_bytes <= host::max_stack_scratch_bytes);

/// The start of part `index` of `count`, along an axis of `extent`. The parts of a triangle have
/// equal areas. Parts start on cache lines if the matrix does.
Index get_part_start(Index extent, Part part, int index, int count) {
  if (index == count) return extent;
  double fraction = static_cast<double>(index) / count;
  if (part == Part::upper) fraction = std::sqrt(fraction);
  if (part == Part::lower) fraction = 1 - std::sqrt(1 - fraction);
  const Index granularity = extent >= 256 * count ? 16 : 1;
  return static_cast<Index>(fraction * static_cast<double>(extent)) / granularity * granularity;
}

/// A tall matrix is divided by rows, as in a Kokkos kernel, so that a thread finds its part in its
/// own cache.
Loop get_thread_part(const Loop& loop, int thread, int thread_count) {
  const bool divides_rows = loop.rows > 16 * loop.cols;
  const Index extent = divides_rows ? loop.rows : loop.cols;
  const Index first = get_part_start(extent, loop.part, thread, thread_count);
  const Index count = get_part_start(extent, loop.part, thread + 1, thread_count) - first;
  return divides_rows ? get_block(loop, first, 0, count, loop.cols)
                      : get_block(loop, 0, first, loop.rows, count);
}

/// Factors that vary along a short column would be tested for zero in every vector. If all are
/// normal numbers, (1 factor) x has the same bits in fewer instructions.
template <class Real>
void simplify_scaling(Loop& loop) {
  constexpr Index max_factor_count = 64;
  const Array& factors = loop.arrays[0];
  if (factors.col_stride != 0 || loop.rows > max_factor_count || loop.cols < max_factor_count)
    return;
  for (Index i = 0; i < loop.rows; ++i) {
    if (!std::isnormal(*reinterpret_cast<const Real*>(factors.data + i * factors.row_stride)))
      return;
  }
  std::copy_backward(loop.arrays, loop.arrays + loop.array_count,
                     loop.arrays + loop.array_count + 1);
  constexpr Real one = 1;
  loop.arrays[0] = {};
  std::memcpy(loop.arrays[0].constant, &one, sizeof(one));
  loop.formula = Formula::product;
  ++loop.input_count;
  ++loop.array_count;
}

/// It reads the operands, so the caller holds the instance's lock.
template <class Isa, class T>
void simplify_and_run(Loop& loop, CachePolicy policy, char* scratch) {
  if constexpr (!kernels::is_complex<T>) {
    if (loop.formula == Formula::one_term && loop.arrays[0].row_stride != 0)
      simplify_scaling<T>(loop);
  }
  run_loop<Isa, kernels::RealOf<T>, kernels::is_complex<T>>(loop, policy, scratch);
}

/// Not inlined, so that its scratch is not on the stack beside that of `for_each_task`.
[[gnu::noinline]] void run_on_calling_thread(const Space& space, Loop& loop, CachePolicy policy,
                                             RunLoop run) {
  alignas(64) char scratch[scratch_bytes];
  const host::InstanceLock lock(space);
  run(loop, policy, scratch);
}

/// Arrays that would fit in L3 may not be there, and prefetching them costs little if they are,
/// unless the prefetches pass the end of a column into memory that the loop does not access.
CachePolicy choose_cache_policy(const Loop& loop, Index thread_bytes, bool reads_output) {
  constexpr Index min_long_column_bytes = 32768;
  if (thread_bytes <= arch::get_host_caches().l2) return CachePolicy::cached;
  if (thread_bytes > arch::get_max_cached_bytes())
    return reads_output ? CachePolicy::prefetched : CachePolicy::nontemporal;
  const Array& output = loop.arrays[loop.input_count];
  const Index column_bytes = loop.rows * output.row_stride;
  const bool is_dense = loop.part == Part::full && output.col_stride == column_bytes;
  return is_dense || column_bytes >= min_long_column_bytes ? CachePolicy::prefetched
                                                           : CachePolicy::cached;
}

void run_on_host(const Space& space, Loop& loop, Index element_bytes, RunLoop run) {
  const char* const output = loop.arrays[loop.input_count].data;
  bool reads_output = false;
  int matrix_count = 1;
  for (const Array& x : std::span(loop.arrays, loop.input_count)) {
    reads_output |= x.data == output;
    matrix_count += x.data != output && x.row_stride != 0 && (x.col_stride != 0 || loop.cols == 1);
  }
  const Index bytes =
      matrix_count * loop.rows * loop.cols * element_bytes / (loop.part == Part::full ? 1 : 2);
  constexpr double cycles_per_byte = host::estimate_streaming_cycles(1);
  const int thread_count =
      host::choose_thread_count(space, cycles_per_byte * static_cast<double>(bytes));
  const CachePolicy policy =
      choose_cache_policy(loop, thread_count == 1 ? bytes : bytes / thread_count, reads_output);
  if (thread_count == 1) return run_on_calling_thread(space, loop, policy, run);

  static const std::string& label = *new std::string("inlay::elementwise");
  host::for_each_task(label, space, {thread_count, scratch_bytes}, thread_count, 1,
                      [&](Index thread, char* scratch) {
                        Loop part = get_thread_part(loop, static_cast<int>(thread), thread_count);
                        if (part.rows > 0 && part.cols > 0) run(part, policy, scratch);
                      });
}

}  // namespace
}  // namespace elementwise

template <Operation Op>
void ElementwiseRoutineTraits<Op>::add_host_components(Registry& registry) {
  for_each_simd_target([&]<class Isa>(const char* name, int rank, const Needs& needs) {
    for (const Type type : blas_types) {
      const elementwise::RunLoop run_loop = with_blas_type(
          type, []<class T>(T /*zero*/) { return &elementwise::simplify_and_run<Isa, T>; });
      registry.add<Op>({detail::text(RoutineTraits<Op>::family, '.', type, '.', name), rank, needs,
                        [run_loop, size = size_of(type)](const BasicCall<Op>& call) {
                          elementwise::Loop loop = elementwise::make_loop(call.problem);
                          elementwise::run_on_host(call.space, loop, size, run_loop);
                        }});
    }
  });
}

template void ElementwiseRoutineTraits<UpdateProblem>::add_host_components(Registry&);
template void ElementwiseRoutineTraits<RotationProblem>::add_host_components(Registry&);
template void ElementwiseRoutineTraits<RankUpdateProblem>::add_host_components(Registry&);

}  // namespace inlay
