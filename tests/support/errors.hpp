#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace inlay::test {

using Phrases = std::initializer_list<std::string>;

inline testing::AssertionResult mentions(const std::string& text, Phrases phrases) {
  for (const std::string& phrase : phrases) {
    if (text.find(phrase) == std::string::npos) {
      return testing::AssertionFailure() << '"' << phrase << "\" is not in: " << text;
    }
  }
  return testing::AssertionSuccess();
}

/// Whether `action` throws a std::runtime_error whose message has all of `phrases`.
inline testing::AssertionResult fails_with(Phrases phrases, const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return mentions(error.what(), phrases);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace inlay::test
