#include "runtime/testing/element.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "inlay/collective/number.hpp"
#include "inlay/detail/type_dispatch.hpp"

namespace inlay::test {
namespace {

template <class Real>
double compute_fma(double a, double b, double c) {
  return std::fma(static_cast<Real>(a), static_cast<Real>(b), static_cast<Real>(c));
}

template <class T>
ElementTraits make_element_traits(T /*zero*/) {
  using Real = kernels::RealOf<T>;
  using Limits = std::numeric_limits<Real>;
  return {static_cast<double>(Limits::epsilon()),
          static_cast<double>(Limits::epsilon()),
          static_cast<double>(Limits::denorm_min()),
          Limits::max_exponent,
          [](const std::byte* source) {
            Real parts[2] = {};
            std::memcpy(parts, source, sizeof(T));
            return Value(parts[0], parts[1]);
          },
          [](std::byte* destination, Value value) {
            const Real parts[] = {static_cast<Real>(value.real()), static_cast<Real>(value.imag())};
            std::memcpy(destination, parts, sizeof(T));
          },
          [](std::byte* destination) {
            const Real nan = Limits::is_integer ? Limits::max() : Limits::signaling_NaN();
            const Real parts[] = {nan, nan};
            std::memcpy(destination, parts, sizeof(T));
          },
          &compute_fma<Real>};
}

/// A 16-bit format from its definition, independent of the conversions that kernels use.
template <int FractionBits>
struct ReferenceFloat16 {
  static constexpr int unit = 1 << FractionBits;
  static constexpr int infinity = 0x8000 - unit;
  static constexpr int bias = infinity / unit / 2;

  static Value load(const std::byte* source) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, source, 2);
    const int magnitude = bits & 0x7fff;
    const int exponent = std::max(magnitude / unit, 1);
    const double value = magnitude > infinity    ? NAN
                         : magnitude == infinity ? INFINITY
                                                 : std::ldexp(magnitude - (exponent - 1) * unit,
                                                              exponent - bias - FractionBits);
    return bits == magnitude ? value : -value;
  }

  static void store(std::byte* destination, Value value) {
    const double x = std::abs(value.real());
    int magnitude = std::isnan(x) ? 0x7fff : infinity;
    if (std::isfinite(x)) {
      const int exponent = x == 0 ? 1 : std::max(std::ilogb(x) + bias, 1);
      const double significand = std::nearbyint(std::ldexp(x, bias + FractionBits - exponent));
      magnitude = std::min((exponent - 1) * unit + static_cast<int>(significand), +infinity);
    }
    store_bits(destination, std::signbit(value.real()) ? magnitude | 0x8000 : magnitude);
  }

  static void store_bits(std::byte* destination, std::uint16_t bits) {
    std::memcpy(destination, &bits, 2);
  }

  static ElementTraits make_traits() {
    return {1. / unit,
            std::numeric_limits<float>::epsilon(),
            std::ldexp(1, 1 - bias - FractionBits),
            bias + 1,
            &load,
            &store,
            [](std::byte* destination) { store_bits(destination, infinity + 1); },
            &compute_fma<float>};
  }
};

ElementTraits make_element_traits(Half /*zero*/) { return ReferenceFloat16<10>::make_traits(); }
ElementTraits make_element_traits(BFloat16 /*zero*/) { return ReferenceFloat16<7>::make_traits(); }

}  // namespace

Value ElementTraits::round(Value value) const {
  std::byte bytes[sizeof(Value)];
  store(bytes, value);
  return load(bytes);
}

const ElementTraits& get_element_traits(Type type) {
  // Never destroyed: a self-test may run in another static object's destructor.
  static const std::vector<ElementTraits>& table = *[] {
    auto* const traits = new std::vector<ElementTraits>;
    for_each_element_type([&](auto zero) { traits->push_back(make_element_traits(zero)); });
    traits->push_back(make_element_traits(std::uint32_t{}));
    traits->push_back(make_element_traits(std::uint64_t{}));
    return traits;
  }();
  return table[static_cast<int>(type)];
}

Index get_span(const Matrix& x) {
  if (x.empty()) return 0;
  return (x.rows - 1) * x.row_stride + (x.cols - 1) * x.col_stride +
         (x.batch - 1) * x.batch_stride + 1;
}

void store_entries(const Matrix& x, const Entries& entries, Part part) {
  const auto store = get_element_traits(x.type).store;
  for_each_element(x, [&](Index i, Index j, Index /*item*/, std::byte* address) {
    if (contains(part, i, j)) store(address, entries(i, j));
  });
}

Entries get_entries(const Matrix& x, Index item, Part part) {
  return [x = x.items(item, 1), load = get_element_traits(x.type).load, size = size_of(x.type),
          part](Index i, Index j) {
    if (!contains(part, i, j)) return Value();
    const Index offset = i * x.row_stride + j * x.col_stride;
    const Value value = load(static_cast<const std::byte*>(x.data) + offset * size);
    return x.conjugate ? std::conj(value) : value;
  };
}

}  // namespace inlay::test
