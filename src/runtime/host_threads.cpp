#include "runtime/host_threads.hpp"

#include <atomic>
#include <cstdint>
#include <optional>

#include "arch/simd_environment.hpp"
#include "inlay/arch/host.hpp"
#include "inlay/views.hpp"
#include "inlay/workspace.hpp"
#include "runtime/deep_stack.hpp"
#include "runtime/host_instance.hpp"
#include "runtime/host_speculation.hpp"

namespace inlay::host {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

constexpr std::size_t line_bytes = 64;

/// A parallel region wakes the whole pool, however few threads have work.
constexpr double fork_cycles = 12000;
constexpr double fork_cycles_per_thread = 150;
constexpr double min_cycles_per_thread = 4000;

/// Schedules tasks dynamically. Workers share no panels, so none waits for another, and none reads
/// from a distant cache.
class TaskQueue {
 public:
  TaskQueue(const Workers& workers, const Tasks& tasks)
      : workers_(workers), tasks_(tasks), next_task_(workers.count * tasks.grain) {}

  void run_worker(int worker) {
    if (const std::size_t stride = workers_.get_scratch_stride(); stride > 0)
      return run_chunks(worker, workers_.workspace + worker * stride);
    char* const scratch = acquire_thread_scratch();
    if (scratch == nullptr) return run_with_stack_scratch(worker);
    run_chunks(worker, scratch);
    release_thread_scratch();
  }

  /// Kokkos::parallel_for would lock the instance again. The team has the size of Kokkos's own,
  /// because OpenMP ends or creates threads when the size changes.
  void run_in_parallel([[maybe_unused]] int pool_size) {
    const arch::FloatModes caller_modes = arch::get_float_modes();
    const bool is_speculative = ScopedSpeculation::is_active();
    const int worker_count = workers_.count;
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel for schedule(static, 1) num_threads(pool_size)
#endif
    for (int worker = 0; worker < worker_count; ++worker) {
      std::optional<ScopedSpeculation> speculation;
      if (is_speculative) speculation.emplace();
      const arch::ScopedFloatModes modes(caller_modes);
      run_worker(worker);
    }
  }

 private:
  /// Not inlined, so that only one frame of a thread holds the stack scratch.
  [[gnu::noinline]] void run_with_stack_scratch(int worker) {
    alignas(line_bytes) char stack[max_stack_scratch_bytes];
    run_chunks(worker, stack);
  }

  void run_chunks(int worker, char* scratch) {
    // A static first chunk keeps cache affinity between calls.
    const Index grain = workers_.count == 1 ? tasks_.count : tasks_.grain;
    Index first = worker * grain;
    while (first < tasks_.count) {
      for (Index task = first; task < detail::min(first + grain, tasks_.count); ++task) {
        tasks_.run(tasks_.context, task, scratch);
      }
      if (tasks_.count <= workers_.count * grain) break;
      first = next_task_.fetch_add(grain, std::memory_order_relaxed);
    }
  }

  const Workers workers_;
  const Tasks tasks_;
  alignas(line_bytes) std::atomic<Index> next_task_;
};

/// Shows a parallel region to Kokkos Tools as a kernel. They may fence, so it must enclose the
/// InstanceLock, and cannot be used inside a kernel.
class ToolsKernel {
 public:
  ToolsKernel(const std::string& label, const Space& space) {
    const auto device = Kokkos::Tools::Experimental::device_id(instance_of<Host>(space));
    Kokkos::Tools::beginParallelFor(label, device, &id_);
  }
  ~ToolsKernel() { Kokkos::Tools::endParallelFor(id_); }
  ToolsKernel(const ToolsKernel&) = delete;
  ToolsKernel& operator=(const ToolsKernel&) = delete;

 private:
  std::uint64_t id_ = 0;
};

}  // namespace

int choose_thread_count(const Space& space, double cycles) {
  if (cycles < 2 * fork_cycles) return 1;
  const int pool_size = get_pool_size(space);
  if (cycles < 2 * (fork_cycles + pool_size * fork_cycles_per_thread)) return 1;
  return static_cast<int>(detail::min<double>(pool_size, cycles / min_cycles_per_thread));
}

Workers fit_workers_to_cap(const Context& context, int thread_count, std::size_t scratch_bytes) {
  Workers workers{thread_count, scratch_bytes};
  if (const std::size_t stride = workers.get_scratch_stride(); stride > 0) {
    const std::size_t max_count = context.workspace_cap / stride;
    workers.count = static_cast<int>(detail::min<std::size_t>(thread_count, max_count));
  }
  return workers;
}

void run_tasks(const std::string& label, const Space& space, Workers workers, const Tasks& tasks) {
  std::optional<Workspace> workspace;
  if (workers.workspace == nullptr && workers.get_workspace_bytes() > 0) {
    workers.workspace = workspace.emplace(space, workers.get_workspace_bytes()).data<char>();
  }
  if (tasks.count <= 1) workers.count = 1;
  std::optional<ToolsKernel> tools_kernel;
  if (workers.count > 1 && Kokkos::Tools::profileLibraryLoaded() && !may_be_inside_kernel(space)) {
    tools_kernel.emplace(label, space);
  }

  const InstanceLock lock(space);
  if (lock.is_nested()) workers.count = 1;
  TaskQueue queue(workers, tasks);
  workers.count == 1 ? queue.run_worker(0) : queue.run_in_parallel(get_pool_size(space));
  if (tasks.finish != nullptr) tasks.finish(tasks.context);
}

bool last_task_to_arrive(unsigned* counter, unsigned tasks) {
  if (arch::Intrinsics<Host>::arrive(counter) != tasks - 1) return false;
  *counter = 0;
  return true;
}

}  // namespace inlay::host
