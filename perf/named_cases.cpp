// From how Tpetra, Belos, Anasazi, PETSc and Adelus call these routines.

#include <algorithm>

#include "case_list.hpp"

namespace perf {
namespace {

using inlay::detail::text;

std::vector<CaseRegistration::AddCases>& get_case_registrations() {
  static std::vector<CaseRegistration::AddCases> registrations;
  return registrations;
}

std::string format_cube(Index size) { return text(size, 'x', size, 'x', size); }

void add_vector(CaseList& list) {
  for (const char* routine :
       {"dot", "nrm2", "nrm1", "nrminf", "sum", "iamax", "nrm2w", "dot c64"}) {
    for (Index length = 1000; length <= 100'000'000; length *= 10) {
      for (const char* result : {" scalar", " device"})
        list.add("vector", routine, ' ', length, result);
    }
  }
}

void add_column(CaseList& list, Index scale) {
  for (const char* routine : {"dot ", "nrm2_squared ", "nrminf "}) {
    for (const char* result : {" host", " device"}) {
      for (const Index n : get_lengths(scale)) {
        for (const int columns : {1, 4, 10, 32}) {
          list.add_in_both_layouts("column", routine, n, 'x', columns, result);
        }
      }
      list.add_in_both_layouts("column", routine, "10000x1000", result);
    }
  }
}

void add_gemv(CaseList& list, Index scale) {
  for (const char* trans : {"gemv C ", "gemv N "}) {
    for (const Index n : get_lengths(scale)) {
      for (const int columns : {5, 30}) {
        // As Kokkos pads them: long columns to a multiple of 16, and short rows not at all.
        list.add("gemv", trans, "L ", n, 'x', columns, " pad=15");
        list.add("gemv", trans, "R ", n, 'x', columns);
      }
    }
    list.add_in_both_layouts("gemv", trans, "8192x8192");
  }
}

void add_tall_skinny(CaseList& list, Index scale) {
  const char* const group = "tall-skinny";
  for (const Type type : {Type::f64, Type::f32, Type::c64, Type::c32}) {
    for (const Index n : get_lengths(scale)) {
      for (const char* shape : {"2x1x", "25x1x", "same 5x5x", "50x5x", "16x16x", "48x48x"}) {
        list.add_in_both_layouts(group, type, " CN ", shape, n);
      }
      list.add_in_both_layouts(group, type, ' ', n, "x5x50 beta=1");
      list.add_in_both_layouts(group, type, ' ', n, "x16x48");
    }
  }
}

/// Both kinds of tall-skinny product, on 640 MB on a GPU, at widths on both sides of every common
/// tile.
void add_widths(CaseList& list, Index scale) {
  for (const bool inner : {true, false}) {
    for (const Index w :
         {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 12, 14,  16,  17,  20,  24,  28,
          32, 33, 36, 40, 48, 49, 56, 64, 65, 80, 96, 112, 128, 129, 160, 192, 256}) {
      const Index n = 40'000'000 / scale / w | 1;
      list.add_in_both_layouts("widths",
                               inner ? text("CN ", w, 'x', w, 'x', n) : text(n, 'x', w, 'x', w));
    }
  }
}

void add_cubes(CaseList& list, const char* group, Type type, Index largest) {
  for (const Index size :
       {63, 64, 255, 256, 512, 1023, 1024, 2047, 2048, 2999, 3001, 4095, 4096, 8191, 8192}) {
    if (size <= largest) list.add_in_both_layouts(group, type, ' ', format_cube(size));
  }
}

void add_general(CaseList& list, Index largest) {
  add_cubes(list, "general", Type::f64, largest);
  list.add_in_both_layouts("general", "4000x4000x128 beta=1 pad=129 offset=128");
  list.add_in_both_layouts("general", "4500x50x50");

  for (const char* trans : {"NN", "NT", "TN", "TT"}) {
    for (const char* layouts : {"LLL", "LLR", "LRL", "LRR", "RLL", "RLR", "RRL", "RRR"}) {
      list.add("layouts", trans, ' ', layouts, ' ', format_cube(largest / 2));
    }
  }
}

void add_types(CaseList& list, Index largest) {
  for (const Type type : {Type::f32, Type::c32, Type::c64}) add_cubes(list, "types", type, largest);
  for (const Index size : {largest / 2, largest}) {
    for (const char* data : {"normal ", "wide "})
      list.add("types", "f32 ", data, format_cube(size));
  }
  for (const Type type : inlay::half_types) {
    add_cubes(list, "half", type, largest);
    for (const char* form : {" TN ", " NT ", " normal ", " to_f32 "}) {
      for (const Index size : {largest / 2, largest})
        list.add("half", type, form, format_cube(size));
    }
    for (const char* routine : {" dot ", " nrm2 "}) list.add("half", type, routine, 100'000'000);
    for (const char* form : {" gemv N ", " gemv T "}) list.add("half", type, form, "8192x8192");
  }
}

/// Of about 600 MB on a GPU.
void add_batched(CaseList& list, Index scale) {
  const auto add = [&](const std::string& words) {
    const double bytes = Case::parse("batched " + words).get_byte_count();
    const Index batch = static_cast<Index>(6e8 / bytes) / (scale == 1 ? 1 : 3) | 1;
    list.add("batched", "batched ", words, " batch=", batch);
  };
  for (const char* shape : {"4x4x4", "8x8x8", "16x16x16", "32x32x32", "64x64x64", "3x3x3", "5x5x5",
                            "12x12x12", "8x4x16", "20x30x10"}) {
    for (const char* form :
         {"LLL ", "RRR ", "TN LLL ", "LLL interleaved ", "LLL shared ", "f32 "}) {
      add(text(form, shape));
    }
  }
  for (const char* type : {"c32 ", "c64 ", "f16 "}) {
    for (const Index size : {8, 32}) add(text(type, format_cube(size)));
  }
}

/// A group for each routine that has no named cases, under its name.
void add_generic_groups(CaseList& list, Index scale) {
  for (const std::string& routine : get_routine_names()) {
    Case probe;
    probe.routine = routine;
    if (routine == "batched_gemm" || !probe.has_generic_syntax()) continue;
    if (std::ranges::count(list.cases, routine, &Case::routine) > 0) continue;
    const char* const group = routine.c_str();
    list.add(group, routine, " 1000");
    for (const Index length : get_lengths(scale)) {
      for (const char* type : {" f64 ", " f32 ", " c64 "}) list.add(group, routine, type, length);
      for (const int columns : {4, 10})
        list.add_in_both_layouts(group, routine, ' ', length, 'x', columns);
    }
    // These lengths are too large for the order of a matrix.
    std::erase_if(list.cases,
                  [&](const Case& c) { return c.routine == routine && c.get_byte_count() > 8e9; });
  }
}

}  // namespace

std::vector<Index> get_lengths(Index scale) {
  return {100'000 / scale + 1, 1'000'000 / scale + 1, 10'000'000 / scale + 1};
}

CaseRegistration::CaseRegistration(AddCases add_cases) {
  get_case_registrations().push_back(add_cases);
}

std::vector<Case> make_named_cases(Index scale) {
  CaseList list;
  add_vector(list);
  add_column(list, scale);
  add_gemv(list, scale);
  add_tall_skinny(list, scale);
  add_widths(list, scale);
  const Index largest = scale == 1 ? 8192 : 2048;
  add_general(list, largest);
  add_types(list, largest);
  add_batched(list, scale);
  for (const auto add_cases : get_case_registrations()) add_cases(list, scale);
  add_generic_groups(list, scale);
  return list.cases;
}

}  // namespace perf
