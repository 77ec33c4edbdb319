#include "problem.hpp"

#include <algorithm>
#include <utility>

#include "inlay/dispatch.hpp"
#include "inlay/views.hpp"
#include "operation_test_traits.hpp"

namespace perf {
namespace {

/// Gives `x` the case's layout for the operand at `position`: 0 and 1 are inputs, 2 is the output.
void apply_layout(const Case& c, std::size_t position, inlay::Matrix& x) {
  const char trans = position < 2 ? c.trans[position] : 'N';
  const bool is_transposed = c.has_generic_syntax() ? x.row_major() : trans != 'N';
  const bool is_row_major = (c.layouts[position] == 'R') != is_transposed;
  const Index stored_batch = c.shared && position == 1 ? 1 : c.batch;
  const Index inner_stride = c.interleaved ? stored_batch : 1;
  const Index leading_dimension = (is_row_major ? x.cols : x.rows) + c.pad;
  x.row_stride = inner_stride * (is_row_major ? leading_dimension : 1);
  x.col_stride = inner_stride * (is_row_major ? 1 : leading_dimension);
  if (trans == 'C') x.conjugate = inlay::is_complex(x.type);
  x.batch = c.batch;
  if (stored_batch > 1) {
    x.batch_stride = c.interleaved ? 1 : leading_dimension * (is_row_major ? x.rows : x.cols);
  }
  if (c.is_reduction() && x.type == Type::i64 && sizeof(IndexResult) == 4) x.type = Type::i32;
}

template <inlay::Operation Op>
class TypedProblem final : public AnyProblem {
  using Traits = inlay::TestTraits<Op>;

 public:
  TypedProblem(const Case& c, int routine)
      : op_(Traits::make_problem({c.type, c.to_f32, routine}, {c.m, c.n, c.k})) {
    if constexpr (std::is_same_v<Op, inlay::Problem>) {
      op_.alpha = {1};
      op_.beta = {c.beta};
    }
    for (const std::string& option : c.options) {
      if (Traits::apply_benchmark_option(op_, option)) continue;
      inlay::detail::fail("cannot parse \"", option, "\" in the case \"", c.to_string(), '"');
    }
    operands_ = op_.get_operands();
    for (std::size_t index = 0; index < operands_.size(); ++index) {
      const bool is_output = index + 1 == operands_.size();
      apply_layout(c, is_output ? 2 : std::min<std::size_t>(index, 1), *operands_[index].matrix);
    }
  }
  TypedProblem(const TypedProblem&) = delete;
  TypedProblem& operator=(const TypedProblem&) = delete;

  std::span<const inlay::Operand> get_operands() const override { return operands_; }
  double get_flop_count() const override { return op_.get_flop_count(); }
  bool is_divisor(std::size_t operand) const override { return Traits::is_divisor(op_, operand); }
  bool has_dominant_diagonal(std::size_t operand) const override {
    return Traits::has_dominant_diagonal(op_, operand);
  }
  bool overwrites_input() const override { return Traits::overwrites_input; }
  bool uses_residual() const override { return inlay::test::uses_residual(op_); }
  double get_error_threshold() const override { return Traits::error_threshold; }
  void prepare_inputs() const override {
    Traits::prepare_benchmark_inputs(op_, inlay::space_of(Kokkos::DefaultExecutionSpace()));
  }
  inlay::test::Expected compute_reference(inlay::test::OperandSlices slices,
                                          std::size_t operand) const override {
    return inlay::test::compute_expected(op_.simplified(), slices, operand);
  }
  double find_max_residual(
      [[maybe_unused]] const inlay::test::Snapshot& before,
      [[maybe_unused]] const inlay::test::Snapshot& after,
      [[maybe_unused]] std::span<const inlay::test::Position> samples) const override {
    if constexpr (inlay::test::HasResidual<Op>) {
      return Traits::find_max_residual(op_.simplified(), before, after, samples).ratio;
    } else {
      inlay::detail::fail(op_.caller, " has no find_max_residual");
    }
  }
  void run() const override { inlay::run(inlay::space_of(Kokkos::DefaultExecutionSpace()), op_); }
  const std::type_info& get_operation() const override { return typeid(Op); }

 private:
  const void* get_address() const override { return &op_; }

  Op op_;
  decltype(op_.get_operands()) operands_{};
};

}  // namespace

std::vector<std::string> get_routine_names() {
  std::vector<std::string> names;
  inlay::for_each_operation([&]<class Op>(const Op&) {
    for (const std::string_view name : Op::routine_names) names.emplace_back(name);
  });
  return names;
}

std::unique_ptr<AnyProblem> make_problem(const Case& c) {
  const std::string name = c.routine == "gemv"      ? "gemm"
                           : c.routine == "batched" ? "batched_gemm"
                                                    : c.routine;
  std::unique_ptr<AnyProblem> problem;
  inlay::for_each_operation([&]<class Op>(const Op&) {
    const auto found = std::ranges::find(Op::routine_names, name);
    if (found == Op::routine_names.end()) return;
    problem = std::make_unique<TypedProblem<Op>>(c, found - Op::routine_names.begin());
  });
  return problem;
}

double Case::get_byte_count() const {
  const auto problem = make_problem(*this);
  const auto operands = problem->get_operands();
  return inlay::get_byte_count(operands) -
         (same ? inlay::get_byte_count(operands.subspan(1, 1)) : 0);
}

double Case::get_flop_count() const { return make_problem(*this)->get_flop_count(); }

}  // namespace perf
