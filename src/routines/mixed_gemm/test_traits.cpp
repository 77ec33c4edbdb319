#include "routines/mixed_gemm/test_traits.hpp"

#include "routines/mixed_gemm/routine_traits.hpp"
#include "runtime/testing/random_generator.hpp"

namespace inlay {
namespace {

/// The product whose inputs have been converted to the type of C.
Problem to_uniform_product(const MixedProblem& problem) {
  Problem product = to_mixed_product(problem);
  product.a.type = product.b.type = product.c.type;
  return product;
}

}  // namespace

using MixedTraits = TestTraits<MixedProblem>;

MixedProblem MixedTraits::make_problem(test::Signature signature, test::Extents extents) {
  Problem product = TestTraits<Problem>::make_problem(signature, extents);
  product.a.type = signature.type == Type::c64 ? Type::f64 : Type::f32;
  if (!is_complex(signature.type)) product.b.type = Type::f32;
  return MixedProblem(product);
}

test::TestCase<MixedProblem> MixedTraits::make_random_case(test::RandomGenerator& random,
                                                           test::Signature signature,
                                                           test::Extents extents) {
  MixedProblem problem = make_problem(signature, extents);
  problem.b.conjugate = is_complex(signature.type) && random.one_in(4);
  problem.alpha = test::make_random_factor(random, signature.type, 20);
  problem.beta = test::make_random_factor(random, signature.type, 3);
  return {test::randomize_operands(random, problem.get_operands()), problem};
}

test::Expected MixedTraits::compute_reference(const MixedProblem& problem,
                                              test::OperandSlices slices) {
  return TestTraits<Problem>::compute_reference(to_uniform_product(problem), slices);
}

double MixedTraits::get_error_bound(const test::TestCase<MixedProblem>& test_case,
                                    std::span<const test::Entries> entries, Backend backend) {
  return TestTraits<Problem>::get_error_bound({test_case, to_uniform_product(test_case.problem)},
                                              entries, backend);
}

bool MixedTraits::apply_benchmark_option(MixedProblem& problem, std::string_view option) {
  if (option == "T") {
    problem.a = test::make_packed_matrix(problem.a.type, problem.k(), problem.m()).transposed();
  } else if (option == "beta=0" || option == "beta=1") {
    problem.beta = {option == "beta=1" ? 1. : 0.};
  } else {
    return option == "N";
  }
  return true;
}

}  // namespace inlay
