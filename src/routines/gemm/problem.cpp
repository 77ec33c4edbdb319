#include "inlay/problem.hpp"

#include <ostream>

#include "inlay/registry.hpp"

namespace inlay {

Problem Problem::transposed() const {
  Problem result = *this;
  result.a = b.transposed();
  result.b = a.transposed();
  result.c = c.transposed();
  result.signals_transposed = !signals_transposed;
  result.part = transpose(part);
  return result;
}

double Problem::get_flop_count() const {
  return (is_complex(a.type) ? 8. : 2.) * static_cast<double>(batch() * m() * n()) *
         static_cast<double>(k());
}

std::ostream& operator<<(std::ostream& stream, const Problem& problem) {
  stream << Problem::routine_names[problem.get_routine_index()] << ' ' << problem.a.type;
  if (problem.c.type != problem.a.type) stream << " to " << problem.c.type;
  return stream << ": A " << problem.a << "; B " << problem.b << "; C " << problem.c
                << "; aligned to " << get_alignment(problem);
}

// constexpr for the reason given in runtime/needs.cpp.
#if !INLAY_DEVICE_PASS
namespace need {
namespace {

template <Index (Problem::*get)() const>
constexpr Property<Index> make_extent(const char* name) {
  return {name, [](const AnyCall& call) { return (call_cast<Problem>(call).problem.*get)(); },
          false, &typeid(Problem)};
}

double get_work(const AnyCall& call) {
  const Problem& problem = call_cast<Problem>(call).problem;
  return static_cast<double>(problem.m() * problem.n()) * static_cast<double>(problem.k());
}

}  // namespace

constexpr Property<Index> m = make_extent<&Problem::m>("m");
constexpr Property<Index> n = make_extent<&Problem::n>("n");
constexpr Property<Index> k = make_extent<&Problem::k>("k");
constexpr Property<Index> batch = make_extent<&Problem::batch>("batch");
constexpr Property<double> work{"m n k", &get_work, false, &typeid(Problem)};

}  // namespace need
#endif

}  // namespace inlay
