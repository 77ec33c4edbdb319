#include "runtime/self_test_runner.hpp"

#include <cstring>
#include <memory>
#include <vector>

#include "inlay/workspace.hpp"
#include "runtime/copy.hpp"
#include "runtime/testing/random_generator.hpp"

namespace inlay {
namespace {

/// The operands, and so the output, repeat after this many rows and columns. The reference has to
/// compute only one period.
constexpr Index row_period = 17, column_period = 13;

/// Their sums are exact in every type's accumulator. 16-bit ones are not negative, because RDNA 3's
/// matrix unit adds terms of opposite signs inexactly.
test::Value get_small_integer(Type type, std::size_t operand, Index slice, Index position) {
  const Index salt = operand == 0 ? row_period : column_period;
  const Index hash = (slice + 1) * (position * position % 31 + position + salt);
  return {static_cast<double>(std::max<Index>(hash % 37 % 5 - 2, is_half(type) ? 0 : -2)),
          static_cast<double>(is_complex(type) ? hash % 41 % 3 - 1 : 0)};
}

void fill_self_test_operand(const SelfTestCase& test_case, std::size_t index) {
  const Operand& operand = test_case.operands[index];
  const Type type = operand.matrix->type;
  const auto store = test::get_element_traits(type).store;
  test::for_each_element(*operand.matrix, [&](Index i, Index j, Index item, std::byte* address) {
    const Index row = (i + item) % row_period, column = (j + item) % column_period;
    const Index slice = operand.indexing == Indexing::column ? column : row;
    const Index position = operand.indexing == Indexing::column ? i
                           : operand.indexing == Indexing::row  ? j
                                                                : column;
    const test::Value integer =
        operand.access == Access::read
            ? get_small_integer(type, index, slice, position)
            : test::Value(static_cast<double>(1 + (row + 2 * column) % 3), 1);
    store(address, test_case.get_value(index, slice, position, integer));
  });
}

/// Overwrites the output with the reference. An element that is within the tolerance is taken from
/// `actual_image` instead. The operands must be bound to `expected_image`.
void store_expected_output(const SelfTestCase& test_case, const char* expected_image,
                           const char* actual_image) {
  const Matrix& output = *test_case.operands.back().matrix;
  const test::ElementTraits& traits = test::get_element_traits(output.type);
  const Index rows = std::min(output.rows, +row_period);
  const Index cols = std::min(output.cols, +column_period);
  for (Index item = 0; item < output.batch; ++item) {
    const std::vector<test::Entries> entries = test::get_entries(test_case.operands, item);
    test::SliceTable table(test_case.operands, entries, rows, cols);
    std::vector<test::Value> period(rows * cols);  // too large for the stack
    for (Index e = 0; e < rows * cols; ++e) {
      period[e] = test_case.compute_reference(table.get_slices(e % rows, e / rows)).get_value();
    }
    test::for_each_element(output.items(item, 1), [&](Index i, Index j, Index, std::byte* address) {
      const test::Value expected = period[i % row_period + j % column_period * rows];
      const std::byte* const actual =
          reinterpret_cast<const std::byte*>(actual_image) +
          (address - reinterpret_cast<const std::byte*>(expected_image));
      if (test_case.tolerance > 0 &&
          std::abs(traits.load(actual) - expected) <= test_case.tolerance * std::abs(expected)) {
        std::memcpy(address, actual, size_of(output.type));
      } else {
        traits.store(address, expected);
      }
    });
  }
}

/// What is not to be read is NaN.
void fill_with_random_values(const SelfTestCase& test_case) {
  const auto random = std::make_unique<test::RandomGenerator>(1);  // too large for the stack
  const auto make_entry = [&](Index, Index) {
    return test::Value{2 * random->fraction() - 1, 2 * random->fraction() - 1};
  };
  for (const Operand& operand : test_case.operands) {
    const Matrix& x = *operand.matrix;
    const auto poison = test::get_element_traits(x.type).poison;
    test::for_each_element(x, [&](Index, Index, Index, std::byte* address) { poison(address); });
    if (operand.access == Access::write) continue;
    if (test::is_integer(x.type)) {
      test::store_row_numbers(operand);
    } else {
      test::store_entries(x, make_entry, operand.part);
    }
  }
  test_case.make_inputs_valid(*random);
}

/// Copies the elements that the call may write. The operands must be bound to `expected_image`.
void accept_outputs(std::span<const Operand> operands, const char* expected_image,
                    const char* actual_image) {
  for (const Operand& operand : operands) {
    if (!operand.is_output()) continue;
    test::for_each_element(*operand.matrix, [&](Index i, Index j, Index, std::byte* address) {
      if (!contains(operand.part, i, j)) return;
      std::memcpy(address, actual_image + (reinterpret_cast<char*>(address) - expected_image),
                  size_of(operand.matrix->type));
    });
  }
}

/// A GPU whose memory is full can still read pinned host memory.
void acquire_operand_memory(std::optional<Workspace>& memory, const Space& space,
                            std::size_t bytes) try {
  memory.emplace(space, bytes);
} catch (const WorkspaceUnavailable&) {
  if (space.backend == Backend::host) throw;
  memory.emplace(space, bytes, Workspace::Memory::pinned);
}

}  // namespace

bool has_periodic_output(std::span<const Operand> operands) {
  return std::ranges::count_if(operands, &Operand::is_output) == 1 &&
         operands.back().indexing == Indexing::elementwise &&
         std::ranges::all_of(operands, [](const Operand& operand) {
           return operand.part == Part::full && operand.indexing != Indexing::whole;
         });
}

std::size_t bind_consecutively(std::span<const Operand> operands, char* memory) {
  std::size_t offset = 0;
  for (const Operand& operand : operands) {
    Matrix& x = *operand.matrix;
    if (memory != nullptr && !x.empty()) x.data = memory + offset;
    offset += detail::round_up(test::get_span(x) * size_of(x.type), 256);
  }
  return offset;
}

std::optional<std::string> run_self_test_case(const Registry& registry,
                                              const AnyComponent& component,
                                              const SelfTestCase& test_case) {
  AnyCall& call = test_case.call;
  const std::span<const Operand> operands = test_case.operands;

  // With only two compute units to fill, a modest output gets the large tiles.
  Device two_units = *call.device;
  two_units.compute_units = 2;
  two_units.chiplets = 1;
  if (operands.back().matrix->cols > 128) call.device = &two_units;

  const std::size_t bytes = bind_consecutively(operands, nullptr);
  std::optional<Workspace> memory;
  acquire_operand_memory(memory, call.space, bytes);
  bind_consecutively(operands, memory->data<char>());
  if (registry.find_mismatch(component, call)) return std::nullopt;

  std::vector<char> expected(bytes);
  bind_consecutively(operands, expected.data());
  if (test_case.is_exact) {
    for (std::size_t index = 0; index < operands.size(); ++index) {
      fill_self_test_operand(test_case, index);
    }
  } else {
    fill_with_random_values(test_case);
  }
  transfer(call.space, expected.data(), memory->data<char>(), bytes, Toward::device);
  bind_consecutively(operands, memory->data<char>());
  const std::string description = detail::text(call);
  try {
    component.run(call);
  } catch (const WorkspaceUnavailable&) {
    throw;
  } catch (const std::runtime_error& error) {
    return detail::text("it threw \"", error.what(), "\" on ", description);
  }
  std::vector<char> actual(bytes);
  transfer(call.space, actual.data(), memory->data<char>(), bytes, Toward::host);
  bind_consecutively(operands, expected.data());
  if (test_case.is_exact) {
    store_expected_output(test_case, expected.data(), actual.data());
  } else if (const auto error = test_case.find_error(expected.data(), actual.data())) {
    return detail::text("it is wrong on ", description, ": ", *error);
  } else {
    accept_outputs(operands, expected.data(), actual.data());
  }
  if (actual != expected) return "it is wrong on " + description;
  return std::nullopt;
}

}  // namespace inlay
