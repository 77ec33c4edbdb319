#include "routines/gemm/collective_arguments.hpp"
#include "routines/gemm/host/gemm.hpp"
#include "routines/gemm/host/publish.hpp"
#include "routines/gemm/host/scalar.hpp"
#include "runtime/host_threads.hpp"

namespace inlay::host {
namespace {

constexpr Index default_tile = 64;

/// Summation has three levels: blocks, segments of blocks, and the total. Up to k = 1e6, no level
/// adds more than 256 terms in sequence.
constexpr Index block_length = 32;
constexpr Index segment_length = 128 * block_length;

template <class T>
class DirectGemm {
 public:
  DirectGemm(const Problem& problem, Index item)
      : problem_(problem),
        a_(as_real_matrix(problem.a, item)),
        b_(as_real_matrix(problem.b, item)),
        item_(item) {}

  void multiply(Index row, Index col, Index rows, Index cols) const {
    for (Index j = col; j < col + cols; j += block_size) {
      for (Index i = row; i < row + rows; i += block_size) {
        if (!contains(problem_.part, i + block_size - 1, j) &&
            !contains(problem_.part, i, j + block_size - 1)) {
          continue;
        }
        multiply_block(i, j, detail::min(block_size, row + rows - i),
                       detail::min(block_size, col + cols - j));
      }
    }
  }

 private:
  using Real = kernels::RealOf<T>;
  using Sum = typename kernels::Number<T>::template With<double>;
  static constexpr int component_count = kernels::Number<T>::component_count;
  static constexpr Index block_size = 4 / component_count;

  static Strided<const Real> as_real_matrix(const Matrix& x, Index item) {
    Strided<const Real> first = x.as<const Real>();
    first.data += component_count * item * x.batch_stride;
    return first;
  }

  static Sum load_element(const Strided<const Real>& x, Index i, Index j) {
    const Real* address = &x(component_count * i, component_count * j);
    const double imag = address[component_count - 1];
    return kernels::Number<Sum>::from_components(address[0], x.conjugate ? -imag : imag);
  }

  /// Adds the products for k in [first, end) to `total`, in partial sums of `Length` terms.
  template <Index Length>
  void accumulate(Index row, Index col, Index rows, Index cols, Index first, Index end,
                  Sum (&total)[block_size][block_size]) const {
    for (Index l = first; l < end; l += Length) {
      if constexpr (Length == 1) {
        for (Index j = 0; j < block_size; ++j) {
          const Sum y = load_element(b_, l, col + detail::min(j, cols - 1));
          for (Index i = 0; i < block_size; ++i) {
            total[j][i] += load_element(a_, row + detail::min(i, rows - 1), l) * y;
          }
        }
      } else {
        Sum partial[block_size][block_size] = {};
        accumulate<(Length == segment_length ? block_length : 1)>(
            row, col, rows, cols, l, detail::min(l + Length, end), partial);
        for (Index j = 0; j < block_size; ++j) {
          for (Index i = 0; i < block_size; ++i) total[j][i] += partial[j][i];
        }
      }
    }
  }

  void multiply_block(Index row, Index col, Index rows, Index cols) const {
    Sum total[block_size][block_size] = {};
    accumulate<segment_length>(row, col, rows, cols, 0, a_.cols, total);
    const auto store = [&](const auto& epilogue) {
      for (Index j = 0; j < cols; ++j) {
        for (Index i = 0; i < rows; ++i) {
          if (contains(problem_.part, row + i, col + j))
            store_sum(epilogue, row + i, col + j, total[j][i]);
        }
      }
    };
    if constexpr (sizeof(T) == 2) {
      if (problem_.c.type == Type::f32)
        return store(make_item_epilogue<float, Sum>(problem_, item_));
    }
    store(make_item_epilogue<T, Sum>(problem_, item_));
  }

  const Problem& problem_;
  Strided<const Real> a_, b_;
  Index item_;
};

}  // namespace

Plan plan_direct_gemm(const Call& call) {
  Plan plan;
  plan.tile_m = call.settings->tile_m > 0 ? call.settings->tile_m : default_tile;
  plan.tile_n = call.settings->tile_n > 0 ? call.settings->tile_n : default_tile;
  if (call.problem.part != Part::full) plan.tile_n = plan.tile_m;
  plan.tile_k = block_length;
  return plan;
}

void direct_gemm(const Call& call) {
  static const std::string& label = *new std::string("inlay::gemm::direct");
  const Problem& problem = call.problem;
  const Plan plan = plan_direct_gemm(call);
  // TileScheduler indexes with int, which a batch may overflow.
  Problem one_item = problem;
  one_item.c.batch = 1;
  const kernels::TileScheduler scheduler = kernels::make_tile_scheduler(one_item, plan);
  const Index tiles = scheduler.get_team_count();
  const double cycles = 0.5 * problem.batch() * problem.m() * problem.n() * (problem.k() + 1);
  with_type(problem.a.type, [&](auto zero) {
    const auto task = [&](Index task_index, char* /*scratch*/) {
      const kernels::Assignment work =
          scheduler.get_assignment(static_cast<int>(task_index % tiles));
      const Index row = work.tile_row * plan.tile_m;
      const Index col = work.tile_col * plan.tile_n;
      DirectGemm<decltype(zero)>(problem, task_index / tiles)
          .multiply(row, col, detail::min(plan.tile_m, problem.m() - row),
                    detail::min(plan.tile_n, problem.n() - col));
      publish_from_host(problem, work.launch_index);
    };
    for_each_task(label, call.space, {choose_thread_count(call.space, cycles)},
                  tiles * problem.batch(), 1, task);
  });
}

}  // namespace inlay::host
