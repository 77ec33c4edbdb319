#pragma once

#include <cstdint>
#include <cstring>

#include "inlay/detail/macros.hpp"

namespace inlay {

/// Extents, strides and offsets, in elements.
using Index = std::int64_t;

namespace detail {

template <class T>
INLAY_FUNCTION constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
INLAY_FUNCTION constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class To, class From>
INLAY_FUNCTION To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

template <class T, class U>
INLAY_FUNCTION constexpr auto ceil_div(T value, U divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T, class U>
INLAY_FUNCTION constexpr auto round_up(T value, U multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace detail
}  // namespace inlay
