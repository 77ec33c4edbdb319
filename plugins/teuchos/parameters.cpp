#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "inlay/error.hpp"
#include "inlay/teuchos.hpp"
#include "routines/gemm/tuning_file.hpp"
#include "runtime/settings.hpp"

namespace inlay::teuchos {
namespace {

using detail::fail;
using Teuchos::ParameterEntry;
using Teuchos::ParameterList;
using Names = std::vector<std::string>;

constexpr const char* version_name = "Format Version";
constexpr const char* tunings_name = "Tunings";
constexpr Type input_types[] = {Type::f32, Type::f64, Type::c32, Type::c64, Type::f16, Type::bf16};

struct Mebibytes {
  std::size_t& bytes;
};

// Stored files use these parameter names, so none may be removed or change its meaning.

template <class Tiling, class Visit>
void for_each_tiling_parameter(Tiling& tiling, Visit& visit) {
  visit("Tile Rows", tiling.tile_m,
        "Rows of a tile of C, if the component supports that tile; 0 selects by cost model");
  visit("Tile Columns", tiling.tile_n, "Columns of a tile of C; 0 selects by cost model");
  visit("Split", tiling.split, "Split-K factor: teams per tile of C; 0 selects by cost model");
}

template <class Visit>
void for_each_parameter(Settings& s, Visit& visit) {
  visit("Pin", s.pin, "Comma-separated components or families that run whenever they match");
  visit("Exclude", s.exclude, "Comma-separated components or families that never run");
  for_each_tiling_parameter(s, visit);
  visit("Plain FP32", s.plain_fp32,
        "Never emulate FP32 products by splitting into a narrower type");
  Mebibytes cap{s.workspace_cap};
  visit("Workspace Cap MiB", cap, "The maximum workspace for one call");
  visit("Log", s.log, "Print the component for each distinct problem on standard error");
  visit("Report", s.report,
        "Print the calls and the time of each routine and shape at Kokkos::finalize");
}

template <class Visit>
void for_each_parameter(Tuning& t, Visit& visit) {
  visit("Type", t.type, "Element type of A and B");
  visit("Rows", t.m, "m");
  visit("Columns", t.n, "n");
  visit("Depth", t.k, "k");
  visit("Layouts", t.layouts, "Layouts of op(A), op(B) and C: L column-major, R row-major");
  visit("Component", t.component, "Path of the component to pin");
  for_each_tiling_parameter(t, visit);
}

struct Writer {
  ParameterList& list;

  template <class T>
  void operator()(const char* name, const T& value, const char* doc) const {
    list.set(name, serialize(value), doc);
  }

 private:
  static bool serialize(bool value) { return value; }
  static int serialize(int value) { return value; }
  static long long serialize(Index value) { return value; }
  static double serialize(Mebibytes cap) { return std::ldexp(static_cast<double>(cap.bytes), -20); }
  static std::string serialize(Type type) { return detail::text(type); }
  static std::string serialize(const std::string& text) { return text; }
  static std::string serialize(const Names& names) {
    std::string text;
    for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
    return text;
  }
};

/// XML and YAML parse one number as different types, so Teuchos's validation by type is unusable.
class Reader {
 public:
  explicit Reader(const ParameterList& list) : list_(list) {}

  template <class T>
  void operator()(const char* name, T& value, const char* /*doc*/ = "") {
    known_.emplace_back(name);
    name_ = name;
    if (list_.isParameter(name)) read(value);
  }

  /// Null if absent.
  const ParameterList* sublist(const std::string& name) {
    known_.push_back(name);
    name_ = name;
    return list_.isParameter(name) ? &get_as<ParameterList>("a sublist") : nullptr;
  }

  void reject_unknown_parameters() const {
    for (const auto& entry : list_) {
      if (std::count(known_.begin(), known_.end(), entry.first) > 0) continue;
      std::string valid;
      for (const std::string& name : known_) valid += " \"" + name + '"';
      fail("inlay: \"", list_.name(), "\" has no parameter \"", entry.first,
           "\". The valid parameters are", valid);
    }
  }

 private:
  const ParameterEntry& entry() const { return list_.getEntry(name_); }

  [[noreturn]] void reject_value(const std::string& expected) const {
    fail("inlay: \"", name_, "\" in \"", list_.name(), "\" is ", describe_value(), "; it must be ",
         expected);
  }

  std::string describe_value() const {
    if (is_empty_value()) return "empty";
    if (entry().isList()) return "a sublist";
    std::ostringstream value;
    entry().leftshift(value, false);
    return entry().isType<std::string>() ? "the string \"" + value.str() + '"' : value.str();
  }

  /// Teuchos reads a YAML key without a value as an empty sublist.
  bool is_empty_value() const {
    return entry().isList() && Teuchos::getValue<ParameterList>(entry()).numParams() == 0;
  }

  template <class T>
  const T& get_as(const char* expected) const {
    if (!entry().isType<T>()) reject_value(expected);
    return Teuchos::getValue<T>(entry());
  }

  template <class... Types>
  double get_number_of() const {
    double value = std::nan("");
    ((value = entry().isType<Types>() ? static_cast<double>(get_as<Types>("")) : value), ...);
    return value;
  }

  double get_number() const {
    return get_number_of<int, long, long long, unsigned, std::size_t, double>();
  }

  Index get_integer(Index max_value) const {
    const double value = get_number();
    if (!(value >= 0 && value <= static_cast<double>(max_value) && value == std::floor(value))) {
      reject_value(detail::text("an integer from 0 to ", max_value));
    }
    return static_cast<Index>(value);
  }

  void read(bool& value) const { value = get_as<bool>("true or false"); }
  void read(int& value) const {
    value = static_cast<int>(get_integer(std::numeric_limits<int>::max()));
  }
  void read(Index& value) const { value = get_integer(Index{1} << 53); }
  void read(std::string& value) const { value = get_as<std::string>("a string"); }
  void read(Names& value) const {
    value = is_empty_value() ? Names()
                             : split_list(get_as<std::string>("a comma-separated list of names"));
  }

  void read(Mebibytes& cap) const {
    const double bytes = std::ldexp(get_number(), 20);
    if (!(bytes >= 0)) reject_value("a non-negative number");
    cap.bytes =
        bytes < 0x1p64 ? static_cast<std::size_t>(bytes) : std::numeric_limits<std::size_t>::max();
  }

  void read(Type& value) const {
    std::string valid = "one of";
    for (const Type type : input_types) {
      valid += detail::text(' ', type);
      if (!entry().isType<std::string>() || get_as<std::string>("") != detail::text(type)) continue;
      value = type;
      return;
    }
    reject_value(valid);
  }

  const ParameterList& list_;
  Names known_;
  std::string name_;
};

ParameterList make_parameter_list(Settings settings, std::vector<Tuning> tuning_list) {
  ParameterList list("Inlay");
  Writer writer{list};
  writer(version_name, settings_format, "Version of the parameter format; 1 if omitted");
  for_each_parameter(settings, writer);
  ParameterList& products =
      list.sublist(tunings_name, false, "One sublist, of any name, per tuned GEMM shape");
  for (Tuning& tuning : tuning_list) {
    Writer tuning_writer{products.sublist(detail::text("Product ", products.numParams() + 1))};
    for_each_parameter(tuning, tuning_writer);
  }
  return list;
}

std::vector<Tuning> read_tunings(const ParameterList& products) {
  std::vector<Tuning> result;
  for (const auto& entry : products) {
    Reader reader(*Reader(products).sublist(entry.first));
    for_each_parameter(result.emplace_back(), reader);
    reader.reject_unknown_parameters();
  }
  return result;
}

}  // namespace

Teuchos::RCP<const ParameterList> valid_parameters() {
  return Teuchos::parameterList(make_parameter_list({}, {}));
}

ParameterList parameters() { return make_parameter_list(settings(), tunings()); }

void configure(const ParameterList& list) {
  Reader reader(list);
  int version = 1;
  reader(version_name, version);
  if (version < 1 || version > settings_format) {
    fail("inlay: \"", version_name, "\" is ", version, ", but this release reads the formats 1 to ",
         settings_format);
  }
  Settings previous = settings();
  Settings requested = previous;
  for_each_parameter(requested, reader);
  const ParameterList* const products = reader.sublist(tunings_name);
  reader.reject_unknown_parameters();

  inlay::configure(std::move(requested));
  try {
    if (products != nullptr) configure_tunings(read_tunings(*products));
  } catch (...) {
    inlay::configure(std::move(previous));
    throw;
  }
}

}  // namespace inlay::teuchos
