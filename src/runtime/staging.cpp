#include "runtime/staging.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <vector>

#include "inlay/detail/output_copy.hpp"
#include "inlay/error.hpp"
#include "inlay/workspace.hpp"
#include "runtime/copy.hpp"
#include "runtime/fallback_report.hpp"

namespace inlay {
namespace {

using Operands = std::span<const Operand>;

constexpr const char* aliased_output = "the output overlaps an input or is misaligned, and";

/// Copies of up to 4096 bytes, such as that of a scalar result, are allowed under any cap.
std::size_t get_copy_limit(const Context& context) {
  return std::max<std::size_t>(context.workspace_cap, 4096);
}

[[noreturn]] void fail_for_copy(const char* caller, const Context& context, const char* operand,
                                std::size_t bytes) {
  detail::fail(caller, ": ", operand, " needs a copy of ", bytes, " bytes, but ",
               bytes > get_copy_limit(context) ? "" : "there is no memory for it; ",
               "workspace_cap is ", context.workspace_cap, " bytes");
}

/// The axes of the output along which a problem divides into independent ones.
enum class Axis : std::uint8_t { batch, rows, columns };

Index get_extent(const Matrix& x, Axis axis) {
  return axis == Axis::batch ? x.batch : axis == Axis::rows ? x.rows : x.cols;
}

/// Whether outputs at different positions along `axis` depend on different parts of an operand.
bool is_divided(Indexing indexing, Axis axis) {
  return axis == Axis::batch || indexing == Indexing::elementwise ||
         indexing == (axis == Axis::rows ? Indexing::row : Indexing::column);
}

/// The part of `x` for at most `count` outputs from `first` on along `axis`.
Matrix get_block(const Matrix& x, Indexing indexing, Axis axis, Index first, Index count) {
  if (axis == Axis::batch) return x.items(first, count);
  if (!is_divided(indexing, axis)) return x;
  return axis == Axis::rows ? x.block(first, 0, count, x.cols) : x.block(0, first, x.rows, count);
}

struct Blocking {
  Axis axis;
  Index block_extent;
};

/// Whether writing each block's output leaves the inputs of all later blocks as they were.
bool preserves_inputs(Operands operands, const Blocking& blocking) {
  const auto [axis, step] = blocking;
  const Matrix& output = *operands.back().matrix;
  const Index extent = get_extent(output, axis);
  for (Index first = 0; first + step < extent; first += step) {
    const Matrix written = get_block(output, Indexing::elementwise, axis, first, step);
    for (const Operand& input : operands.first(operands.size() - 1)) {
      if (may_overlap(written,
                      get_block(*input.matrix, input.indexing, axis, first + step, extent)))
        return false;
    }
  }
  return true;
}

bool has_one_output(Operands operands) {
  return std::ranges::count_if(operands, &Operand::is_output) == 1;
}

bool can_divide(Operands operands, Axis axis) {
  const Operand& output = operands.back();
  return has_one_output(operands) && is_divided(output.indexing, axis) &&
         (axis == Axis::batch || output.part == Part::full);
}

/// Blocks whose output takes at most `max_bytes`.
std::optional<Blocking> choose_blocking(Operands operands, std::size_t max_bytes) {
  const Matrix& output = *operands.back().matrix;
  for (const Axis axis : {Axis::batch, Axis::rows, Axis::columns}) {
    const Index extent = get_extent(output, axis);
    const auto slice_bytes = output.get_packed_bytes() / extent;
    const Blocking blocking{axis, std::min<Index>(max_bytes / slice_bytes, extent)};
    if (blocking.block_extent == extent) return blocking;
    if (blocking.block_extent > 0 && can_divide(operands, axis) &&
        preserves_inputs(operands, blocking))
      return blocking;
  }
  return std::nullopt;
}

/// Blocks leave half of the cap to the component.
std::size_t get_max_block_bytes(const Context& context, const Matrix& output) {
  const std::size_t limit = get_copy_limit(context);
  return output.get_packed_bytes() <= limit ? output.get_packed_bytes() : limit / 2;
}

/// Halves the blocks for as long as the allocation fails.
Blocking acquire_output_copy(AnyCall& call, Operands operands, std::list<Workspace>& copies) {
  const Matrix& output = *operands.back().matrix;
  std::size_t max_bytes = get_max_block_bytes(call, output);
  while (const auto blocking = choose_blocking(operands, max_bytes)) {
    const std::size_t bytes =
        output.get_packed_bytes() / get_extent(output, blocking->axis) * blocking->block_extent;
    try {
      copies.emplace_front(call.space, bytes);
      call.reserve_workspace(bytes);
      return *blocking;
    } catch (const WorkspaceUnavailable& error) {
      report_fallback("an output that overlaps an input needs smaller blocks", error.what());
    }
    max_bytes = bytes / 2;
  }
  fail_for_copy(call.get_caller(), call, aliased_output, output.get_packed_bytes());
}

/// The operands, other than the main output, that are copied whole, and whether that output is.
struct Staging {
  std::vector<const Operand*> copied;
  bool copies_output;
};

/// An overlap is resolved by copying the inputs if they are small beside the output, as the vectors
/// of a rank-1 update are, or if there are several outputs.
Staging plan_staging(const AnyCall& call, Operands operands) {
  const auto is_overwritten = [&](const Operand& input) {
    return !input.is_output() && std::ranges::any_of(operands, [&](const Operand& output) {
      return output.is_output() && overwrites(output, input);
    });
  };
  std::size_t input_bytes = 0;
  for (const Operand& operand : operands) {
    if (is_overwritten(operand)) input_bytes += operand.matrix->get_packed_bytes();
  }
  const Matrix& output = *operands.back().matrix;
  const bool copies_inputs =
      !has_one_output(operands) ||
      2 * input_bytes <= std::min(output.get_packed_bytes(), get_copy_limit(call));

  Staging staging{{}, is_misaligned(call.space, output) || (input_bytes > 0 && !copies_inputs)};
  for (const Operand& operand : operands.first(operands.size() - 1)) {
    if (is_misaligned(call.space, *operand.matrix) || (copies_inputs && is_overwritten(operand))) {
      staging.copied.push_back(&operand);
    }
  }
  return staging;
}

[[noreturn]] void fail_for_operand(const AnyCall& call, const Operand& operand) {
  const std::string reason =
      detail::text("the ", operand.name,
                   is_misaligned(call.space, *operand.matrix)
                       ? " is complex and not aligned to the size of its elements, and"
                       : " overlaps an output, and");
  fail_for_copy(call.get_caller(), call, reason.c_str(), operand.matrix->get_packed_bytes());
}

void reserve_copy(AnyCall& call, const Operand& operand) {
  const std::size_t bytes = operand.matrix->get_packed_bytes();
  if (bytes > get_copy_limit(call)) fail_for_operand(call, operand);
  call.reserve_workspace(bytes);
}

/// Points `operand` at `data`, which gets its values if they are read.
void redirect(const Space& space, const Operand& operand, void* data) {
  const Matrix original = *operand.matrix;
  *operand.matrix = make_packed(original, data);
  if (operand.access == Access::write) return;
  copy(space, original.get_distinct_elements(), operand.matrix->get_distinct_elements(),
       operand.part);
}

void run_with_output_copy(AnyCall& call, Operands operands, std::list<Workspace>& copies,
                          const std::function<void()>& run) {
  const auto [axis, step] = acquire_output_copy(call, operands, copies);
  std::vector<Matrix> whole;
  for (const Operand& operand : operands) whole.push_back(*operand.matrix);
  const Index extent = get_extent(whole.back(), axis);
  for (Index first = 0; first < extent; first += step) {
    for (std::size_t i = 0; i < operands.size() && step < extent; ++i) {
      *operands[i].matrix = get_block(whole[i], operands[i].indexing, axis, first, step);
    }
    const Operand& output = operands.back();
    const Matrix destination = *output.matrix;
    redirect(call.space, output, copies.front().data<void>());
    run();
    copy(call.space, *output.matrix, destination, output.part);
  }
}

}  // namespace

void detail::require_output_copy_fits(const char* caller, const Context& context,
                                      std::size_t bytes) {
  if (bytes > get_copy_limit(context)) fail_for_copy(caller, context, aliased_output, bytes);
}

void require_staging_fits(AnyCall& call, Operands operands) {
  const Matrix& output = *operands.back().matrix;
  const Staging staging = plan_staging(call, operands);
  for (const Operand* operand : staging.copied) reserve_copy(call, *operand);
  if (staging.copies_output && !choose_blocking(operands, get_max_block_bytes(call, output))) {
    fail_for_copy(call.get_caller(), call, aliased_output, output.get_packed_bytes());
  }
}

void stage_operands(AnyCall& call, Operands operands, const std::function<void()>& run) {
  const Staging staging = plan_staging(call, operands);
  std::list<Workspace> copies;  // newest first
  std::vector<std::pair<const Operand*, Matrix>> destinations;
  for (const Operand* operand : staging.copied) {
    reserve_copy(call, *operand);
    try {
      copies.emplace_front(call.space, operand->matrix->get_packed_bytes());
    } catch (const WorkspaceUnavailable&) {
      fail_for_operand(call, *operand);
    }
    if (operand->is_output()) destinations.emplace_back(operand, *operand->matrix);
    redirect(call.space, *operand, copies.front().data<void>());
  }
  if (staging.copies_output) {
    run_with_output_copy(call, operands, copies, run);
  } else {
    run();
  }
  for (const auto& [operand, destination] : destinations) {
    copy(call.space, *operand->matrix, destination, operand->part);
  }
}

}  // namespace inlay
