#pragma once

// The elementwise steps between the products of the blocked routines.

#include "routines/qr/scalars.hpp"

namespace inlay::qr {

enum class ElementAction : std::uint8_t {
  copy_unit_lower,     ///< x = the unit lower trapezoid of `other`
  save_upper,          ///< The upper triangle of x goes to `other`, and the identity replaces it
  restore_upper,       ///< The upper triangle of x = that of `other`
  set_identity,        ///< With the diagonal at i = j + offset
  set_upper_identity,  ///< The same, on and above that diagonal
  add_identity,
  scale_rows,    ///< By tau. The first `offset` columns are a Gram matrix, of which only `part`
  scale_adjoint  ///< x = diag(tau) other^H
};

/// `M` is Matrix, or Strided<T> in a kernel.
template <class M>
struct BasicElementStep {
  ElementAction action;
  M x, other{}, tau{};
  Index offset = 0;
  Part part = Part::full;
};

using ElementStep = BasicElementStep<Matrix>;

template <class T>
BasicElementStep<Strided<T>> with_element_type(const ElementStep& step) {
  return {step.action,      step.x.as<T>(), step.other.as<T>(),
          step.tau.as<T>(), step.offset,    step.part};
}

template <class T>
INLAY_FUNCTION void update_element(const BasicElementStep<Strided<T>>& step, Index i, Index j) {
  const auto& [action, x, other, tau, offset, part] = step;
  const T identity = T(i == j + offset ? 1 : 0);
  switch (action) {
    case ElementAction::copy_unit_lower:
      return store(x, i, j, i > j ? load(other, i, j) : identity);
    case ElementAction::save_upper:
      if (i <= j) store(other, i, j, load(x, i, j));
      [[fallthrough]];
    case ElementAction::set_upper_identity:
      if (i <= j + offset) store(x, i, j, identity);
      return;
    case ElementAction::restore_upper:
      if (i <= j) store(x, i, j, load(other, i, j));
      return;
    case ElementAction::set_identity:
      return store(x, i, j, identity);
    case ElementAction::add_identity:
      if (i == j) store(x, i, j, load(x, i, j) + identity);
      return;
    case ElementAction::scale_rows:
      if (j >= offset || contains(part, i, j)) store(x, i, j, load(tau, i, 0) * load(x, i, j));
      return;
    case ElementAction::scale_adjoint:
      return store(x, i, j, load(tau, i, 0) * get_conjugate(load(other, j, i)));
  }
}

}  // namespace inlay::qr
