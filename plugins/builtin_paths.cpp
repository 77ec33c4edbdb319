// Every built-in component of every back end. The tests check the list against each registry.

#include "runtime/builtin.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "inlay/error.hpp"
#include "inlay/matrix.hpp"
#include "operations.hpp"
#include "runtime/selection.hpp"

namespace inlay {
namespace {

std::vector<std::string> list_builtin_paths() {
  using enum Type;
  using Names = std::initializer_list<const char*>;
  using Types = std::initializer_list<Type>;
  std::vector<std::string> paths{"gemm.vendor.blas", "gemm.vendor.cublas", "gemm.vendor.rocblas",
                                 "reduce.on_host"};
  const auto add = [&](Names families, Types types, Names names, Names suffixes = {""}) {
    for (const char* family : families) {
      for (const Type type : types) {
        for (const char* name : names) {
          for (const char* suffix : suffixes) {
            paths.push_back(detail::text(family, '.', type, '.', name, suffix));
          }
        }
      }
    }
  };
  const Names products{"gemm", "batched_gemm"};
  const Names reduction_kernels{".short", ".small", ".large"};
  const Types all{f32, f64, c32, c64, f16, bf16};
  const Types blas{f32, f64, c32, c64};
  const Types halves{f16, bf16};

  // The host
  add({"gemm", "batched_gemm", "reduce"}, all, {"avx512", "avx2", "baseline"});
  add(products, all, {"direct"});
  add({"gemm"}, blas, {"gram.host", "gram.gpu"});

  // Any GPU
  add(products, all, {"fma"});
  add({"batched_gemm"}, all, {"small"});
  add({"gemm"}, all, {"dots"});
  add({"gemm"}, all, {"gemv"}, reduction_kernels);
  add({"reduce"}, all, {"dot", "sum", "nrm1", "nrm2", "nrm2w", "largest"}, reduction_kernels);

  // CUDA
  add(products, blas, {"dmma"});
  add(products, all, {"wave_dmma"});
  add(products, halves, {"mma", "mma_screened"});
  add({"gemm"}, all, {"deep_dmma", "tall_dmma"});
  add({"gemm"}, {f64}, {"bulk", "multicast"});
  add({"gemm"}, {f32, c32}, {"slices"});
  add({"gemm"}, halves, {"wgmma", "wgmma_f32"});

  // HIP
  add(products, all, {"mfma", "wave_mfma"});
  add(products, halves, {"mfma_k32", "mfma_widened", "wmma_rdna4"});
  add(products, halves, {"mfma", "mfma_k32", "wmma_rdna3", "wmma_rdna4", "wmma"}, {"_screened"});
  add(products, {f16}, {"wmma_rdna3"});
  add(products, {f32, c32, f16, bf16}, {"wmma"});
  add({"gemm"}, all, {"deep_mfma", "tall_mfma"});
  add({"gemm"}, blas, {"deep_fma", "tall_fma"});
  add({"gemm"}, halves, {"mfma_direct", "wmma_direct"});
  add({"gemm"}, {f32, f16, bf16}, {"wmma_multicast"});

  for_each_operation([&]<class Op>(const Op& /*op*/) {
    if constexpr (HasRoutineTraits<Op>) {
      using Traits = RoutineTraits<Op>;
      for (const Type type : Traits::types) {
        for (const char* name : Traits::component_names) add({Traits::family}, {type}, {name});
      }
    }
  });
  return paths;
}

}  // namespace

bool is_builtin_path(const std::string& path) {
  static const auto& paths = *new std::vector(list_builtin_paths());
  const std::vector<std::string> prefixes{path};
  return std::ranges::any_of(paths,
                             [&](const std::string& known) { return is_listed(known, prefixes); });
}

}  // namespace inlay
