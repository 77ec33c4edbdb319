#pragma once

// A case of a sweep, and the helpers with which an operation generates one.

#include <cstdint>
#include <optional>

#include "inlay/operation.hpp"

namespace inlay::test {

class RandomGenerator;

/// The output is m x n, and k is the length of a sum. An operation ignores those that it lacks.
struct Extents {
  Index m = 0, n = 0, k = 0;

  Index get_volume() const { return m * n * k; }
};

/// A routine of an operation, with its types.
struct Signature {
  Type type = Type::f64;
  bool float_result = false;  ///< From 16-bit inputs
  int routine = 0;            ///< An index into `routine_names`

  Type get_result_type() const { return float_result ? Type::f32 : type; }
};

enum class Packing : std::uint8_t {
  aligned,  ///< Contiguous rows or columns that all start on an aligned address, for vector loads
  packed,   ///< With no padding
  arbitrary,
};

/// Of the operands' values.
enum class Distribution : std::uint8_t {
  signed_uniform,
  positive,
  badly_scaled,
  wide_range,
  small_integers,  ///< With many ties
  extreme,         ///< The first input has ranges whose squares overflow or underflow
  not_finite,      ///< The first input has a few infinities and NaNs
  // The rest are positive, and for two inputs of a 16-bit type.
  subnormal,            ///< In one input
  subnormal_and_large,  ///< In the same
  lone_subnormal,       ///< Among zeros
  tiny,                 ///< In both: subnormal in f16, and with subnormal products in bf16
};

/// The members of Settings that constrain a plan. Zeros leave it free.
struct PlanSettings {
  Index tile_m = 0;
  Index tile_n = 0;
  int split = 0;
};

struct CaseParameters {
  /// The operand with the index `operand` has the data pointer of that with the index `source`.
  struct Alias {
    std::size_t operand, source;
  };

  Packing packing = Packing::arbitrary;
  Distribution distribution = Distribution::signed_uniform;
  std::optional<Alias> alias{};
  PlanSettings settings{};
  std::uint64_t seed = 0;  ///< Of the values and the guard zones
};

/// A call, all but its addresses and values.
template <Operation Op>
struct TestCase : CaseParameters {
  Op problem;
};

/// A sweep's allocations start on a multiple of this many bytes.
inline constexpr Index allocation_alignment = 128;

/// A column-major matrix without data.
inline Matrix make_packed_matrix(Type type, Index rows, Index cols) {
  return {nullptr, rows, cols, 1, rows, false, type};
}

/// Makes the rows or columns of `x` contiguous, and its items consecutive. The leading dimension is
/// a multiple of `granularity`.
void set_layout(Matrix& x, bool is_row_major, Index granularity = 1);

/// A stride that steps over `extent` elements of `type`.
Index make_random_stride(RandomGenerator& random, Type type, Index extent, Packing packing);

/// Chooses a layout, a leading dimension and an inner stride.
void randomize_layout(RandomGenerator& random, Matrix& x, Packing packing);

/// A factor that is exact for elements of `type`, and zero once in `zero_period` calls.
Scalar make_random_factor(RandomGenerator& random, Type type, int zero_period);

struct VectorExtents {
  Index count, length;
};

/// Vectors of up to `max_size` elements in all, with extents that are often next to a power of two.
VectorExtents make_random_vectors(RandomGenerator& random, Index max_size);

/// With a random packing, layouts and distribution.
CaseParameters randomize_operands(RandomGenerator& random, std::span<const Operand> operands,
                                  std::optional<Packing> packing = {});

/// Stores a real diagonal in [1, 2), and other elements whose parts are in [-1, 1) / order, in the
/// Part of an operand in host memory.
void store_dominant_diagonal(const Operand& operand, RandomGenerator& random);

/// Stores i + 1 in row i of an integer operand in host memory: pivots that exchange no rows.
void store_row_numbers(const Operand& operand);

}  // namespace inlay::test
