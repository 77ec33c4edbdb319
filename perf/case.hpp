#pragma once

#include <string>
#include <vector>

#include "inlay/matrix.hpp"

namespace perf {

using inlay::Index;
using inlay::Type;

/// Those of all the `Operations`.
std::vector<std::string> get_routine_names();

/// One call to time, written like one of these:
///
///     gemm f64 CN LLL 5x5x100001 same pad=3    m x n x k
///     gemm bf16 to_f32 TN LLL 64x64x64 normal  C in float; normal or wide data, not uniform
///     batched f64 NN RRR 8x8x8 batch=1000      also interleaved (the batch index is contiguous)
///                                              and shared (one B for all)
///     gemv f32 C L 100001x30 beta=1            A as it is stored
///     nrm2 c64 R 100001x4 host                 by column, into a host or device View
///     dot f64 1000 scalar                      of vectors
///     axpby f64 L 1000x4                       any other routine: m, m x n or m x n x k, and the
///                                              words that its TestTraits know. Three layouts
///                                              are for the first operand, the others, the last
///
/// A reduction has m outputs of length k, and n = 1.
struct Case {
  std::string group = "custom";
  std::string routine = "gemm";
  Type type = Type::f64;
  bool to_f32 = false;  ///< Whether a product of 16-bit inputs has a float C
  std::string trans = "NN";
  std::string layouts = "LLL";  ///< Left or Right, for A, B and C
  Index m = 0, n = 0, k = 0;
  Index batch = 1;
  bool interleaved = false;
  bool shared = false;
  double beta = 0;
  Index pad = 0;                     ///< Added to each leading dimension
  Index offset = 0;                  ///< Elements from an aligned address to each operand
  bool same = false;                 ///< B is A
  bool rank_one = false;             ///< The inputs of a reduction are vectors
  std::string result = "device";     ///< Or host, or scalar
  std::string data = "uniform";      ///< Or normal, or wide: over a hundred powers of two
  std::vector<std::string> options;  ///< The words that are the operation's own

  static Case parse(const std::string& text);
  std::string to_string() const;

  bool is_gemm() const { return routine == "gemm" || routine == "batched"; }
  bool is_reduction() const;
  bool has_generic_syntax() const { return !is_gemm() && routine != "gemv" && !is_reduction(); }

  /// The compulsory memory traffic and arithmetic.
  double get_byte_count() const;
  double get_flop_count() const;
};

/// The cases that stand for applications. `scale` is 1 on a GPU and 10 on the CPU.
std::vector<Case> make_named_cases(Index scale);

/// Cases of every kind and size up to about `max_bytes` and `max_flops`.
std::vector<Case> make_random_cases(unsigned seed, int count, double max_bytes, double max_flops);

}  // namespace perf
