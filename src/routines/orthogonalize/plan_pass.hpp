#pragma once

// The step between two passes: the Cholesky factorization of X^H X - C^H C, where C = Q^H X.
//
// That matrix has errors of a few eps, relative to the columns' norms. A pivot that those errors
// could dominate is raised to a bound on its true value, and its row of R is left zero, so that the
// next pass magnifies the column's remainder and no other column depends on it. A column whose
// remainder is within rounding error of the input is dependent. Every pass is a backward stable
// change of basis, so the accuracy of C and R decides only the number of passes.

#include <cmath>
#include <limits>

#include "inlay/collective/number.hpp"
#include "routines/orthogonalize/iteration.hpp"

namespace inlay::orthogonalization {

template <class Real>
struct Thresholds {
  static constexpr double epsilon = std::numeric_limits<Real>::epsilon();
  static constexpr double max_finite = std::numeric_limits<double>::max();
  static constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

  static constexpr double pivot = 256 * epsilon;  ///< Times the growth of the errors
  static constexpr double dependence = 16 * epsilon;
  static constexpr double orthogonality = 8 * epsilon;

  /// The squared column norms of inv(R) up to which a pass leaves only rounding errors.
  static constexpr double final_growth = 1.25;

  /// Outside this range of its sum of squares, a column is first scaled by 2^`scaling_exponent`.
  static constexpr double min_squares = std::numeric_limits<Real>::min() / epsilon / epsilon;
  static constexpr double max_squares = std::numeric_limits<Real>::max() / 256;
  static constexpr int scaling_exponent = sizeof(Real) == 4 ? 88 : 600;
  static constexpr double scale = sizeof(Real) == 4 ? 0x1p88 : 0x1p600;
};

/// The threads that plan a pass together.
inline constexpr int max_planning_threads = 256;

/// Those threads' shared memory, for double or complex `Number`s.
template <class Number>
struct PlanningScratch {
  static constexpr int order = max_width / kernels::Number<Number>::component_count;

  enum class Action : std::uint8_t { factor, magnify, rescale, replace, exclude };

  Number gram[order][order];     ///< Scaled by the norms. It becomes R.
  Number inverse[order][order];  ///< inv(R), with its columns scaled to a unit diagonal
  Number total[order][order];
  Number partial_sums[max_planning_threads];
  double norms[order],
      inverse_norms[order];                  ///< Of the current columns; 0 unless they are factored
  double weights[order];                     ///< Their largest share in an input column
  double pivots[order], reciprocals[order];  ///< The squared diagonal of R; its reciprocals
  ColumnState columns[order];
  Action actions[order], outcomes[order];  ///< Before and after the factorization
  int has_projection, needs_update, needs_products;
};

/// `Group` has `rank`, `size` and `synchronize()`. All its threads call `run`.
template <class Real, class Number, class Group>
class PassPlanner {
  using Limits = Thresholds<Real>;
  using Scratch = PlanningScratch<Number>;
  using Action = typename Scratch::Action;
  using Traits = kernels::Number<Number>;
  static constexpr int components = Traits::component_count;

 public:
  INLAY_FUNCTION PassPlanner(const Group& group, const Panel<Real>& panel,
                             const IterationArrays& arrays, int pass, void* scratch)
      : group_(group),
        panel_(panel),
        arrays_(arrays),
        s_(*static_cast<Scratch*>(scratch)),
        pass_(pass),
        k_(panel.get_projection_count()),
        b_(panel.column_count) {}

  /// Plans the pass after `pass`. If that is the last one or not needed, also stores the results.
  INLAY_FUNCTION void run() const {
    load_total_factor();
    group_.synchronize();
    for (int j = group_.rank; j < b_; j += group_.size) classify_column(j);
    group_.synchronize();
    form_gram_matrix();
    for (int j = 0; j < b_; ++j) {
      group_.synchronize();
      eliminate_column(j);
    }
    group_.synchronize();
    const bool is_last = s_.needs_products == 0 || pass_ + 2 >= max_pass_count;
    const bool projects = k_ > 0 && (s_.has_projection != 0 || !is_last);
    const bool is_identity = is_last && !projects && s_.needs_update == 0;
    form_factor(is_identity);
    group_.synchronize();
    accumulate_coefficients(projects, is_last);
    accumulate_factor(is_last);
    if (group_.rank == 0) store_control(is_last, projects, is_identity);
  }

 private:
  INLAY_FUNCTION static double get_real(const Number& x) { return Traits::get_component(x, 0); }
  INLAY_FUNCTION static double get_imag(const Number& x) {
    return components == 2 ? Traits::get_component(x, 1) : 0;
  }
  INLAY_FUNCTION static double square_modulus(const Number& x) {
    return get_real(x) * get_real(x) + get_imag(x) * get_imag(x);
  }
  INLAY_FUNCTION static Number conjugate(const Number& x) { return kernels::conjugate_if(true, x); }

  INLAY_FUNCTION static Number load(const double* array, int index) {
    return Traits::from_components(array[index * components], array[(index + 1) * components - 1]);
  }
  INLAY_FUNCTION static void store(double* array, int index, const Number& x) {
    for (int c = 0; c < components; ++c) {
      array[index * components + c] = Traits::get_component(x, c);
    }
  }

  /// Stores element (i, j) of a matrix that multiplies from the right, in its real form.
  INLAY_FUNCTION static void store_real_form(double* matrix, int pitch, int i, int j,
                                             const Number& x) {
    double* const block = matrix + (i * pitch + j) * components;
    block[0] = get_real(x);
    if constexpr (components == 2) {
      block[1] = get_imag(x);
      block[pitch] = -get_imag(x);
      block[pitch + 1] = get_real(x);
    }
  }

  /// Element (i, j) of Z^H X.
  INLAY_FUNCTION Number get_product(int i, int j) const {
    const int pitch = b_ * components;
    const double* const block = arrays_.products + (i * pitch + j) * components;
    if constexpr (components == 2) {
      return {block[0] + block[pitch + 1], block[1] - block[pitch]};
    } else {
      return block[0];
    }
  }

  /// Element (i, j) of C.
  INLAY_FUNCTION Number get_coefficient(int i, int j) const {
    return s_.actions[j] == Action::factor ? get_product(i, j) : Number();
  }

  INLAY_FUNCTION void load_total_factor() const {
    for (int e = group_.rank; e < b_ * b_; e += group_.size) {
      s_.total[e / b_][e % b_] = pass_ == 0 ? Number() : load(arrays_.iteration->total_factor, e);
    }
    if (group_.rank == 0) s_.has_projection = s_.needs_update = s_.needs_products = 0;
  }

  INLAY_FUNCTION Action drop_column(ColumnState& column) const {
    s_.needs_update = 1;
    column.status = panel_.completes_basis ? ColumnStatus::replaced : ColumnStatus::zero;
    if (!panel_.completes_basis) return Action::exclude;
    s_.needs_products = 1;
    return Action::replace;
  }

  INLAY_FUNCTION Action mark_not_finite(ColumnState& column) const {
    s_.needs_products = 1;
    column = {ColumnStatus::not_finite, 0, Limits::not_a_number};
    return Action::exclude;
  }

  INLAY_FUNCTION Action choose_action(int j, ColumnState& column, double squares) const {
    if (column.status == ColumnStatus::zero || column.status == ColumnStatus::not_finite) {
      return Action::exclude;
    }
    const bool is_small = squares < Limits::min_squares;
    const bool is_in_range = !is_small && squares <= Limits::max_squares;
    if (column.status != ColumnStatus::unscaled) {
      return is_in_range ? Action::factor
             : is_small  ? drop_column(column)
                         : mark_not_finite(column);
    }
    if (is_in_range) {
      column = {ColumnStatus::regular, column.exponent, std::sqrt(squares)};
      s_.total[j][j] = 1 / column.norm;
      return Action::factor;
    }
    if (squares == 0 && column.exponent < 0) return drop_column(column);
    if (!is_small && column.exponent > 0) return mark_not_finite(column);
    column.exponent += is_small ? -Limits::scaling_exponent : +Limits::scaling_exponent;
    s_.reciprocals[j] = is_small ? +Limits::scale : 1 / Limits::scale;
    s_.needs_products = 1;
    return Action::rescale;
  }

  INLAY_FUNCTION void classify_column(int j) const {
    ColumnState column = pass_ == 0 ? ColumnState() : arrays_.iteration->columns[j];
    const double squares = get_real(get_product(k_ + j, j));
    const Action action = s_.actions[j] = choose_action(j, column, squares);
    s_.columns[j] = column;
    const double norm = s_.norms[j] = action == Action::factor ? std::sqrt(squares) : 0;
    s_.inverse_norms[j] = action == Action::factor ? 1 / norm : 0;
    if (action == Action::factor && std::abs(norm - 1) > 2 * Limits::epsilon) s_.needs_update = 1;
    double weight = column.status == ColumnStatus::replaced ? 1 : 0;
    for (int l = j; l < b_; ++l)
      weight = detail::max(weight, square_modulus(s_.total[j][l] * norm));
    s_.weights[j] = weight;
  }

  /// Several threads share each sum of C^H C.
  INLAY_FUNCTION void form_gram_matrix() const {
    constexpr double tolerance = Limits::orthogonality * Limits::orthogonality;
    const int count = b_ * b_;
    const int part_count = detail::max(1, detail::min(group_.size / detail::max(count, 1), 16));
    for (int e = group_.rank; e < count * part_count; e += group_.size) {
      const int i = e % count / b_, j = e % b_;
      Number sum{};
      if (i <= j && s_.actions[i] == Action::factor && s_.actions[j] == Action::factor) {
        double max_square = 0;
        for (int l = e / count; l < k_; l += part_count) {
          const Number coefficient = get_product(l, j);
          kernels::add_product(sum, conjugate(get_product(l, i)), coefficient);
          max_square = detail::max(max_square, square_modulus(coefficient));
        }
        if (max_square > tolerance * s_.norms[j] * s_.norms[j]) s_.has_projection = 1;
      }
      s_.partial_sums[e] = sum;
    }
    group_.synchronize();
    for (int e = group_.rank; e < count; e += group_.size) {
      const int i = e / b_, j = e % b_;
      Number element{};
      if (i <= j && s_.actions[i] == Action::factor && s_.actions[j] == Action::factor) {
        Number sum{};
        for (int part = 0; part < part_count; ++part) sum += s_.partial_sums[e + part * count];
        element = (get_product(k_ + i, j) - sum) * s_.inverse_norms[i] * s_.inverse_norms[j];
        if (i < j && square_modulus(element) > tolerance) s_.needs_update = 1;
      }
      s_.gram[i][j] = element;
      s_.inverse[i][j] = i == j ? 1. : 0.;
    }
  }

  /// Each thread makes the same decision. None writes row j of `gram` or column j of `inverse`.
  INLAY_FUNCTION void eliminate_column(int j) const {
    const double pivot = get_real(s_.gram[j][j]);
    double growth = 0;
    for (int i = 0; i <= j; ++i) growth += square_modulus(s_.inverse[i][j]);
    const double bound = detail::max(pivot, Limits::pivot * growth);
    const bool is_finite = std::abs(pivot) <= Limits::max_finite;
    const bool is_dependent = bound * s_.weights[j] <= Limits::dependence * Limits::dependence;
    const bool is_factored = s_.actions[j] == Action::factor;
    const bool is_reliable = is_factored && is_finite && !is_dependent && pivot == bound;
    if (group_.rank == 0) {
      s_.outcomes[j] = !is_factored || is_reliable ? s_.actions[j]
                       : !is_finite                ? mark_not_finite(s_.columns[j])
                       : is_dependent              ? drop_column(s_.columns[j])
                                                   : Action::magnify;
      s_.pivots[j] = bound;
      if (is_factored && !is_dependent && growth > Limits::final_growth * pivot) {
        s_.needs_products = 1;
      }
    }
    const int trailing_count = b_ - j - 1;
    for (int e = group_.rank; is_reliable && e < trailing_count * b_; e += group_.size) {
      const int i = e % b_, l = j + 1 + e / b_;
      if (i > l) continue;
      const Number multiplier = s_.gram[j][l] * (1 / pivot);
      if (i <= j) {
        s_.inverse[i][l] -= s_.inverse[i][j] * multiplier;
      } else {
        s_.gram[i][l] -= conjugate(s_.gram[j][i]) * multiplier;
      }
    }
  }

  /// Turns `gram` into R, and stores the triangle for the next pass.
  INLAY_FUNCTION void form_factor(bool is_identity) const {
    for (int e = group_.rank; e < b_ * b_; e += group_.size) {
      const int i = e / b_, j = e % b_;
      const Action outcome = s_.outcomes[i];
      Number element{};
      double reciprocal = outcome == Action::rescale ? s_.reciprocals[i] : 0;
      if (s_.columns[i].status == ColumnStatus::not_finite) reciprocal = Limits::not_a_number;
      if (is_identity) {
        element = i == j && outcome == Action::factor ? 1. : 0.;
      } else if (i == j && (outcome == Action::factor || outcome == Action::magnify)) {
        element = std::sqrt(s_.pivots[i]) * s_.norms[i];
        reciprocal = 1 / get_real(element);
      } else if (i < j && outcome == Action::factor) {
        element = s_.gram[i][j] * (s_.norms[j] / std::sqrt(s_.pivots[i]));
      }
      s_.gram[i][j] = element;
      store_real_form(arrays_.iteration->triangle, max_width, i, j,
                      i == j ? Number(reciprocal) : element);
    }
  }

  /// Stores element (i, j) of [C; R] for the panel, from its value for an input column of norm 1.
  INLAY_FUNCTION void store_result(int i, int j, const Number& value) const {
    const ColumnState column = s_.columns[j];
    const Index column_index = panel_.first_column + j, basis_count = panel_.basis.cols;
    Real* const element = i < basis_count ? &panel_.coefficients(i, column_index)
                                          : &panel_.factor(i - basis_count, column_index);
    for (int c = 0; c < components; ++c) {
      const double part = Traits::get_component(value, c) * column.norm;
      element[c] = static_cast<Real>(i > k_ + j             ? 0
                                     : column.exponent == 0 ? part
                                                            : std::ldexp(part, column.exponent));
    }
  }

  INLAY_FUNCTION void accumulate_coefficients(bool projects, bool is_last) const {
    for (int e = group_.rank; e < k_ * b_; e += group_.size) {
      const int i = e / b_, j = e % b_;
      Number sum = pass_ == 0 ? Number() : load(arrays_.total_coefficients, e);
      for (int l = 0; projects && l <= j; ++l) {
        kernels::add_product(sum, get_coefficient(i, l), s_.total[l][j]);
      }
      store_real_form(arrays_.coefficients, b_ * components, i, j, -get_coefficient(i, j));
      is_last ? store_result(i, j, sum) : store(arrays_.total_coefficients, e, sum);
    }
  }

  /// The results include the zeros below the panel.
  INLAY_FUNCTION void accumulate_factor(bool is_last) const {
    const int row_count = is_last ? static_cast<int>(panel_.x.cols) - panel_.first_column : b_;
    for (int e = group_.rank; e < row_count * b_; e += group_.size) {
      const int i = e / b_, j = e % b_;
      Number sum{};
      for (int l = i; l <= j; ++l) kernels::add_product(sum, s_.gram[i][l], s_.total[l][j]);
      is_last ? store_result(k_ + i, j, sum) : store(arrays_.iteration->total_factor, e, sum);
    }
    for (int j = group_.rank; j < b_; j += group_.size) {
      arrays_.iteration->columns[j] = s_.columns[j];
    }
  }

  INLAY_FUNCTION void store_control(bool is_last, bool projects, bool is_identity) const {
    Iteration& iteration = *arrays_.iteration;
    unsigned replaced_columns = 0;
    int rank = panel_.first_column == 0 ? 0 : iteration.rank;
    for (int j = 0; j < b_; ++j) {
      const ColumnStatus status = s_.columns[j].status;
      if (status != ColumnStatus::replaced && status != ColumnStatus::zero) ++rank;
      if (s_.outcomes[j] != Action::replace) continue;
      replaced_columns |= ((1U << components) - 1) << (j * components);
    }
    const int pass_count = !is_last ? +max_pass_count : is_identity ? pass_ + 1 : pass_ + 2;
    iteration.control = {pass_count, projects ? 1 : 0, replaced_columns};
    if (is_last) *panel_.rank = iteration.rank = rank;
  }

  const Group& group_;
  const Panel<Real>& panel_;
  const IterationArrays& arrays_;
  Scratch& s_;
  int pass_, k_, b_;
};

inline constexpr std::size_t planning_scratch_bytes =
    detail::max(sizeof(PlanningScratch<double>), sizeof(PlanningScratch<Kokkos::complex<double>>));

/// Plans the pass after `pass` from its products. `scratch` is shared by the group.
template <bool MayBeComplex = true, class Group, class Real>
INLAY_FUNCTION void plan_next_pass(const Group& group, const Panel<Real>& panel,
                                   const IterationArrays& arrays, int pass, void* scratch) {
  if (!MayBeComplex || panel.complex_shift == 0) {
    PassPlanner<Real, double, Group>(group, panel, arrays, pass, scratch).run();
  } else if constexpr (MayBeComplex) {
    PassPlanner<Real, Kokkos::complex<double>, Group>(group, panel, arrays, pass, scratch).run();
  }
}

}  // namespace inlay::orthogonalization
