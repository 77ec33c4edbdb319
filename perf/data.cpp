#include "data.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "inlay/collective/number.hpp"
#include "inlay/detail/type_dispatch.hpp"
#include "runtime/testing/test_case.hpp"

namespace perf {
namespace {

using inlay::kernels::Number;
using inlay::kernels::RealOf;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;
using inlay::test::get_span;
using inlay::test::is_integer;
using inlay::test::Position;
using inlay::test::Value;

/// Uniform on [-1, 1), with every bit in use.
KOKKOS_INLINE_FUNCTION double hash_to_real(std::uint64_t z) {
  z *= 0x9e3779b97f4a7c15;
  z = (z ^ z >> 32) * 0xd6e8feb86659fd93;
  z = (z ^ z >> 32) * 0xd6e8feb86659fd93;
  return static_cast<double>(z >> 11) * 0x1p-52 - 1;
}

enum class Distribution : std::uint8_t { uniform, normal, wide, weights };

template <class Real>
struct FillKernel {
  Real* data;
  Index first;
  Distribution distribution;

  KOKKOS_FUNCTION double get_value(Index index) const {
    const double x = hash_to_real(index);
    if (distribution == Distribution::uniform) return x;
    // A weight near zero would leave one term to be checked.
    if (distribution == Distribution::weights) return 2 + x;
    const double y = hash_to_real(~index);
    if (distribution == Distribution::wide) return ldexp(x, static_cast<int>(50 * y));
    return sqrt(-2 * log(0.5 - x / 2)) * cos(3.141592653589793 * y);
  }

  KOKKOS_FUNCTION void operator()(Index i) const { data[i] = Real(get_value(first + i)); }
};

void fill(Type type, void* data, Index element_count, Index seed,
          Distribution distribution = Distribution::uniform) {
  inlay::with_type(type, [&](auto zero) {
    using T = decltype(zero);
    Kokkos::parallel_for(
        Range(0, element_count * Number<T>::component_count),
        FillKernel<RealOf<T>>{static_cast<RealOf<T>*>(data), seed << 40, distribution});
  });
}

/// Turns uniform values into a real diagonal in [1, 2) and other elements scaled by 1 / order.
template <class T>
struct DominantDiagonalKernel {
  inlay::Strided<T> x;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index i = index % x.rows, j = index / x.rows;
    const auto order = static_cast<RealOf<T>>(inlay::detail::max(x.rows, x.cols));
    x(i, j) = i == j ? T(static_cast<RealOf<T>>(1.5 + hash_to_real(i) / 2)) : x(i, j) / order;
  }
};

auto make_byte_view(const inlay::Matrix& x) {
  return Kokkos::View<char*>(static_cast<char*>(x.data), get_span(x) * inlay::size_of(x.type));
}

auto make_host_byte_view(std::vector<char>& bytes) {
  return Kokkos::View<char*, Kokkos::HostSpace>(bytes.data(), bytes.size());
}

/// An integer input gets pivots that exchange no rows, and an integer output zeros.
void fill_integers(inlay::Operand operand) {
  const auto destination = make_byte_view(*operand.matrix);
  std::vector<char> bytes(destination.size());
  inlay::Matrix on_host = *operand.matrix;
  on_host.data = bytes.data();
  operand.matrix = &on_host;
  if (operand.access != inlay::Access::write) inlay::test::store_row_numbers(operand);
  Kokkos::deep_copy(destination, make_host_byte_view(bytes));
}

void fill_operand(const AnyProblem& problem, std::size_t index) {
  const inlay::Operand& operand = problem.get_operands()[index];
  const inlay::Matrix& x = *operand.matrix;
  if (x.empty()) return;
  if (is_integer(x.type)) return fill_integers(operand);
  fill(x.type, x.data, get_span(x), 2 + static_cast<Index>(index),
       problem.is_divisor(index) ? Distribution::weights : Distribution::uniform);
  if (!problem.has_dominant_diagonal(index)) return;
  inlay::with_blas_type(x.type, [&](auto zero) {
    using T = decltype(zero);
    Kokkos::parallel_for(Range(0, x.rows * x.cols),
                         DominantDiagonalKernel<T>{(x.row_major() ? x.transposed() : x).as<T>()});
  });
}

/// Packs elements of a matrix, whose rows are concatenated, as 16-bit words.
struct GatherKernel {
  inlay::Matrix x;
  Index first, words_per_element;
  std::uint16_t* packed;

  KOKKOS_FUNCTION void operator()(Index word) const {
    const Index l = first + word / words_per_element;
    const Index offset = l / x.cols * x.row_stride + l % x.cols * x.col_stride;
    packed[word] = static_cast<const std::uint16_t*>(
        x.data)[offset * words_per_element + word % words_per_element];
  }
};

/// Copies elements from the default execution space's memory to the host.
class ElementLoader {
 public:
  /// `count` elements of the concatenated rows of `x`, from `first` on.
  void load(const inlay::Matrix& x, Index first, Index count, Value* values) {
    const auto size = static_cast<Index>(inlay::size_of(x.type));
    bytes_.resize(count * size);
    if (packed_.size() < bytes_.size()) packed_ = Kokkos::View<char*>("packed", bytes_.size());
    Kokkos::parallel_for(
        Range(0, count * size / 2),
        GatherKernel{x, first, size / 2, reinterpret_cast<std::uint16_t*>(packed_.data())});
    Kokkos::deep_copy(make_host_byte_view(bytes_),
                      Kokkos::View<char*>(packed_.data(), bytes_.size()));
    const auto load_value = inlay::test::get_element_traits(x.type).load;
    for (Index l = 0; l < count; ++l) {
      const Value value = load_value(reinterpret_cast<const std::byte*>(&bytes_[l * size]));
      values[l] = x.conjugate ? std::conj(value) : value;
    }
  }

 private:
  Kokkos::View<char*> packed_;
  std::vector<char> bytes_;
};

/// Loads the slice a chunk at a time.
inlay::test::OperandSlice make_slice(ElementLoader& loader, const inlay::Operand& operand,
                                     Position position, Index item, bool takes_moduli) {
  const inlay::Matrix x =
      inlay::test::get_slice_matrix(operand, position.i, position.j).items(item, 1);
  const auto chunk = std::make_shared<std::vector<Value>>();
  const auto load_chunk = [=, &loader](Index first, Index count) {
    chunk->resize(count);
    loader.load(x, first, count, chunk->data());
    for (Index l = 0; operand.part != inlay::Part::full && l < count; ++l) {
      const auto [i, j] = inlay::test::locate_in_slice(operand, position, first + l);
      if (!contains(operand.part, i, j)) (*chunk)[l] = 0;
    }
    for (Index l = 0; takes_moduli && l < count; ++l) {
      (*chunk)[l] = std::sqrt(std::norm((*chunk)[l]));
    }
    return chunk->data();
  };
  return {x.rows * x.cols, nullptr, load_chunk, position};
}

Value load_element(ElementLoader& loader, const inlay::Matrix& x, bool is_on_host) {
  if (is_on_host) return inlay::test::get_entries(x)(0, 0);
  Value value;
  loader.load(x, 0, 1, &value);
  return value;
}

}  // namespace

Data::Data(const Case& c, int set_count)
    : type_(c.type), host_results_(c.result == "device" ? 0 : 2 * c.m) {
  const auto get_allocation_bytes = [&](const AnyProblem& problem, std::size_t index) -> Index {
    const inlay::Matrix& x = *problem.get_operands()[index].matrix;
    if (x.empty() || (c.same && index == 1)) return 0;
    return inlay::detail::round_up((get_span(x) + c.offset) * inlay::size_of(x.type), 2048);
  };
  std::size_t bytes = 0;
  if (auto problem = make_problem(c); problem->overwrites_input() || problem->uses_residual()) {
    initial_ = std::move(problem);
    for (std::size_t index = 0; index < initial_->get_operands().size(); ++index) {
      if (!initial_->get_operands()[index].is_output()) continue;
      bytes += get_allocation_bytes(*initial_, index);
    }
  }
  for (int set = 0; set < set_count; ++set) {
    const AnyProblem& problem = *problems_.emplace_back(make_problem(c));
    for (std::size_t index = 0; index < problem.get_operands().size(); ++index) {
      bytes += get_allocation_bytes(problem, index);
    }
  }
  memory_.reset(Kokkos::kokkos_malloc<>("operands", bytes + 256),
                [](void* memory) { Kokkos::kokkos_free<>(memory); });
  char* next = static_cast<char*>(memory_.get());
  next += -reinterpret_cast<std::uintptr_t>(next) % 256;
  fill(c.type, next, bytes / inlay::size_of(c.type), 1,
       c.data == "normal" ? Distribution::normal
       : c.data == "wide" ? Distribution::wide
                          : Distribution::uniform);

  const auto allocate_operand = [&](const AnyProblem& problem, std::size_t index) {
    inlay::Matrix& x = *problem.get_operands()[index].matrix;
    if (!x.empty()) x.data = next + c.offset * inlay::size_of(x.type);
    next += get_allocation_bytes(problem, index);
  };
  for (const auto& problem : problems_) {
    const auto operands = problem->get_operands();
    for (std::size_t index = 0; index < operands.size(); ++index) {
      allocate_operand(*problem, index);
      if (operands[index].matrix->type != c.type || problem->is_divisor(index) ||
          problem->has_dominant_diagonal(index)) {
        fill_operand(*problem, index);
      }
    }
    if (c.same) operands[1].matrix->data = operands[0].matrix->data;
    if (!host_results_.empty()) operands.back().matrix->data = host_results_.data();
    problem->prepare_inputs();
  }

  const auto operands = get_operands();
  for (std::size_t index = 0; initial_ && index < operands.size(); ++index) {
    inlay::Matrix& initial = *initial_->get_operands()[index].matrix;
    initial.data = operands[index].matrix->data;
    if (!operands[index].is_output()) continue;
    allocate_operand(*initial_, index);
    Kokkos::deep_copy(make_byte_view(initial), make_byte_view(*operands[index].matrix));
  }
  reset_outputs();
  for (std::size_t index = problems_[0]->uses_residual() ? operands.size() - 1 : 0;
       index < operands.size(); ++index) {
    if (operands[index].is_output())
      add_samples(index, std::max(c.k, problems_[0]->uses_residual() ? c.m : 0) > 100000 ? 3 : 12);
  }
}

void Data::add_samples(std::size_t operand, Index max_count) {
  const inlay::Matrix& output = *get_operands()[operand].matrix;
  const inlay::Part part = get_operands()[operand].part;
  for (Index s = 0; s < std::min(output.batch * output.rows * output.cols, max_count); ++s) {
    // The last element, and then a multiplicative hash.
    Index i = output.rows - 1 - s * 2654435761 % output.rows;
    Index j = output.cols - 1 - s * 2246822519 % output.cols;
    if (!contains(part, i, j)) std::swap(i, j);
    if (!contains(part, i, j) || i >= output.rows || j >= output.cols) continue;
    samples_.push_back(
        compute_sample(operand, {i, j}, output.batch - 1 - s * 3266489917 % output.batch));
  }
}

Data::Sample Data::compute_sample(std::size_t operand, Position position, Index item) const {
  if (problems_[0]->uses_residual()) return {operand, position, item, {}, 0};
  ElementLoader loader;
  const auto compute_reference = [&](bool takes_moduli) {
    std::vector<inlay::test::OperandSlice> slices;
    for (const inlay::Operand& source : get_operands()) {
      slices.push_back(make_slice(loader, source, position, item, takes_moduli));
    }
    return problems_[0]->compute_reference(slices, operand);
  };
  const inlay::test::Expected expected = compute_reference(false);
  const Value value = expected.get_value();
  if (is_integer(get_operands()[operand].matrix->type)) return {operand, position, item, value, 1};
  const auto scale = static_cast<double>(inlay::is_complex(type_) ? compute_reference(true).scale
                                                                  : expected.scale);
  return {operand, position, item, value, std::max(scale, std::abs(value))};
}

void Data::copy_initial_outputs(const AnyProblem& problem) const {
  const auto operands = problem.get_operands();
  for (std::size_t index = 0; index < operands.size(); ++index) {
    if (!operands[index].is_output()) continue;
    Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), make_byte_view(*operands[index].matrix),
                      make_byte_view(*initial_->get_operands()[index].matrix));
  }
}

void Data::restore_outputs(std::size_t set) const {
  if (!problems_[set]->overwrites_input()) return;
  copy_initial_outputs(*problems_[set]);
  Kokkos::fence();
}

void Data::reset_outputs() {
  if (!host_results_.empty()) return std::fill(host_results_.begin(), host_results_.end(), 0);
  if (initial_) return copy_initial_outputs(*problems_[0]);
  for (std::size_t index = 0; index < get_operands().size(); ++index) {
    if (get_operands()[index].is_output()) fill_operand(*problems_[0], index);
  }
}

double Data::measure_residual() const {
  ElementLoader loader;
  const auto load_row = [&](const inlay::Matrix& row, Value* values) {
    loader.load(row, 0, row.cols, values);
  };
  std::vector<Position> positions(samples_.size());
  std::ranges::transform(samples_, positions.begin(), &Sample::position);
  const double residual = problems_[0]->find_max_residual(
      inlay::test::Snapshot(initial_->get_operands(), 0, load_row),
      inlay::test::Snapshot(get_operands(), 0, load_row), positions);
  return std::isnan(residual) ? std::numeric_limits<double>::infinity() : residual;
}

double Data::measure_error(const std::function<void()>& call) {
  reset_outputs();
  call();
  Kokkos::fence();
  if (problems_[0]->uses_residual()) return measure_residual();
  const double epsilon = inlay::test::get_element_traits(type_).accumulator_epsilon;
  ElementLoader loader;
  double max_error = 0;
  for (const auto& [operand, position, item, expected, scale] : samples_) {
    const inlay::Matrix& output = *get_operands()[operand].matrix;
    const inlay::test::ElementTraits& result = inlay::test::get_element_traits(output.type);
    const double ulp =
        inlay::is_half(output.type) ? result.epsilon * std::abs(expected) + result.denorm_min : 0;
    const Value actual = load_element(
        loader, output.items(item, 1).block(position.i, position.j, 1, 1), !host_results_.empty());
    const double error = std::abs(actual - expected);
    if (std::isnan(error)) return std::numeric_limits<double>::infinity();
    max_error = std::max(max_error, (error - ulp) / (epsilon * scale));
  }
  return max_error;
}

}  // namespace perf
