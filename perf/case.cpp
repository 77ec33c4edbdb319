#include "case.hpp"

#include <algorithm>
#include <iterator>
#include <regex>
#include <sstream>
#include <utility>

#include "inlay/detail/type_dispatch.hpp"
#include "inlay/reduction_problem.hpp"
#include "problem.hpp"

namespace perf {
namespace {

using inlay::detail::fail;

bool has_only_letters(const std::string& word, const char* letters) {
  return word.find_first_not_of(letters) == std::string::npos;
}

bool is_routine_name(const std::string& word) {
  static const std::vector<std::string> routines = get_routine_names();
  return word == "gemv" || word == "batched" || std::ranges::count(routines, word) > 0;
}

/// `c.routine` must be set.
void parse_word(const std::string& word, Case& c, std::vector<Index>& shape) {
  if (is_routine_name(word)) return;
  static const std::regex extents(R"((\d+)(?:x(\d+))?(?:x(\d+))?)");
  static const std::regex setting(R"((beta|pad|offset|batch)=(\d+))");
  for (const Type type : inlay::element_types) {
    if (word != inlay::detail::text(type)) continue;
    c.type = type;
    return;
  }
  std::smatch match;
  if (!c.has_generic_syntax() && word.size() <= 2 && has_only_letters(word, "NTC")) {
    c.trans = word.size() == 1 ? word + 'N' : word;
  } else if ((word.size() == 1 || word.size() == 3) && has_only_letters(word, "LR")) {
    c.layouts = word.size() == 1 ? std::string(3, word[0]) : word;
  } else if (std::regex_match(word, match, extents)) {
    shape.clear();
    for (int e = 1; e <= 3 && match[e].matched; ++e) shape.push_back(std::stol(match[e]));
  } else if (std::regex_match(word, match, setting)) {
    const Index value = std::stol(match[2]);
    if (match[1] == "beta") {
      c.beta = static_cast<double>(value);
      c.options.push_back(word);
    }
    if (match[1] == "pad") c.pad = value;
    if (match[1] == "offset") c.offset = value;
    if (match[1] == "batch") c.batch = value;
  } else if (word == "scalar" || word == "host" || word == "device") {
    c.result = word;
  } else if (word == "same") {
    c.same = true;
  } else if (word == "to_f32") {
    c.to_f32 = true;
  } else if (word == "interleaved") {
    c.interleaved = true;
  } else if (word == "shared") {
    c.shared = true;
  } else if (word == "uniform" || word == "normal" || word == "wide") {
    c.data = word;
  } else {
    c.options.push_back(word);
  }
}

/// False if the routine takes no such shape.
bool set_shape(Case& c, const std::vector<Index>& shape) {
  if (shape.empty() || std::count(shape.begin(), shape.end(), 0) > 0) return false;
  if (c.is_gemm()) {
    if (shape.size() == 3) c.m = shape[0], c.n = shape[1], c.k = shape[2];
    return shape.size() == 3;
  }
  c.rank_one = shape.size() == 1;
  if (c.has_generic_syntax()) {
    c.m = shape[0];
    c.n = shape.size() > 1 ? shape[1] : 1;
    c.k = shape.size() > 2 ? shape[2] : 0;
    if (c.rank_one) c.layouts = "LLL";
    return true;
  }
  c.trans = c.is_reduction() ? "TT" : std::string{c.trans[0], 'N'};
  const char layout = c.rank_one ? 'L' : c.layouts[0];
  c.layouts = {layout, c.is_reduction() ? layout : 'L', 'L'};
  c.m = shape[0];
  c.n = 1;
  c.k = c.rank_one ? 1 : shape[1];
  if (c.trans[0] != 'N') std::swap(c.m, c.k);
  return shape.size() == 2 || (c.rank_one && c.is_reduction());
}

bool can_alias_inputs(const Case& c) {
  if (c.routine != "gemm") return c.routine == "dot";
  return c.m == c.n && (c.trans[0] == 'N') != (c.trans[1] == 'N') && c.layouts[0] == c.layouts[1];
}

}  // namespace

Case Case::parse(const std::string& text) {
  Case c;
  std::vector<Index> shape;
  std::istringstream stream(text);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  for (const std::string& word : words) {
    if (is_routine_name(word)) c.routine = word == "batched_gemm" ? "batched" : word;
  }
  for (const std::string& word : words) parse_word(word, c, shape);
  // Products share one beta. Any other operation interprets the word itself.
  if (c.has_generic_syntax()) {
    c.beta = 0;
  } else {
    std::erase_if(c.options, [](const std::string& word) {
      return std::regex_match(word, std::regex(R"(beta=\d+)"));
    });
  }
  if (!c.options.empty() && !c.has_generic_syntax()) {
    fail("cannot parse \"", c.options[0], "\" in the case \"", text, '"');
  }
  if (!set_shape(c, shape)) {
    fail("the case \"", text, "\" needs a shape, as in ", c.is_gemm() ? "8x8x64" : "64x8");
  }
  if (c.same && !can_alias_inputs(c)) fail("in the case \"", text, "\", B cannot be A");
  if (c.is_reduction() && c.beta != 0) fail("in the case \"", text, "\", beta cannot be set");
  if (c.has_generic_syntax() && (c.result != "device" || c.to_f32)) {
    fail("in the case \"", text, "\", ", c.routine, " takes no kind of result");
  }
  if ((c.result == "scalar" && !c.rank_one) || (c.result == "host" && !c.is_reduction())) {
    fail("the case \"", text, "\" cannot have a ", c.result, " result");
  }
  const bool half = inlay::is_half(c.type);
  if (half && c.rank_one && c.result != "device") {
    fail("the case \"", text, "\" needs a device result, because a 16-bit scalar would overflow");
  }
  if (c.to_f32 && !half) fail("in the case \"", text, "\", to_f32 needs f16 or bf16");
  if (c.data == "wide" && c.type == Type::f16)
    fail("in the case \"", text, "\", f16 has no wide range");
  if (c.batch == 0 || (c.routine != "batched" && (c.batch > 1 || c.interleaved || c.shared))) {
    fail("the case \"", text, "\" can have no such batch");
  }
  make_problem(c);  // Throws on an unknown option.
  return c;
}

std::string Case::to_string() const {
  std::ostringstream text;
  text << routine << ' ' << type << (to_f32 ? " to_f32 " : " ");
  if (is_gemm()) {
    text << trans << ' ' << layouts << ' ' << m << 'x' << n << 'x' << k;
  } else if (has_generic_syntax()) {
    text << (layouts == "LLL" || layouts == "RRR" ? layouts.substr(2) : layouts) << ' ' << m << 'x'
         << n;
    if (k > 0) text << 'x' << k;
  } else if (rank_one) {
    text << k;
  } else {
    if (routine == "gemv") text << trans[0] << ' ';
    text << layouts[0] << ' ' << (trans[0] == 'N' ? m : k) << 'x' << (trans[0] == 'N' ? k : m);
  }
  if (is_reduction()) text << ' ' << result;
  if (routine == "batched") text << " batch=" << batch;
  if (interleaved) text << " interleaved";
  if (shared) text << " shared";
  if (data != "uniform") text << ' ' << data;
  if (same) text << " same";
  if (beta != 0) text << " beta=" << beta;
  if (pad != 0) text << " pad=" << pad;
  if (offset != 0) text << " offset=" << offset;
  for (const std::string& option : options) text << ' ' << option;
  return text.str();
}

bool Case::is_reduction() const {
  return std::ranges::count(inlay::ReductionProblem::routine_names, routine) > 0;
}

}  // namespace perf
