#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <span>
#include <typeinfo>

#include "case.hpp"
#include "runtime/testing/reference.hpp"
#include "runtime/testing/snapshot.hpp"

namespace perf {

/// What iamax gives.
using IndexResult = Kokkos::View<double*>::size_type;

/// The problem of a case, of any of the `Operations`.
class AnyProblem {
 public:
  virtual ~AnyProblem() = default;

  virtual std::span<const inlay::Operand> get_operands() const = 0;
  virtual double get_flop_count() const = 0;

  // As in its TestTraits.
  virtual bool is_divisor(std::size_t operand) const = 0;
  virtual bool has_dominant_diagonal(std::size_t operand) const = 0;
  virtual bool overwrites_input() const = 0;
  virtual bool uses_residual() const = 0;
  virtual double get_error_threshold() const = 0;
  virtual void prepare_inputs() const = 0;
  virtual inlay::test::Expected compute_reference(inlay::test::OperandSlices slices,
                                                  std::size_t operand) const = 0;
  virtual double find_max_residual(const inlay::test::Snapshot& before,
                                   const inlay::test::Snapshot& after,
                                   std::span<const inlay::test::Position> samples) const = 0;

  /// Through inlay::run, on the default instance.
  virtual void run() const = 0;

  virtual const std::type_info& get_operation() const = 0;

  /// `Op` must be its operation.
  template <class Op>
  const Op& get() const {
    return *static_cast<const Op*>(get_address());
  }

 private:
  virtual const void* get_address() const = 0;
};

/// With null data pointers.
std::unique_ptr<AnyProblem> make_problem(const Case& c);

}  // namespace perf
