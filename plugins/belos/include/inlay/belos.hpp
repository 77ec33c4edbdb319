#pragma once

// Adds the "Orthogonalization" named "Inlay" to Belos's solvers for Tpetra. See docs/belos.md.

#include <BelosMultiVec.hpp>
#include <BelosOperator.hpp>
#include <BelosOrthoManagerFactory.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Teuchos_CommHelpers.hpp>

#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "inlay/orthogonalize.hpp"

namespace inlay::belos {

inline constexpr const char* manager_name = "Inlay";

/// Sums over the communicator of a Tpetra map.
class MapDistribution final : public RowDistribution {
 public:
  template <class Map>
  explicit MapDistribution(const Map& map) : comm_(map.getComm()) {
    global_row_count = static_cast<Index>(map.getGlobalNumElements());
    seed = comm_->getRank();
  }

  void sum(std::span<double> values) override {
    const std::vector<double> local(values.begin(), values.end());
    Teuchos::reduceAll(*comm_, Teuchos::REDUCE_SUM, static_cast<int>(local.size()), local.data(),
                       values.data());
  }

 private:
  Teuchos::RCP<const Teuchos::Comm<int>> comm_;
};

/// Runs `normalize` and `projectAndNormalize` as one inlay::orthogonalize. Belos's iterated
/// classical Gram-Schmidt does everything else, and takes the calls with an inner-product operator,
/// several bases, or columns that are not equally spaced.
template <class Scalar, class MultiVector, class Operator>
class OrthoManager : public Belos::ICGSOrthoManager<Scalar, MultiVector, Operator> {
  using Base = Belos::ICGSOrthoManager<Scalar, MultiVector, Operator>;
  using Dense = Teuchos::SerialDenseMatrix<int, Scalar>;
  using Element = typename MultiVector::impl_scalar_type;
  using ExecutionSpace = typename MultiVector::execution_space;
  using Block = Kokkos::View<Element**, Kokkos::LayoutLeft, typename MultiVector::device_type>;

  static constexpr bool is_served =
      detail::ReplacedSpace<ExecutionSpace> &&
      OrthogonalizeArguments<ExecutionSpace, Block, Block, Block, Block>;

 public:
  using Base::Base;
  using Base::normalize;

  int normalize(MultiVector& x, Teuchos::RCP<MultiVector> mx,
                Teuchos::RCP<Dense> r) const override {
    if constexpr (is_served) {
      if (can_serve(x, r.get())) return orthogonalize_block(nullptr, x, nullptr, r.get());
    }
    return Base::normalize(x, mx, r);
  }

 protected:
  int projectAndNormalizeWithMxImpl(
      MultiVector& x, Teuchos::RCP<MultiVector> mx, Teuchos::Array<Teuchos::RCP<Dense>> c,
      Teuchos::RCP<Dense> r, Teuchos::ArrayView<Teuchos::RCP<const MultiVector>> q) const override {
    if constexpr (is_served) {
      Dense* const coefficients = c.empty() ? nullptr : c[0].get();
      if (q.size() == 1 && q[0]->isConstantStride() && can_serve(x, r.get()) &&
          has_extents(coefficients, q[0]->getNumVectors(), x.getNumVectors())) {
        return orthogonalize_block(q[0].get(), x, coefficients, r.get());
      }
    }
    return Base::projectAndNormalizeWithMxImpl(x, mx, c, r, q);
  }

 private:
  /// Null means that the caller does not request the matrix.
  static bool has_extents(const Dense* matrix, std::size_t row_count, std::size_t column_count) {
    return matrix == nullptr || (std::cmp_equal(matrix->numRows(), row_count) &&
                                 std::cmp_equal(matrix->numCols(), column_count));
  }

  bool can_serve(const MultiVector& x, const Dense* r) const {
    const std::size_t width = x.getNumVectors();
    return !this->_hasOp && width > 0 && x.isConstantStride() && has_extents(r, width, width);
  }

  int orthogonalize_block(const MultiVector* basis, MultiVector& x, Dense* c, Dense* r) const {
    const int width = static_cast<int>(x.getNumVectors());
    const int basis_width = basis == nullptr ? 0 : static_cast<int>(basis->getNumVectors());
    const Block results = reserve_results(basis_width + width, width);
    const auto get_rows = [&](int begin, int end) {
      return Kokkos::subview(results, std::pair(begin, end), Kokkos::ALL);
    };
    const auto block = x.getLocalViewDevice(Tpetra::Access::ReadWrite);
    typename decltype(block)::const_type q = Kokkos::subview(block, Kokkos::ALL, std::pair(0, 0));
    if (basis != nullptr) q = basis->getLocalViewDevice(Tpetra::Access::ReadOnly);

    int rank = 0;
    OrthogonalizeProblem problem = orthogonalize_problem(q, block, get_rows(0, basis_width),
                                                         get_rows(basis_width, basis_width + width),
                                                         &rank, "inlay::belos::orthogonalize");
    problem.is_host_result = true;
    MapDistribution distribution(*x.getMap());
    if (x.isDistributed()) problem.distribution = &distribution;
    const ExecutionSpace space;
    inlay::run(space_of(space), problem);

    const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), results);
    for (int j = 0; j < width; ++j) {
      for (int i = 0; c != nullptr && i < basis_width; ++i) (*c)(i, j) = on_host(i, j);
      for (int i = 0; r != nullptr && i < width; ++i) (*r)(i, j) = on_host(basis_width + i, j);
    }
    // Belos counts the random directions that replace dependent columns, if the dimension allows
    // them.
    return basis_width + width <= distribution.global_row_count ? width : rank;
  }

  Block reserve_results(int row_count, int column_count) const {
    const std::size_t size = static_cast<std::size_t>(row_count) * column_count;
    if (storage_.size() < size) storage_ = Block("inlay::belos::coefficients", 2 * size, 1);
    return Block(storage_.data(), row_count, column_count);
  }

  mutable Block storage_;
};

}  // namespace inlay::belos

namespace Belos {

/// Belos's solvers get their manager from this class, by name, and it has no way to register one.
/// The base class, for Belos's abstract vectors, supplies Belos's own names and parameters.
template <class Scalar, class LocalOrdinal, class GlobalOrdinal, class Node, class Op>
class OrthoManagerFactory<Scalar, Tpetra::MultiVector<Scalar, LocalOrdinal, GlobalOrdinal, Node>,
                          Op>
    : public OrthoManagerFactory<Scalar, MultiVec<Scalar>, Operator<Scalar>> {
  using Base = OrthoManagerFactory<Scalar, MultiVec<Scalar>, Operator<Scalar>>;
  using Vectors = Tpetra::MultiVector<Scalar, LocalOrdinal, GlobalOrdinal, Node>;
  using Parameters = Teuchos::RCP<Teuchos::ParameterList>;
  using Output = Teuchos::RCP<OutputManager<Scalar>>;

  static std::string get_base_name(const std::string& name) {
    return name == inlay::belos::manager_name ? "ICGS" : name;
  }

 public:
  bool isValidName(const std::string& name) const { return Base::isValidName(get_base_name(name)); }

  Teuchos::RCP<const Teuchos::ParameterList> getDefaultParameters(const std::string& name) const {
    return Base::getDefaultParameters(get_base_name(name));
  }

  Teuchos::RCP<const Teuchos::ParameterList> getFastParameters(const std::string& name) const {
    return Base::getFastParameters(get_base_name(name));
  }

  Teuchos::RCP<MatOrthoManager<Scalar, Vectors, Op>> makeMatOrthoManager(
      const std::string& name, const Teuchos::RCP<const Op>& inner_product,
      const Output& /*output*/, const std::string& label, const Parameters& parameters) {
    const auto make = [&]<template <class...> class Manager>() {
      return Teuchos::rcp(new Manager<Scalar, Vectors, Op>(parameters, label, inner_product));
    };
    if (name == inlay::belos::manager_name)
      return make.template operator()<inlay::belos::OrthoManager>();
    if (name == "ICGS") return make.template operator()<ICGSOrthoManager>();
    if (name == "IMGS") return make.template operator()<IMGSOrthoManager>();
    if (name == "DGKS") return make.template operator()<DGKSOrthoManager>();
#ifdef HAVE_BELOS_TSQR
    if (name == "TSQR") return make.template operator()<TsqrMatOrthoManager>();
#endif
    throw std::invalid_argument("Belos::OrthoManagerFactory: the orthogonalization is \"" + name +
                                "\"; it must be \"Inlay\", " + this->validNamesString());
  }

  Teuchos::RCP<OrthoManager<Scalar, Vectors>> makeOrthoManager(
      const std::string& name, const Teuchos::RCP<const Op>& inner_product, const Output& output,
      const std::string& label, const Parameters& parameters) {
    if (name == "Simple" && inner_product.is_null()) {
      return Teuchos::rcp(new SimpleOrthoManager<Scalar, Vectors>(output, label, parameters));
    }
    return makeMatOrthoManager(name, inner_product, output, label, parameters);
  }
};

}  // namespace Belos
