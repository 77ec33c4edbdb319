#pragma once

// The call signatures that all BLAS reductions share.

#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

#include "inlay/detail/result.hpp"
#include "inlay/explain.hpp"
#include "inlay/reduction_problem.hpp"

namespace inlay::detail {

/// A reduction as the caller wrote it: one result for each column.
struct ReductionOperands {
  ReductionKind kind;
  const char* caller;
  Matrix result;
  bool host_result;
  std::uint64_t max_index;  ///< That the result's type can hold
  Matrix x;
  Matrix y{};
};

/// Checks the extents.
ReductionProblem reduction_problem(const ReductionOperands& arguments);

template <int count, class... Types>
struct FromEnd : std::tuple_element<sizeof...(Types) - count, std::tuple<Types...>> {};

template <ReductionKind kind>
class Reduction {
  static constexpr int input_count = get_input_count(kind);
  static constexpr bool keeps_type = kind == ReductionKind::dot || kind == ReductionKind::sum;

  /// x, among the arguments of any signature.
  template <class... Arguments>
  using FirstInput = typename FromEnd<input_count, Arguments...>::type;

  template <class X, class Element = typename X::non_const_value_type>
  using Returned = std::conditional_t<
      kind == ReductionKind::iamax, typename X::size_type,
      std::conditional_t<keeps_type, Element, typename Magnitude<Element>::type>>;

  template <class Element, class Result>
  static constexpr bool can_store() {
    if constexpr (kind == ReductionKind::iamax) {
      return std::is_integral_v<Result> && (sizeof(Result) == 4 || sizeof(Result) == 8);
    } else if constexpr (is_served_type<Result>) {
      return !keeps_type || !is_complex(type_of<Element>) || is_complex(type_of<Result>);
    } else {
      return false;
    }
  }

  /// Whether the inputs are served, and make results of rank `result_rank`.
  template <class ExecutionSpace, int result_rank, class X, class Y = X>
  static constexpr bool accepts_inputs() {
    if constexpr (InputView<X, ExecutionSpace, 1, 2> && InputView<Y, ExecutionSpace, 1, 2>) {
      return HaveSameElementType<X, Y> && max(rank_of<X>, rank_of<Y>) == result_rank + 1 &&
             (kind == ReductionKind::dot || rank_of<X> == rank_of<Y>);
    } else {
      return false;
    }
  }

  template <class ExecutionSpace, class First, class... Rest>
  static constexpr bool accepts_on() {
    if constexpr (1 + sizeof...(Rest) == input_count) {
      return accepts_inputs<ExecutionSpace, 0, First, Rest...>();
    } else if constexpr (sizeof...(Rest) == input_count && is_supported_space<ExecutionSpace>) {
      if constexpr (can_hold_results<ExecutionSpace, First>()) {
        if constexpr (accepts_inputs<ExecutionSpace, rank_of<First>, Rest...>()) {
          return can_store<typename FirstInput<Rest...>::value_type, typename First::value_type>();
        }
      }
    }
    return false;
  }

  template <class First, class... Rest>
  static constexpr bool accepts() {
    if constexpr (Kokkos::is_execution_space<First>::value && sizeof...(Rest) > 0) {
      return accepts_on<First, Rest...>();
    } else if constexpr (1 + sizeof...(Rest) >= input_count) {
      using X = FirstInput<First, Rest...>;
      if constexpr (Kokkos::is_view<X>::value) {
        return accepts_on<typename X::execution_space, First, Rest...>();
      }
    }
    return false;
  }

  template <class... Arguments>
  static constexpr void require_accepted() {
    static_assert(accepts<Arguments...>(),
                  "inlay: the inputs of a reduction must be Views of rank 1 or 2 and of one served "
                  "element type that the execution space can access; a result View must have one "
                  "rank less, a type that can hold the result, and must not be const");
  }

  template <class T, class... Inputs>
  static ReductionProblem make_problem(const char* caller, const Results<T>& results,
                                       const Inputs&... views) {
    const Strided<T>& r = results.column;
    Matrix result{r.data, r.rows, 1, r.row_stride, 1};
    std::uint64_t max_index = 0;
    if constexpr (kind == ReductionKind::iamax) {
      result.type = sizeof(T) == 4 ? Type::i32 : Type::i64;
      max_index = std::numeric_limits<T>::max();
    } else {
      result.type = type_of<T>;
    }
    return reduction_problem(
        {kind, caller, result, results.on_host, max_index, matrix_of(views)...});
  }

  template <class First, class... Rest>
  static auto run_on(const char* caller, const Space& space, const First& first,
                     const Rest&... rest) {
    if constexpr (sizeof...(Rest) == input_count) {
      run(space, make_problem(caller, results_in(first), rest...));
    } else {
      Returned<First> result{};
      run(space, make_problem(caller, result_in_scalar(result), first, rest...));
      return result;
    }
  }

 public:
  struct ProblemFactory {
    const char* name;

    template <class Result, class... Inputs>
    ReductionProblem operator()(const Result& result, const Inputs&... views) const {
      static_assert(sizeof...(Inputs) == input_count, "inlay: a problem needs a result View");
      require_accepted<Result, Inputs...>();
      return make_problem(name, results_in(result), views...);
    }
  };

  const char* name;

  constexpr ProblemFactory get_problem_factory() const { return {name}; }

  template <class... Arguments>
  auto operator()(const Arguments&... arguments) const {
    require_accepted<Arguments...>();
    if constexpr (accepts<Arguments...>()) return run_as(name, arguments...);
  }

  /// Whether the call replaces Kokkos Kernels' for these arguments.
  template <class First, class... Rest>
  static constexpr bool replaces() {
    if constexpr (!accepts<First, Rest...>()) {
      return false;
    } else if constexpr (Kokkos::is_execution_space<First>::value) {
      return ReplacedSpace<First>;
    } else {
      return ReplacedSpace<typename FirstInput<First, Rest...>::execution_space>;
    }
  }

  /// The call under the name `caller`, for arguments that are served.
  template <class First, class... Rest>
  static auto run_as(const char* caller, const First& first, const Rest&... rest) {
    if constexpr (Kokkos::is_execution_space<First>::value) {
      return run_on(caller, space_of(first), rest...);
    } else {
      const typename FirstInput<First, Rest...>::execution_space space;
      return run_on(caller, space_of(space), first, rest...);
    }
  }
};

}  // namespace inlay::detail
