#pragma once

// The character arguments of the BLAS and LAPACK, such as trans and uplo.

#include <string_view>

#include "inlay/matrix.hpp"

namespace inlay {

[[noreturn]] void fail_for_mode(const char* caller, const char* argument, const char* mode,
                                std::string_view choices);

/// The first character of `mode` in upper case, which must be one of `choices`.
[[gnu::always_inline]] inline char parse_mode(const char* caller, const char* argument,
                                              const char* mode, std::string_view choices) {
  for (const char choice : choices) {
    if (mode != nullptr && (mode[0] == choice || mode[0] == choice - 'A' + 'a')) return choice;
  }
  fail_for_mode(caller, argument, mode, choices);
}

inline Part parse_uplo(const char* caller, const char* uplo) {
  return parse_mode(caller, "uplo", uplo, "LU") == 'L' ? Part::lower : Part::upper;
}

}  // namespace inlay
