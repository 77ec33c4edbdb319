#include "runtime/modes.hpp"

#include <string>

#include "inlay/error.hpp"

namespace inlay {

void fail_for_mode(const char* caller, const char* argument, const char* mode,
                   std::string_view choices) {
  std::string list;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    list += detail::text(i == 0 ? "" : i + 1 == choices.size() ? " or " : ", ", choices[i]);
  }
  if (mode == nullptr) detail::fail(caller, ": ", argument, " is null; it must be ", list);
  detail::fail(caller, ": ", argument, " is '", mode[0] == 0 ? "" : std::string(1, mode[0]),
               "'; it must be ", list);
}

}  // namespace inlay
