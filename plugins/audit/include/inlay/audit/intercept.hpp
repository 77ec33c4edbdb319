#pragma once

// The macros of inlay/kokkoskernels/overload.hpp in an audit build. Every overload then takes the
// calls that it does not serve too, and can pass any call on to Kokkos Kernels.

#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "inlay/audit/call.hpp"
#include "inlay/views.hpp"

namespace KokkosBlas {
struct InlayLookupTag;
}
namespace KokkosLapack {
struct InlayLookupTag;
}
namespace KokkosBatched {
struct InlayLookupTag;
}

namespace inlay::audit::forwarding {

/// A View that selects Kokkos Kernels' own function. That takes any type as it is, whereas Inlay's
/// overload needs a conversion to the base class. It is declared after the overload, where only
/// argument-dependent lookup finds it, and so `Tag` is a type from its namespace.
template <class Tag, class View>
struct ForwardedView : View {
  using View::View;
  ForwardedView() = default;
  explicit ForwardedView(const View& view) : View(view) {}
};

}  // namespace inlay::audit::forwarding

namespace Kokkos {

template <class Tag, class View>
struct is_view<inlay::audit::forwarding::ForwardedView<Tag, View>> : std::true_type {};
template <class Tag, class View>
struct is_view<const inlay::audit::forwarding::ForwardedView<Tag, View>> : std::true_type {};

}  // namespace Kokkos

namespace inlay::audit {

template <class Tag, class Argument>
decltype(auto) forward_argument(const Argument& argument) {
  if constexpr (Kokkos::is_view<Argument>::value) {
    return forwarding::ForwardedView<Tag, Argument>(argument);
  } else {
    return argument;
  }
}

template <class Argument>
void describe_argument([[maybe_unused]] std::vector<ViewArgument>& views,
                       [[maybe_unused]] const Argument& argument) {
  if constexpr (Kokkos::is_view<Argument>::value) {
    using Element = typename Argument::non_const_value_type;
    views.push_back({argument.data(), argument.span() * sizeof(Element), detail::rank_of<Argument>,
                     &typeid(Element), &typeid(typename Argument::array_layout),
                     HasServedElements<Argument>, std::is_integral_v<Element>,
                     StridedView<Argument>});
  }
}

template <class... Views>
struct LastView {
  using type = void;
};
template <class First, class... Rest>
struct LastView<First, Rest...> {
  using Later = typename LastView<Rest...>::type;
  using type =
      std::conditional_t<std::is_void_v<Later> && Kokkos::is_view<First>::value, First, Later>;
};

/// The first argument if it is an execution space, and otherwise that of the last View.
template <class First, class... Rest>
auto get_instance([[maybe_unused]] const First& first, const Rest&... /*rest*/) {
  if constexpr (Kokkos::is_execution_space<First>::value) {
    return first;
  } else {
    return typename LastView<First, Rest...>::type::execution_space();
  }
}

template <class T>
constexpr Type get_returned_type() {
  if constexpr (std::is_integral_v<T>) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8);
    return sizeof(T) == 4 ? Type::i32 : Type::i64;
  } else {
    return type_of<T>;
  }
}

/// One call of an overload. `Original` calls the function of that name with the arguments it gets.
template <class Tag, class Original, class... Arguments>
class Interceptor {
 public:
  Interceptor(const char* routine, const Original& original, const Arguments&... arguments)
      : routine_(routine), original_(original), arguments_(arguments...) {}

  template <class RunInlay>
  auto run_served(const RunInlay& run_inlay) const {
    using Result = decltype(run_inlay());
    const Mode mode = get_thread_mode();
    if (mode == Mode::inlay) return run_inlay();
    if (mode == Mode::kokkos_kernels) return static_cast<Result>(run_kokkos_kernels());
    if constexpr (std::is_void_v<Result>) {
      with_call([&] { run_kokkos_kernels(); },
                [&](const InterceptedCall& call) { run_both(call, run_inlay, {}); });
    } else {
      Result result{}, expected{};
      with_call([&] { expected = static_cast<Result>(run_kokkos_kernels()); },
                [&](const InterceptedCall& call) {
                  run_both(call, [&] { result = run_inlay(); },
                           {get_returned_type<Result>(), &result, &expected});
                });
      return result;
    }
  }

  auto forward_call(bool has_routine) const {
    using Result = decltype(run_kokkos_kernels());
    if (get_thread_mode() != Mode::both) return run_kokkos_kernels();
    const auto run = [&](const InterceptedCall& call) { run_unserved(call, has_routine); };
    if constexpr (std::is_void_v<Result>) {
      with_call([&] { run_kokkos_kernels(); }, run);
    } else {
      std::optional<Result> result;
      with_call([&] { result = run_kokkos_kernels(); }, run);
      return *result;
    }
  }

 private:
  template <class First, class... Rest>
  auto forward([[maybe_unused]] const First& first, const Rest&... rest) const {
    // Kokkos Kernels 3.4 has no overloads that take an execution space.
    if constexpr (KOKKOS_VERSION < 40000 && Kokkos::is_execution_space<First>::value) {
      return original_(forward_argument<Tag>(rest)...);
    } else {
      return original_(forward_argument<Tag>(first), forward_argument<Tag>(rest)...);
    }
  }

  auto run_kokkos_kernels() const {
    const KokkosKernelsScope scope(routine_);
    return std::apply([this](const auto&... x) { return this->forward(x...); }, arguments_);
  }

  void with_call(const std::function<void()>& run_original,
                 const std::function<void(const InterceptedCall&)>& action) const {
    std::vector<ViewArgument> views;
    std::apply([&](const auto&... x) { (audit::describe_argument(views, x), ...); }, arguments_);
    const auto instance =
        std::apply([](const auto&... x) { return audit::get_instance(x...); }, arguments_);
    using ExecutionSpace = std::remove_const_t<decltype(instance)>;
    Space space;
    if constexpr (detail::ReplacedSpace<ExecutionSpace>) space = space_of(instance);
    action({routine_, instance.name(), detail::ReplacedSpace<ExecutionSpace>, space, views,
            run_original});
  }

  const char* routine_;
  Original original_;
  std::tuple<const Arguments&...> arguments_;
};

template <class Tag, class Original, class... Arguments>
auto intercept(const char* routine, const Original& original, const Arguments&... arguments) {
  return Interceptor<Tag, Original, Arguments...>(routine, original, arguments...);
}

}  // namespace inlay::audit

#define INLAY_INTERCEPT(name, template_arguments, arguments)                                     \
  inlay::audit::intercept<InlayLookupTag>(                                                       \
      #name,                                                                                     \
      [](const auto&... forwarded) { return name INLAY_LIST template_arguments(forwarded...); }, \
      INLAY_LIST arguments)

#define INLAY_SERVED_IF(...) bool is_served = inlay::detail::are_all_true<__VA_ARGS__>

#define INLAY_SERVE_TEMPLATE(name, template_arguments, arguments, ...)           \
  const auto interceptor = INLAY_INTERCEPT(name, template_arguments, arguments); \
  if constexpr (is_served) {                                                     \
    return interceptor.run_served([&] { return __VA_ARGS__; });                  \
  } else {                                                                       \
    return interceptor.forward_call(/*has_routine=*/true);                       \
  }                                                                              \
  static_assert(true, "takes the semicolon")

/// The whole body of an overload of a routine that Inlay does not have.
#define INLAY_FORWARD_CALL(name, arguments) \
  return INLAY_INTERCEPT(name, (), arguments).forward_call(/*has_routine=*/false)
