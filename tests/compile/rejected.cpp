// None of this may compile. expect_errors.cmake looks for each message marked "error:".

#include <string>

#include "inlay/inlay.hpp"
#include "inlay/team.hpp"

// error: give at least one extent
constexpr auto no_extent = sizeof(inlay::SharedArray<double>);

// error: inlay::SharedArray: every extent must be positive
constexpr auto zero_extent = sizeof(inlay::SharedArray<double, 4, 0>);

// error: the array must be under 2 GiB
constexpr auto too_large = sizeof(inlay::SharedArray<double, 1 << 14, 1 << 14>);

// error: elements must be writable and trivially destructible
constexpr auto bad_element = sizeof(inlay::SharedArray<std::string, 4>);

// error: inlay::SmallMatrix: every extent must be positive
constexpr auto empty_matrix = sizeof(inlay::SmallMatrix<double, 0, 3>);

// error: give one index per extent
double too_few_indices(const inlay::SharedArray<double, 2, 2>& array) { return array(1); }

// Each wrong argument gives one error, whose notes name the concept that it fails.

// constraint: HaveProductTypes
void mix_types(const Kokkos::View<double**>& a, const Kokkos::View<float**>& c) {
  inlay::gemm("N", "N", 1.0, a, a, 0.0, c);
}

// constraint: HasRank
void pass_matrix_as_vector(const Kokkos::View<double**>& a) { inlay::gemv("N", 1.0, a, a, 0.0, a); }

// constraint: HasMutableElements
void write_to_const(const Kokkos::View<const double*>& x) { inlay::axpby(1.0, x, 1.0, x); }

// constraint: HasServedElements
void multiply_integers(const Kokkos::View<int***>& a) {
  inlay::batched_gemm("N", "N", 1, a, a, 0, a);
}

// error: the inputs of a reduction must be Views of rank 1 or 2
void reduce_matrix_to_scalar(const Kokkos::View<double**>& a) { inlay::nrm2(a); }
