#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "problem.hpp"

namespace perf {

/// Random operands for a case, in `set_count` sets, and the check of a result.
class Data {
 public:
  Data(const Case& c, int set_count);

  /// One for each set of operands.
  const std::vector<std::unique_ptr<AnyProblem>>& get_problems() const { return problems_; }

  /// Resets the first set's outputs, makes `call`, which must be bound to that set, and returns the
  /// largest error on a sample of the output. That is the modulus of the difference, in units of
  /// eps times the reference of the operands' moduli, such as |A||B| + |beta||C|. 16-bit types have
  /// the eps of float, and one ulp of a 16-bit result is not counted. For an operation that
  /// is checked by its residual, it is that.
  double measure_error(const std::function<void()>& call);

  /// Copies the initial values to the outputs of a set, if the operation overwrites its
  /// input.
  void restore_outputs(std::size_t set) const;

 private:
  struct Sample {
    std::size_t operand;
    inlay::test::Position position;
    Index item;
    inlay::test::Value expected;
    double scale;
  };

  std::span<const inlay::Operand> get_operands() const { return problems_[0]->get_operands(); }
  void copy_initial_outputs(const AnyProblem& problem) const;
  void reset_outputs();
  void add_samples(std::size_t operand, Index max_count);
  Sample compute_sample(std::size_t operand, inlay::test::Position position, Index item) const;
  double measure_residual() const;

  Type type_;
  std::shared_ptr<void> memory_;
  std::vector<double> host_results_;
  std::vector<std::unique_ptr<AnyProblem>> problems_;

  /// The first set, with copies of its outputs' initial values. Null if a refill restores those.
  std::unique_ptr<AnyProblem> initial_;

  std::vector<Sample> samples_;
};

}  // namespace perf
