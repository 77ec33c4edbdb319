// Each rank holds all the data, and passes its own rows. On three ranks, one has none.

#include <cmath>
#include <vector>

#include "mpi/fixture.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

class MpiOrthogonalize : public MpiTest {
 protected:
  static constexpr Index n = 640;

  Index get_row_offset(int r) const { return r == size ? n : r == 0 ? 0 : 211; }

  template <class View>
  View distribute(Index column_count, const Entries& entries) const {
    const Index first = get_row_offset(rank);
    return matrix<View>(get_row_offset(rank + 1) - first, column_count,
                        [&](Index i, Index j) { return entries(first + i, j); });
  }

  /// Orthonormal columns.
  static Value get_cosine(Index i, Index j) {
    return std::sqrt(2. / n) *
           std::cos(M_PI * static_cast<double>((2 * i + 1) * (j + 1) % (4 * n)) / (2 * n));
  }

  static Value get_noise(Index i, Index j) {
    return {std::sin((i + 1.) * (i + 1.) * (j + 1.)), std::cos((i + 2.) * (i + 1.) * (j + 3.))};
  }

  static void sum_over_ranks(std::vector<Value>& values) {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), 2 * static_cast<int>(values.size()), MPI_DOUBLE,
                  MPI_SUM, MPI_COMM_WORLD);
  }

  /// Checks the residual and the orthogonality, and returns the rank.
  template <class View>
  int expect_accurate(Index k, Index b, const Entries& entries) {
    const auto q = distribute<View>(k, &get_cosine), x = distribute<View>(b, entries);
    const View c("C", k, b), r("R", b, b);
    const Entries basis = read(q), input = read(x);
    const int result = mpi::orthogonalize(space, ranks, q, x, c, r);
    const Entries v = read(x), coefficients = read(c), factor = read(r);
    const auto get_z = [&](Index i, Index l) { return l < k ? basis(i, l) : v(i, l - k); };
    const double tolerance = 30 * get_element_traits(type_of<typename View::value_type>).epsilon;
    // For each column, its inner products, and then the squares of its residual and of its input.
    const Index pitch = k + b + 2;
    std::vector<Value> sums(b * pitch);
    for (Index j = 0; j < b; ++j) {
      for (Index i = 0; i < x.extent_int(0); ++i) {
        Value residual = input(i, j);
        for (Index l = 0; l < k + b; ++l) {
          residual -= get_z(i, l) * (l < k ? coefficients(l, j) : factor(l - k, j));
          sums[j * pitch + l] += std::conj(get_z(i, l)) * v(i, j);
        }
        sums[j * pitch + k + b] += Value(std::norm(residual), 0);
        sums[j * pitch + k + b + 1] += Value(std::norm(input(i, j)), 0);
      }
    }
    sum_over_ranks(sums);
    for (Index j = 0; j < b; ++j) {
      const Value* const column = &sums[j * pitch];
      for (Index l = 0; l < k + b; ++l) {
        EXPECT_LE(std::abs(column[l] - (l == k + j ? 1. : 0.)), tolerance) << l << ", " << j;
      }
      EXPECT_LE(column[k + b].real(), tolerance * tolerance * column[k + b + 1].real()) << j;
    }
    return result;
  }
};

TEST_P(MpiOrthogonalize, ABlockOrAColumnTakesTwoSums) {
  for (const Index b : {1, 5}) {
    const int initial_count = mpi_profile.get_sum_count();
    EXPECT_EQ(expect_accurate<Dense<>>(
                  7, b, [](Index i, Index j) { return get_noise(i, j) + 100. * get_cosine(i, j); }),
              b);
    // A GPU can fail after the last sum, so its ranks close with one more.
    EXPECT_EQ(mpi_profile.get_sum_count() - initial_count, INLAY_HAS_GPU ? 3 : 2);
  }
}

TEST_P(MpiOrthogonalize, DependentColumnsInSeveralPanels) {
  const auto entries = [](Index i, Index j) {
    return j == 3 ? get_cosine(i, 1) : j == 9 ? get_noise(i, 2) : j == 4 ? 0. : get_noise(i, j);
  };
  EXPECT_EQ((expect_accurate<Dense<Kokkos::complex<float>, Kokkos::LayoutRight>>(3, 11, entries)),
            8);
}

TEST_P(MpiOrthogonalize, AnErrorOnOneRankThrowsOnAll) {
  const auto q = distribute<Dense<>>(2, &get_cosine), x = distribute<Dense<>>(2, &get_noise);
  const Dense<> c("C", 2, 2), r("R", 2, 2), wrong("wrong", 3, 2);
  const bool is_failing = rank == size - 1;
  EXPECT_TRUE(fails_with({"inlay::mpi::orthogonalize", "C is 3 x 2"}, [&] {
    mpi::orthogonalize(space, ranks, q, x, is_failing ? wrong : c, r);
  }));
  {
    // This one is found after the ranks have agreed on the arguments.
    const ScopedSettings capped([&](Settings& s) {
      if (is_failing) s.workspace_cap = 0;
    });
    EXPECT_TRUE(
        fails_with({"nothing can run"}, [&] { mpi::orthogonalize(space, ranks, q, x, c, r); }));
  }
  EXPECT_EQ(mpi::orthogonalize(space, ranks, q, x, c, r), 2);
}

INSTANTIATE_TEST_SUITE_P(, MpiOrthogonalize, testing::Values(false), get_mode_name);

}  // namespace
}  // namespace inlay::test
