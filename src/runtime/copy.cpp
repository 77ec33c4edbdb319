#include "runtime/copy.hpp"

#include <cstdint>
#include <cstring>
#include <optional>

#include "inlay/detail/for_each_index.hpp"
#include "runtime/host_instance.hpp"

namespace inlay {
namespace {

/// Moves elements as words, so that few kernels serve every type.
template <class Word>
struct Copy {
  Matrix from, to;
  Index words;
  Part part;

  INLAY_FUNCTION void element(Index i, Index j, Index item) const {
    if (!contains(part, i, j)) return;
    const auto at = [&](const Matrix& x) {
      return static_cast<Word*>(x.data) +
             words * (i * x.row_stride + j * x.col_stride + item * x.batch_stride);
    };
    for (Index w = 0; w < words; ++w) at(to)[w] = at(from)[w];
  }

  INLAY_FUNCTION void operator()(Index index) const {
    const Index column = index / to.rows;
    element(index % to.rows, column % to.cols, column / to.cols);
  }
};

template <class Word>
void copy_words(const Space& space, const Matrix& from, const Matrix& to, Part part) {
  const Copy<Word> kernel{from, to, static_cast<Index>(size_of(to.type) / sizeof(Word)), part};
#if INLAY_HAS_GPU
  if (space.backend != Backend::host) {
    return detail::for_each_index<detail::Gpu>("inlay::copy", space, to.rows * to.cols * to.batch,
                                               kernel);
  }
#endif
  std::optional<host::InstanceLock> lock;  // A simulated GPU has no host instance.
  if (space.backend == Backend::host) lock.emplace(space);
  for (Index item = 0; item < to.batch; ++item) {
    for (Index j = 0; j < to.cols; ++j) {
      for (Index i = 0; i < to.rows; ++i) kernel.element(i, j, item);
    }
  }
}

}  // namespace

void copy(const Space& space, const Matrix& from, const Matrix& to, Part part) {
  const auto by_words = is_half(to.type) ? copy_words<std::uint16_t> : copy_words<std::uint32_t>;
  if (to.row_major()) return by_words(space, from.transposed(), to.transposed(), transpose(part));
  by_words(space, from, to, part);
}

Matrix make_packed(Matrix x, void* data) {
  const Matrix distinct = x.get_distinct_elements();
  const bool is_row_major = distinct.row_major();
  x.data = data;
  if (x.row_stride != 0) x.row_stride = is_row_major ? distinct.cols : 1;
  if (x.col_stride != 0) x.col_stride = is_row_major ? 1 : distinct.rows;
  if (x.batch_stride != 0) x.batch_stride = distinct.rows * distinct.cols;
  return x;
}

void transfer([[maybe_unused]] const Space& space, char* host, char* device, std::size_t bytes,
              Toward side) {
  const bool to_host = side == Toward::host;
  char* const destination = to_host ? host : device;
  const char* const source = to_host ? device : host;
#if INLAY_HAS_GPU
  if (space.backend != Backend::host) {
    arch::select(instance_of<detail::Gpu>(space));
    const arch::Stream stream = arch::stream_of(space);
    arch::check(
        INLAY_GPU(MemcpyAsync)(destination, source, bytes, INLAY_GPU(MemcpyDefault), stream),
        "copying between the host and the device");
    return arch::check(INLAY_GPU(StreamSynchronize)(stream), "work on the device");
  }
#endif
  std::memcpy(destination, source, bytes);
}

}  // namespace inlay
