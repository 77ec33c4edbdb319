#include "sweep/guarded_operands.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ostream>

#include "runtime/testing/element.hpp"

namespace inlay::test {

GuardedOperands::GuardedOperands(std::span<const Operand> operands,
                                 const CaseParameters& parameters)
    : operands_(operands) {
  const bool is_misaligned = parameters.packing == Packing::arbitrary;
  for (const Operand& operand : operands) {
    const Matrix& x = *operand.matrix;
    const Index aligned = allocation_alignment / static_cast<Index>(size_of(x.type));
    const Index stride = std::max(x.row_stride, x.col_stride);
    const Index guard = detail::round_up(std::min<Index>(2 * stride, 4096), aligned);
    // Seeding a generator would take longer than the match that this may be for.
    const Index bits = std::rotr(parameters.seed, 8 * static_cast<int>(allocations_.size())) & 0xff;
    Allocation allocation{allocations_.size(), guard + (is_misaligned ? bits % 4 : 0), guard};
    if (bits / 4 % 3 == 0) {
      // A guard cannot detect a load whose value is unused, but the end of the allocation can.
      const Index end = allocation.front_guard + get_span(x);
      if (is_misaligned) allocation.front_guard += detail::round_up(end, aligned) - end;
      allocation.back_guard = 0;
    }
    allocations_.push_back(allocation);
  }
  if (const auto& alias = parameters.alias) {
    allocations_[alias->operand] = allocations_[alias->source];
  }
}

void GuardedOperands::bind(const std::function<std::byte*(std::size_t)>& get_allocation) const {
  for (std::size_t index = 0; index < operands_.size(); ++index) {
    Matrix& x = *operands_[index].matrix;
    const Allocation& allocation = allocations_[index];
    x.data = get_allocation(allocation.owner) + allocation.front_guard * size_of(x.type);
  }
}

void GuardedOperands::bind_placeholders() const {
  alignas(2 * allocation_alignment) static std::byte memory[16][1 << 17];
  bind([](std::size_t index) { return memory[index] + allocation_alignment; });
}

void GuardedOperands::bind(Images& images) const {
  bind([&](std::size_t index) { return images[index].data(); });
}

GuardedOperands::Images GuardedOperands::make_images() const {
  Images images(operands_.size());
  for (std::size_t index = 0; index < images.size(); ++index) {
    const auto [owner, front_guard, back_guard] = allocations_[index];
    if (owner != index) continue;
    const Matrix& x = *operands_[index].matrix;
    const std::size_t size = size_of(x.type);
    const auto poison = get_element_traits(x.type).poison;
    std::vector<std::byte>& image = images[index];
    image.resize((front_guard + get_span(x) + back_guard) * size);
    for (std::size_t offset = 0; offset < image.size(); offset += size) poison(&image[offset]);
  }
  return images;
}

GuardedOperands::Images GuardedOperands::run(const Target& target, Images images,
                                             const std::function<void()>& action) const {
  std::vector<std::shared_ptr<std::byte>> copies;
  for (const std::vector<std::byte>& image : images) copies.push_back(target.upload(image));
  bind([&](std::size_t index) { return copies[index].get(); });
  action();
  for (std::size_t index = 0; index < images.size(); ++index) {
    target.download(copies[index].get(), images[index]);
  }
  return images;
}

std::optional<std::string> GuardedOperands::find_stray_write(Images before,
                                                             const Images& after) const {
  bind(before);
  for (std::size_t index = 0; index < operands_.size(); ++index) {
    const Operand& operand = operands_[index];
    if (!operand.is_output()) continue;
    const std::size_t owner = allocations_[index].owner;
    for_each_element(*operand.matrix, [&](Index i, Index j, Index, std::byte* address) {
      if (!contains(operand.part, i, j)) return;
      std::memcpy(address, &after[owner][address - before[owner].data()],
                  size_of(operand.matrix->type));
    });
  }
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (before[index] == after[index]) continue;
    const Index offset =
        std::ranges::mismatch(before[index], after[index]).in1 - before[index].begin();
    const auto size = static_cast<Index>(size_of(operands_[index].matrix->type));
    return detail::text("the allocation of the ", operands_[index].name, " was written ",
                        offset / size - allocations_[index].front_guard,
                        " elements from its element (0, 0)");
  }
  return std::nullopt;
}

std::ostream& operator<<(std::ostream& stream, const GuardedOperands& operands) {
  for (std::size_t index = 0; index < operands.operands_.size(); ++index) {
    const auto [owner, front_guard, back_guard] = operands.allocations_[index];
    stream << (index == 0 ? "" : "; ") << operands.operands_[index].name;
    if (owner == index) {
      stream << " between guards of " << front_guard << " and " << back_guard;
    } else {
      stream << " aliases the " << operands.operands_[owner].name;
    }
  }
  return stream;
}

}  // namespace inlay::test
