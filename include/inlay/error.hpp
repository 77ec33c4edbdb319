#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace inlay {

/// Thrown, before anything is written, by a component that cannot get its workspace.
/// The dispatcher then tries the next component.
class WorkspaceUnavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw std::runtime_error(text(parts...));
}

}  // namespace detail
}  // namespace inlay
