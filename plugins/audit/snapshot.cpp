#include "snapshot.hpp"

#include <algorithm>
#include <vector>

#include "inlay/views.hpp"
#include "runtime/copy.hpp"

namespace inlay::audit {

std::optional<OutputSnapshot> OutputSnapshot::try_create(const Space& space,
                                                         const Operand& output) {
  OutputSnapshot snapshot(space, output);
  if (output.is_host_result && space.backend != Backend::host) {
    const auto instance = std::make_shared<Kokkos::DefaultHostExecutionSpace>();
    snapshot.space_ = space_of(*instance);
    snapshot.host_instance_ = instance;
  }
  const bool is_on_host = snapshot.space_.backend == Backend::host;
  const std::size_t bytes = output.matrix->get_packed_bytes();
  for (auto* buffer : {&snapshot.initial_, &snapshot.expected_}) {
    // Zeroed, so that the elements outside the operand's Part compare equal.
    *buffer = arch::Allocation::try_create(
        "inlay::audit", is_on_host ? arch::MemoryKind::host : arch::MemoryKind::device,
        arch::identify_stream(snapshot.space_), bytes, bytes);
    if (*buffer == nullptr) return std::nullopt;
  }
  copy(snapshot.space_, snapshot.output_, snapshot.get_packed(*snapshot.initial_), output.part);
  return snapshot;
}

Matrix OutputSnapshot::get_packed(const arch::Allocation& buffer) const {
  return make_packed(output_, buffer.data());
}

void OutputSnapshot::restore_initial() const {
  copy(space_, get_packed(*initial_), output_, part_);
}

void OutputSnapshot::save_expected() const { copy(space_, output_, get_packed(*expected_), part_); }

Difference OutputSnapshot::compare_with_expected() const {
  copy(space_, output_, get_packed(*initial_), part_);
  const std::size_t bytes = output_.get_packed_bytes();
  const std::size_t chunk_bytes = std::min(bytes, std::size_t{1} << 20);
  std::vector<char> actual(chunk_bytes), expected(chunk_bytes);
  OutputComparison comparison(output_.type);
  for (std::size_t offset = 0; offset < bytes; offset += chunk_bytes) {
    const std::size_t count = std::min(chunk_bytes, bytes - offset);
    transfer(space_, actual.data(), initial_->data() + offset, count, Toward::host);
    transfer(space_, expected.data(), expected_->data() + offset, count, Toward::host);
    comparison.add_elements(actual.data(), expected.data(), count);
  }
  return comparison.get_difference();
}

}  // namespace inlay::audit
