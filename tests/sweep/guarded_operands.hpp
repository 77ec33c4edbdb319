#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/testing/test_case.hpp"
#include "sweep/target.hpp"

namespace inlay::test {

/// Puts each operand of a case in an allocation of its own, with NaN before, after and between its
/// elements. To bind is to set the operands' data pointers.
class GuardedOperands {
 public:
  /// The host's copy of each allocation.
  using Images = std::vector<std::vector<std::byte>>;

  GuardedOperands(std::span<const Operand> operands, const CaseParameters& parameters);

  /// To addresses that have the right alignment, for matching and planning only.
  void bind_placeholders() const;
  void bind(Images& images) const;

  /// The elements start as NaN too.
  Images make_images() const;

  /// Calls `action` with the operands bound to copies of `images` on `target`, and returns those.
  Images run(const Target& target, Images images, const std::function<void()>& action) const;

  /// Describes a difference in anything but the Parts of the outputs.
  std::optional<std::string> find_stray_write(Images before, const Images& after) const;

  friend std::ostream& operator<<(std::ostream& stream, const GuardedOperands& operands);

 private:
  struct Allocation {
    std::size_t owner;  ///< The operand whose allocation it uses
    Index front_guard, back_guard;
  };

  void bind(const std::function<std::byte*(std::size_t)>& get_allocation) const;

  std::span<const Operand> operands_;
  std::vector<Allocation> allocations_;
};

}  // namespace inlay::test
