// Guarantees of the host GEMM that the sweep does not cover: threads, workspace and large k.

#include <algorithm>
#include <numeric>
#include <thread>
#include <vector>

#include "arch/caches.hpp"
#include "inlay/gemm.hpp"
#include "inlay/reductions.hpp"
#include "runtime/selection.hpp"
#include "support/host_problems.hpp"
#include "support/matrices.hpp"
#include "support/scoped_settings.hpp"

namespace inlay::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

/// One shape per code path: packed, unpacked, split-K, and each kind of microkernel.
constexpr Extents shapes[] = {{301, 290, 530}, {70, 2000, 9}, {5, 7, 70001}, {50, 48, 9001},
                              {2, 1, 200001},  {700, 1, 900}, {30001, 5, 50}};

Call make_call(const Host& host, const Problem& problem) {
  return {make_context(space_of(host)), problem};
}

class HostGemm : public PinnedHostKernels {
 protected:
  template <class T>
  void expect_same_bits_on_one_thread() const {
    for (const Extents e : shapes) {
      for (const int layout : {0, 1, 2, 3}) {
        const RandomProduct<T> product(e, (layout & 1) != 0, (layout & 2) != 0);
        EXPECT_TRUE(product.compute_result(space) == product.compute_result_on_one_thread())
            << product.problem;
      }
    }
  }
};

TEST_P(HostGemm, ResultIsIndependentOfThreadCount) {
  expect_same_bits_on_one_thread<float>();
  expect_same_bits_on_one_thread<Kokkos::complex<double>>();
}

TEST_P(HostGemm, ThreadsMayShareAnInstance) {
  for (const Extents e : {shapes[0], shapes[3]}) {
    const RandomProduct<double> product(e, true, false);
    const std::vector<double> expected = product.compute_result(space);
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) {
      thread = std::thread([&] { EXPECT_TRUE(product.compute_result(space) == expected); });
    }
    EXPECT_TRUE(product.compute_result(space) == expected);
    for (std::thread& thread : threads) thread.join();
  }
}

/// Each KC block adds less than half an ulp of C.
TEST_P(HostGemm, ALongSumIsNotAbsorbedByALargeC) {
  using View = Kokkos::View<float**, Kokkos::LayoutLeft, Kokkos::HostSpace>;
  const ScopedSettings whole([](Settings& s) { s.split = 1; });
  const auto a = matrix<View>(20, 60000, constant(1));
  const auto b = matrix<View>(60000, 7, constant(1));
  const auto c = matrix<View>(20, 7, constant(0x1p34));
  EXPECT_TRUE(computes("NN", 1, a, b, 1, c, [&] { gemm(host, "N", "N", 1, a, b, 1, c); }));
}

TEST_P(HostGemm, StridesOfZeroRepeatAnElement) {
  for (const Extents e : {Extents{1, 3, 200000}, Extents{900, 1, 900}, Extents{150, 140, 900}}) {
    double two = 2;
    std::vector<double> ones(e.k * 9, 1);
    std::vector<double> c(e.m * e.n);
    Problem problem;
    problem.a = {ones.data(), e.m, e.k, 0, 9};
    problem.b = {&two, e.k, e.n, 0, 0};
    problem.c = {c.data(), e.m, e.n, 1, e.m};
    problem.alpha = {1, 0};
    run(space_of(host), problem);
    EXPECT_TRUE(c == std::vector<double>(c.size(), 2. * e.k)) << problem;
  }
}

/// The sweep's batches are too short for prefetching or non-temporal stores. A short batch gives
/// bitwise identical results, so the long one is compared with its chunks.
TEST_P(HostGemm, ALongBatchEqualsItsChunks) {
  struct BatchCase {
    Type type;
    Extents e;
    Index offset;  // of C from a cache line, in floats
    bool a_by_rows;
    double beta;
  };
  constexpr Index chunk_size = 64;
  const Index floats = arch::get_max_cached_bytes() / Index{sizeof(float)} + 4096;
  Random random("long batches");
  std::vector<float> inputs(floats);
  std::generate_n(inputs.begin(), 1009, [&] { return static_cast<float>(random.fraction()); });
  for (Index i = 1009; i < floats; ++i) inputs[i] = inputs[i - 1009];
  const Kokkos::View<float*, Kokkos::HostSpace> whole("whole", floats), chunked("pieces", floats);

  for (const BatchCase& test_case :
       {BatchCase{Type::f32, {16, 17, 3}, 0, false, 0},
        BatchCase{Type::f32, {3, 1, 2}, 5, false, 0}, BatchCase{Type::f32, {16, 9, 4}, 1, true, 0},
        BatchCase{Type::c32, {5, 7, 3}, 2, false, 0},
        BatchCase{Type::f32, {7, 11, 5}, 3, false, 0.5}}) {
    const Index m = test_case.e.m, n = test_case.e.n, k = test_case.e.k;
    const auto element = static_cast<Index>(size_of(test_case.type));
    const Index items = detail::round_up(
        arch::get_max_cached_bytes() / ((m * k + k * n + m * n) * element) + 1, chunk_size);
    const auto multiply = [&](float* c, Index first, Index count) {
      const auto batch = [&](float* data, Index rows, Index cols, bool by_rows) {
        return Matrix{data + first * rows * cols * element / 4,
                      rows,
                      cols,
                      by_rows ? cols : 1,
                      by_rows ? 1 : rows,
                      false,
                      test_case.type,
                      count,
                      rows * cols};
      };
      run(space_of(host), Problem{"a long batch",
                                  batch(inputs.data(), m, k, test_case.a_by_rows),
                                  batch(inputs.data() + 6, k, n, false),
                                  batch(c + 16 + test_case.offset, m, n, false),
                                  {-2},
                                  {test_case.beta},
                                  true});
    };
    Kokkos::deep_copy(whole, 7);
    Kokkos::deep_copy(chunked, 7);
    // Inside a kernel, the call runs on one thread.
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, 1),
                         [&](int) { multiply(whole.data(), 0, items); });
    for (Index first = 0; first < items; first += chunk_size)
      multiply(chunked.data(), first, chunk_size);
    EXPECT_NE(whole(16 + test_case.offset), 7);
    EXPECT_TRUE(std::equal(whole.data(), whole.data() + floats, chunked.data())) << m << " x " << n;
  }
}

/// The sweep's matrices stay in cache, and so never select the register blocks for DRAM streaming.
TEST_P(HostGemm, GemvOfAMatrixBeyondTheCachesIsExact) {
  std::vector<float> a(arch::get_max_cached_bytes() / sizeof(float) + 1000);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = static_cast<float>(i % 11);
  for (const Index k : {41, 301}) {
    const Index m = static_cast<Index>(a.size()) / k;
    std::vector<float> x(k), y(m);
    std::iota(x.begin(), x.end(), 1.F);
    for (const bool by_rows : {false, true}) {
      const Matrix matrix = make_matrix(a, m, k, by_rows);
      run(space, Problem{"test", matrix, make_matrix(x, k, 1), make_matrix(y, m, 1), {1}, {0}});
      std::vector<float> expected(m);
      for (Index i = 0; i < m; ++i) {
        for (Index l = 0; l < k; ++l)
          expected[i] += a[i * matrix.row_stride + l * matrix.col_stride] * x[l];
      }
      EXPECT_TRUE(y == expected) << matrix;
    }
  }
}

/// c -= a b on small integers, with a gap after each column of C, under several settings.
template <class T>
void expect_exact_product(const Space& space, Extents e, bool a_by_rows) {
  const auto make_values = [](Index count, int period) {
    std::vector<T> values(count);
    for (Index i = 0; i < count; ++i) values[i] = static_cast<T>(i % period - 2);
    return values;
  };
  const Index c_stride = e.m + 3;
  auto a = make_values(e.m * e.k, 11), b = make_values(e.k * e.n, 7);
  const Matrix a_matrix = make_matrix(a, e.m, e.k, a_by_rows);
  auto expected = make_values(c_stride * e.n, 5);
  for (Index j = 0; j < e.n; ++j) {
    for (Index i = 0; i < e.m; ++i) {
      const T *row = &a[i * a_matrix.row_stride], *column = &b[j * e.k];
      T sum = 0;
      for (Index l = 0; l < e.k; ++l) sum += row[l * a_matrix.col_stride] * column[l];
      expected[i + j * c_stride] -= sum;
    }
  }
  for (const auto adjust_settings : std::initializer_list<void (*)(Settings&)>{
           [](Settings&) {}, [](Settings& s) { s.workspace_cap = 0; },
           [](Settings& s) { s.tile_m = 1000, s.tile_n = 5; }}) {
    const ScopedSettings settings(adjust_settings);
    auto c = make_values(c_stride * e.n, 5);
    const Matrix c_matrix = make_matrix(c, c_stride, e.n).block(0, 0, e.m, e.n);
    const Problem problem{"test", a_matrix, make_matrix(b, e.k, e.n), c_matrix, {-1}, {1}};
    run(space, problem);
    EXPECT_TRUE(c == expected) << problem;
  }
}

/// The smallest products that stream `column_count` columns from memory have about this length.
template <class T>
Index get_tall_length(Index column_count) {
  return arch::get_max_cached_bytes() / 4 / (column_count * Index{sizeof(T)}) + 37;
}

/// The sweep's matrices stay in cache, and so never select the blocking of a tall product.
TEST_P(HostGemm, TallProductsAreExact) {
  expect_exact_product<double>(space, {get_tall_length<double>(9), 7, 2}, false);
  expect_exact_product<double>(space, {get_tall_length<double>(66), 13, 53}, false);
  expect_exact_product<float>(space, {get_tall_length<float>(45), 8, 37}, false);
  expect_exact_product<double>(space, {53, 13, get_tall_length<double>(66)}, true);
  expect_exact_product<float>(space, {7, 9, get_tall_length<float>(16)}, true);
}

TEST_P(HostGemm, TallProductsAreIndependentOfThreadCount) {
  const Index length = get_tall_length<double>(72);
  for (const Extents e : {Extents{length, 19, 53}, Extents{53, 19, length}}) {
    const RandomProduct<double> product(e, e.k == length, false);
    EXPECT_TRUE(product.compute_result(space) == product.compute_result_on_one_thread())
        << product.problem;
  }
}

TEST_P(HostGemm, WorkspaceIsBoundedOnHugeProblems) {
  const auto workspace = [&](Index m, Index n, Index k, bool a_by_rows, bool b_by_rows) {
    Problem problem;
    problem.a = {nullptr, m, k, a_by_rows ? k : 1, a_by_rows ? 1 : m};
    problem.b = {nullptr, k, n, b_by_rows ? n : 1, b_by_rows ? 1 : k};
    problem.c = {nullptr, m, n, 1, m};
    const Call call = make_call(host, problem);
    return select(call)->describe(call).value().workspace_bytes;
  };
  constexpr Index huge = Index{1} << 33;
  const std::size_t bound = std::size_t(40 + 24 * host.concurrency()) << 20;
  for (const bool a_by_rows : {false, true}) {
    for (const bool b_by_rows : {false, true}) {
      for (const Index width : {1, 5, 48, 256, 1000}) {
        EXPECT_LE(workspace(width, width, huge, a_by_rows, b_by_rows), bound) << width;
        EXPECT_LE(workspace(huge, width, 1000, a_by_rows, b_by_rows), bound) << width;
        EXPECT_LE(workspace(width, huge, 1000, a_by_rows, b_by_rows), bound) << width;
      }
      EXPECT_LE(workspace(200000, 200000, 200000, a_by_rows, b_by_rows), bound);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, HostGemm, testing::Values("avx512", "avx2", "baseline"),
                         get_parameter_name);

TEST(HostKernels, MayCallFromEveryThreadAtOnce) {
  using View = Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace>;
  constexpr int calls = 16;
  constexpr int n = 40;
  constexpr int k = 900;
  const auto a = matrix<View>(k, n * calls, [](Index, Index j) {
    const Index call = j / n;
    return static_cast<double>(call);
  });
  const View c("C", n, n * calls);
  std::vector<double> sums(calls);
  Kokkos::parallel_for(Kokkos::RangePolicy<Host>(0, calls), [&](int call) {
    const std::pair columns(n * call, n * call + n);
    const auto a_block = Kokkos::subview(a, Kokkos::ALL, columns);
    gemm(Host(), "T", "N", 1, a_block, a_block, 0, Kokkos::subview(c, Kokkos::ALL, columns));
    sums[call] =
        sum(Host(), Kokkos::View<double*, Kokkos::HostSpace>(a_block.data(), a_block.size()));
  });
  EXPECT_TRUE(has(c, [](Index, Index j) {
    const Index call = j / n;
    return static_cast<double>(k * call * call);
  }));
  for (int call = 0; call < calls; ++call) EXPECT_EQ(sums[call], k * n * call);
}

}  // namespace
}  // namespace inlay::test
