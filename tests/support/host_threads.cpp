#include "support/host_threads.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace inlay::test {
namespace {

constexpr std::size_t stack_word_count = (64 << 10) / sizeof(std::uint64_t);

/// Gives the lowest address that it filled.
[[gnu::noinline]] std::uintptr_t fill_own_stack(std::uint64_t pattern) {
  volatile std::uint64_t words[stack_word_count];
  for (volatile std::uint64_t& word : words) word = pattern;
  volatile auto address = reinterpret_cast<std::uintptr_t>(&words[0]);
  return address;
}

/// The calling thread comes last, because running a kernel writes to its stack.
std::vector<std::uintptr_t> fill_and_locate_stacks(std::uint64_t pattern) {
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<std::uintptr_t> addresses;
  addresses.reserve(Kokkos::DefaultHostExecutionSpace().concurrency() + 1);
  std::mutex mutex;
  run_on_each_thread([&] {
    if (std::this_thread::get_id() == caller) return;
    const std::lock_guard lock(mutex);
    addresses.push_back(fill_own_stack(pattern));
  });
  addresses.push_back(fill_own_stack(pattern));
  return addresses;
}

}  // namespace

void run_on_each_thread(const Action& action) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Kokkos::RangePolicy<Host> policy(0, Host().concurrency(), Kokkos::ChunkSize(1));
  Kokkos::parallel_for("each thread", policy, [&](int /*thread*/) { action(); });
}

std::optional<std::string> find_float_exceptions(const Action& action) {
  run_on_each_thread([] { std::feclearexcept(FE_ALL_EXCEPT); });
  action();
  std::atomic<int> raised = 0;
  run_on_each_thread([&] { raised |= std::fetestexcept(FE_ALL_EXCEPT); });
  std::string names;
  for (const auto& [flag, name] :
       {std::pair(FE_INVALID, " invalid"), std::pair(FE_OVERFLOW, " overflow"),
        std::pair(FE_DIVBYZERO, " divide-by-zero")}) {
    if ((raised & flag) != 0) names += name;
  }
  return names.empty() ? std::nullopt : std::optional("it raised" + names);
}

testing::AssertionResult raises_no_exception(const Action& action) {
  const auto raised = find_float_exceptions(action);
  return raised ? testing::AssertionFailure() << *raised : testing::AssertionSuccess();
}

void fill_stacks(std::uint64_t pattern) { fill_and_locate_stacks(pattern); }

std::size_t measure_stack_bytes(const Action& action) {
  constexpr std::uint64_t pattern = 0x5aa5c33c0ff09669;
  const std::vector<std::uintptr_t> addresses = fill_and_locate_stacks(pattern);
  action();
  std::size_t min_unused_words = stack_word_count;
  for (const std::uintptr_t address : addresses) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): no object is there any more
    const auto* words = reinterpret_cast<const volatile std::uint64_t*>(address);
    std::size_t unused_words = 0;
    while (unused_words < stack_word_count && words[unused_words] == pattern) ++unused_words;
    min_unused_words = std::min(min_unused_words, unused_words);
  }
  return (stack_word_count - min_unused_words) * sizeof(std::uint64_t);
}

}  // namespace inlay::test
