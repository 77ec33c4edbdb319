#include "measure.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "arch/caches.hpp"
#include "data.hpp"
#include "inlay/views.hpp"

namespace perf {
namespace {

double time_call(const std::function<void()>& call) {
  const Kokkos::DefaultExecutionSpace space;
  const auto start = std::chrono::steady_clock::now();
  call();
  space.fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double get_median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double get_cache_bytes() {
  const Kokkos::DefaultExecutionSpace instance;
  const inlay::Device& device = inlay::device_of(inlay::space_of(instance));
  const Index threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  const Index shared = INLAY_HAS_GPU
                           ? 0
                           : std::min<Index>(sysconf(_SC_LEVEL3_CACHE_SIZE),
                                             threads * inlay::arch::get_max_cached_bytes());
  return std::max(static_cast<double>(device.l2_bytes), static_cast<double>(shared));
}

/// The path of the component that serves `call`, which the dispatcher gives to Kokkos Tools as the
/// name of a region. After a fallback, the last outermost region is the one that completed.
std::string get_component_path(const std::function<void()>& call) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::string path;
  static int depth = 0;
  path.clear();
  const tools::EventSet previous_callbacks = tools::get_callbacks();
  tools::set_push_region_callback([](const char* label) {
    if (depth++ == 0) path = label;
  });
  tools::set_pop_region_callback([] { --depth; });
  call();
  Kokkos::fence();
  tools::set_callbacks(previous_callbacks);
  return path;
}

struct TimedImplementation {
  std::size_t implementation;
  std::vector<std::function<void()>> calls;  // one for each set of operands
  std::vector<double> times;
};

}  // namespace

double measure_median_seconds(const std::function<void()>& call, int repeats) {
  std::vector<double> times(repeats);
  for (double& time : times) time = time_call(call);
  return get_median(times);
}

Result measure(const Case& problem, const std::vector<Implementation>& implementations,
               double seconds) {
  Result result{problem, problem.get_byte_count() < get_cache_bytes() / 4, {}};
  result.timings.resize(implementations.size());
  Data data(problem,
            result.cached
                ? 1
                : static_cast<int>(std::ceil(4 * get_cache_bytes() / problem.get_byte_count())));

  std::vector<TimedImplementation> timed_implementations;
  for (std::size_t c = 0; c < implementations.size(); ++c) {
    TimedImplementation timed{c, {}, {}};
    for (const auto& set : data.get_problems()) {
      timed.calls.push_back(implementations[c].bind(problem, *set));
    }
    if (!timed.calls[0]) continue;
    inlay::configure(implementations[c].settings);
    Timing& timing = result.timings[c].emplace();
    timing.error_threshold = data.get_problems()[0]->get_error_threshold();
    timing.error = data.measure_error([&] {
      Kokkos::fence();
      timing.first_seconds = time_call(timed.calls[0]);
    });
    data.restore_outputs(0);
    if (implementations[c].is_inlay()) {
      timing.component = get_component_path(timed.calls[0]);
      data.restore_outputs(0);
    }
    timed_implementations.push_back(std::move(timed));
  }

  constexpr int rounds = 6;
  const bool overwrites_input = data.get_problems()[0]->overwrites_input();
  std::size_t set = 0;
  double fastest = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    for (TimedImplementation& timed : timed_implementations) {
      // One that is four times slower and over its time budget is not timed again.
      if (round > 0 && timed.times[0] > std::max(seconds, 4 * fastest)) continue;
      inlay::configure(implementations[timed.implementation].settings);
      double spent = 0;
      while (spent < seconds / rounds) {
        set = (set + 1) % timed.calls.size();
        timed.times.push_back(time_call(timed.calls[set]));
        fastest = std::min(fastest, timed.times.back());
        spent += timed.times.back() + 1e-6;
        // After the call, so that the set has left the cache by its next use.
        if (overwrites_input) spent += time_call([&] { data.restore_outputs(set); });
      }
    }
    // The clocks are higher after an implementation that draws little power, so the order
    // alternates.
    std::reverse(timed_implementations.begin(), timed_implementations.end());
  }
  for (const TimedImplementation& timed : timed_implementations) {
    result.timings[timed.implementation]->seconds = get_median(timed.times);
  }
  return result;
}

}  // namespace perf
