// Staging, sweeps and self-tests of an operation with several outputs, one of them triangular.

#include <cstring>

#include "inlay/registry.hpp"
#include "runtime/dispatcher.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "sweep/sweep.hpp"

namespace inlay {
namespace test {

/// Adds the sum of all of `x` to `part` of `z`, and subtracts it from `y` unless that is empty.
struct ShiftProblem {
  static constexpr std::array<std::string_view, 1> routine_names{"shift"};

  const char* caller = "shift";
  Matrix x, y, z;
  Part part = Part::full;

  int get_routine_index() const { return 0; }
  Type get_type() const { return z.type; }
  bool is_no_op() const { return false; }
  double get_flop_count() const { return 0; }
  const char* find_type_error() const { return nullptr; }
  ShiftProblem simplified() const { return *this; }

  std::array<Operand, 3> get_operands() {
    return {{{"input X", &x, Access::read, Indexing::whole},
             {"output Y", &y, y.empty() ? Access::read : Access::read_write, Indexing::elementwise},
             {"output Z", &z, Access::read_write, Indexing::elementwise, false, part}}};
  }

  friend std::ostream& operator<<(std::ostream& stream, const ShiftProblem& problem) {
    return stream << "shift " << problem.z;
  }
};

}  // namespace test

template <>
struct TestTraits<test::ShiftProblem> : test::DefaultTraits<test::ShiftProblem> {
  using Op = test::ShiftProblem;

  static Op make_problem(test::Signature signature, test::Extents extents) {
    const Matrix output = test::make_packed_matrix(signature.type, extents.m, extents.n);
    return {"shift", test::make_packed_matrix(signature.type, 2, 3), output, output, Part::lower};
  }

  static test::TestCase<Op> make_random_case(test::RandomGenerator& random,
                                             test::Signature signature, test::Extents extents) {
    Op op = make_problem(signature, extents);
    const test::CaseParameters parameters = test::randomize_operands(random, op.get_operands());
    return {parameters, op};
  }

  static test::Expected compute_reference(const Op& /*op*/, test::OperandSlices slices,
                                          std::size_t operand) {
    const test::Expected sum = test::sum_terms(
        slices[0], {}, [](test::Value value, test::Value) { return test::to_expected(value); });
    return test::Value(operand == 1 ? -1 : 1) * sum +
           test::to_expected(slices[operand].get_scalar());
  }
};

template struct detail::Dispatcher<test::ShiftProblem>;

namespace test {
namespace {

using ShiftCall = BasicCall<ShiftProblem>;

ShiftProblem last_shift;  // as the component got it

/// It reads X again for each element, so it depends on the runtime to resolve an overlap.
void run_shift(const ShiftProblem& problem) {
  last_shift = problem;
  const auto add_sum = [&](const Matrix& output, Part part, double sign) {
    const Entries x = get_entries(problem.x), initial = get_entries(output);
    const auto compute = [&](Index i, Index j) {
      Value sum;
      for (const auto [row, column] : get_positions(last_shift.get_operands()[0])) {
        sum += x(row, column);
      }
      return initial(i, j) + sign * sum;
    };
    store_entries(output, compute, part);
  };
  add_sum(problem.y, Part::full, -1);
  add_sum(problem.z, problem.part, 1);
}

void skip_first_output(ShiftCall call) {
  call.problem.y = {};
  run_shift(call.problem);
}

void write_other_triangle(const ShiftCall& call) {
  run_shift(call.problem);
  store_entries(call.problem.z, constant(0), Part::strictly_upper);
}

/// Passes each output to a call of its own, which selects this component again.
void shift_recursively(const ShiftCall& call) {
  const ShiftProblem& problem = call.problem;
  if (problem.y.empty()) return run_shift(problem);
  const Context& context = call;
  run(context, ShiftProblem{problem.caller, problem.x, {}, problem.z, problem.part});
  run_shift({problem.caller, problem.x, problem.y, {}});
}

INLAY_PLUGIN(shift_components, registry) {
  registry.add_family("shift", {need::operation<ShiftProblem>(), need::backend == Backend::host});
  registry.add<ShiftProblem>({"shift.recursive", 30, {}, &shift_recursively});
  registry.add<ShiftProblem>({"shift.skips_an_output", 20, {}, &skip_first_output});
  registry.add<ShiftProblem>({"shift.writes_too_much", 10, {}, &write_other_triangle});
}

class SeveralOutputs : public testing::Test {
 protected:
  static constexpr Index n = 8;

  SeveralOutputs() { store_entries(memory, constant(1)); }

  Matrix get_block(Index first_column, Index rows, Index cols) const {
    return memory.block(0, first_column, rows, cols);
  }

  void run_on_host(const ShiftProblem& problem) const { run(space_of(space), problem); }

  static KernelUnderTest find_kernel(const std::string& path) {
    const auto components = Registry::global().get_components();
    const auto has_path = [&](const auto& component) { return component->path == path; };
    return {{}, get_execution_spaces().back(), std::ranges::find_if(components, has_path)->get()};
  }

  const Kokkos::DefaultHostExecutionSpace space{};
  std::vector<double> values = std::vector<double>(3 * n * n);
  const Matrix memory{values.data(), n, 3 * n, 1, n};
  const Matrix left = get_block(0, n, n), middle = get_block(n, n, n),
               right = get_block(2 * n, n, n);
};

TEST_F(SeveralOutputs, DisjointOperandsAreNotCopied) {
  run_on_host({"shift", left, middle, right});
  EXPECT_EQ(last_shift.x.data, left.data);
  EXPECT_EQ(last_shift.y.data, middle.data);
  EXPECT_TRUE(same_entries(n, n, get_entries(middle), constant(1 - n * n)));
  EXPECT_TRUE(same_entries(n, n, get_entries(right), constant(1 + n * n)));
}

TEST_F(SeveralOutputs, AnInputThatOverlapsEitherOutputIsReadFirst) {
  for (const Matrix& input : {middle, right, get_block(n + 3, n, n)}) {
    store_entries(memory, constant(1));
    run_on_host({"shift", input, middle, right});
    EXPECT_TRUE(same_entries(n, n, get_entries(middle), constant(1 - n * n)));
    EXPECT_TRUE(same_entries(n, n, get_entries(right), constant(1 + n * n)));
  }
}

TEST_F(SeveralOutputs, OutputsThatOverlapAreRejectedBeforeAnythingIsWritten) {
  EXPECT_TRUE(fails_with({"shift", "output Y", "output Z", "overlap"},
                         [&] { run_on_host({"shift", left, get_block(n + 1, n, n), right}); }));
  Matrix repeated = middle;
  repeated.col_stride = 0;
  EXPECT_TRUE(fails_with({"output Y", "share an address"},
                         [&] { run_on_host({"shift", left, repeated, right}); }));
  EXPECT_TRUE(same_entries(n, 3 * n, get_entries(memory), constant(1)));
}

TEST_F(SeveralOutputs, OnlyTheTriangleOfACopiedOutputIsWrittenBack) {
  for (const Matrix& output : {left, left.transposed()}) {
    for (const Part part : {Part::lower, Part::strictly_upper}) {
      store_entries(memory, constant(1));
      run_on_host({"shift", left, {}, output, part});
      EXPECT_NE(last_shift.z.data, left.data);
      EXPECT_TRUE(same_entries(n, n, get_entries(output), [&](Index i, Index j) {
        return contains(part, i, j) ? 1. + n * n : 1.;
      }));
    }
  }
}

TEST_F(SeveralOutputs, ASmallInputIsCopiedInPlaceOfTheOutput) {
  run_on_host({"shift", get_block(2, n, 1), {}, left});
  EXPECT_EQ(last_shift.z.data, left.data);
  EXPECT_TRUE(same_entries(n, n, get_entries(left), constant(1 + n)));
}

TEST_F(SeveralOutputs, ACopyBeyondTheCapIsAnError) {
  std::vector<double> large(2048);
  const Matrix input{large.data(), 2048, 1, 1, 2048};
  const ScopedSettings capped([](Settings& s) { s.workspace_cap = 0; });
  const ShiftProblem problem{"shift", input, input.block(0, 0, 4, 1), right};
  const Phrases expected{"input X overlaps an output", "16384 bytes", "workspace_cap"};
  EXPECT_TRUE(fails_with(expected, [&] { validate(space_of(space), problem); }));
  EXPECT_TRUE(fails_with(expected, [&] { run_on_host(problem); }));
}

TEST_F(SeveralOutputs, ASweepChecksEveryOutputAndTheOtherTriangle) {
  const auto find_failure = [](const std::string& path) {
    Sweep<ShiftProblem> sweep(find_kernel(path));
    return sweep.find_failure(sweep.make_case({5, 4, 1}), false).value_or("none");
  };
  EXPECT_EQ(find_failure("shift.recursive"), "none");
  EXPECT_TRUE(mentions(find_failure("shift.skips_an_output"), {"output Y("}));
  EXPECT_TRUE(mentions(find_failure("shift.writes_too_much"), {"output Z was written"}));
}

TEST_F(SeveralOutputs, TheSelfTestChecksEveryOutputAndTheOtherTriangle) {
  const ShiftCall call(make_context(space_of(space)), {"shift", left, middle, right});
  const auto find_error = [&](const std::string& path) {
    return run_self_test<ShiftProblem>(Registry::global(), *find_kernel(path).component, call, call)
        .value_or("none");
  };
  EXPECT_TRUE(mentions(find_error("shift.skips_an_output"), {"output Y("}));
  EXPECT_TRUE(mentions(find_error("shift.writes_too_much"), {"it is wrong"}));
}

TEST_F(SeveralOutputs, AComponentThatCallsItselfPassesItsSelfTest) {
  const ScopedSettings checking([](Settings& s) { s.check_first_use = true; });
  const ShiftProblem problem{"shift", left, middle, right};
  run_on_host(problem);
  EXPECT_TRUE(mentions(explain(space_of(space), problem), {"shift.recursive runs"}));
  EXPECT_TRUE(same_entries(n, n, get_entries(right), constant(1 + n * n)));
}

}  // namespace
}  // namespace test
}  // namespace inlay
