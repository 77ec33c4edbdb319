#include "difference.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "runtime/testing/element.hpp"

namespace inlay::audit {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_finite(test::Value x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); }
bool is_nan(test::Value x) { return std::isnan(x.real()) || std::isnan(x.imag()); }

double get_modulus(test::Value x) { return x.imag() == 0 ? std::abs(x.real()) : std::abs(x); }

}  // namespace

void Difference::merge(const Difference& other) {
  absolute = std::max(absolute, other.absolute);
  relative = std::max(relative, other.relative);
  integer_mismatch_count += other.integer_mismatch_count;
}

void OutputComparison::add_elements(const void* actual, const void* expected, std::size_t bytes) {
  std::fenv_t environment;
  std::feholdexcept(&environment);
  const auto load = test::get_element_traits(type_).load;
  const bool is_integer = type_ == Type::i32 || type_ == Type::i64;
  double& absolute = difference_.absolute;
  for (std::size_t offset = 0; offset < bytes; offset += size_of(type_)) {
    const test::Value x = load(static_cast<const std::byte*>(actual) + offset);
    const test::Value y = load(static_cast<const std::byte*>(expected) + offset);
    if (is_integer) {
      difference_.integer_mismatch_count += x != y ? 1 : 0;
    } else if (is_finite(x) && is_finite(y)) {
      absolute = std::max(absolute, get_modulus(x - y));
      max_modulus_ = std::max({max_modulus_, get_modulus(x), get_modulus(y)});
    } else if (x != y && !(is_nan(x) && is_nan(y))) {
      absolute = infinity;
    }
  }
  difference_.relative = absolute == 0 || absolute == infinity ? absolute : absolute / max_modulus_;
  std::fesetenv(&environment);
}

}  // namespace inlay::audit
