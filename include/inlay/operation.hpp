#pragma once

// What the runtime needs to know of a routine's arguments. See docs/adding-a-routine.md.

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <string_view>

#include "inlay/matrix.hpp"

namespace inlay {

enum class Access : std::uint8_t { read, write, read_write };

/// The part of an operand that element (i, j) of the output depends on. For an output that is also
/// read, such as the right-hand sides of a solve, it is the part of its own initial value.
enum class Indexing : std::uint8_t {
  row,          ///< Row i
  column,       ///< Column j
  elementwise,  ///< Element (i, j), so an input may be the output itself
  whole         ///< All of it
};

/// Refers to one matrix of an operation. The runtime may point it at a copy in workspace.
struct Operand {
  const char* name;  ///< For error messages
  Matrix* matrix;
  Access access;
  Indexing indexing;
  bool is_host_result = false;  ///< A column in host memory, which must be complete on return
  Part part = Part::full;       ///< No other element is read or written

  bool is_output() const { return access != Access::read; }
};

/// The arguments of a routine, or of several that share their components, free of View types.
///
/// - `routine_names`, `get_routine_index()`: the routines of this type, and which one is called.
/// - `caller`: the name by which errors refer to the call.
/// - `get_operands()`: an array of Operand: the inputs, then the outputs. The last is the main
///   output: if it is empty nothing runs, and only it can be a host result.
/// - `get_type()`: the element type of the inputs.
/// - `find_type_error()`: why no component takes the operands' types, or null.
/// - `simplified()`: a copy in which the inputs that a zero factor removes are empty.
/// - `is_no_op()`: whether the simplified operation leaves its output as it is.
/// - `get_flop_count()`: real operations, for the roofline.
///
/// Optional: `signals`, a `const SignalTarget*`, and `find_tuned_settings()`.
template <class Op>
concept Operation = std::copyable<Op> && requires(Op op, const Op fixed, std::ostream& stream) {
  { Op::routine_names[0] } -> std::convertible_to<std::string_view>;
  { fixed.get_routine_index() } -> std::same_as<int>;
  { fixed.caller } -> std::convertible_to<const char*>;
  { op.get_operands() } -> std::convertible_to<std::span<const Operand>>;
  { fixed.get_type() } -> std::same_as<Type>;
  { fixed.find_type_error() } -> std::same_as<const char*>;
  { fixed.simplified() } -> std::same_as<Op>;
  { fixed.is_no_op() } -> std::same_as<bool>;
  { fixed.get_flop_count() } -> std::same_as<double>;
  stream << fixed;
};

/// The operation of `Registry::add` and `need::that` where none is named.
using DefaultOperation = struct Problem;

/// The compulsory memory traffic in bytes, for the roofline.
double get_byte_count(std::span<const Operand> operands);

/// The largest power of two, up to 256, that divides the address of every contiguous row or column
/// of every operand.
Index get_alignment(std::span<const Operand> operands);

template <Operation Op>
Index get_alignment(Op op) {
  return get_alignment(op.get_operands());
}

}  // namespace inlay
