// Reads a settings file, and normalizes its text to the subset that Teuchos's readers accept.

#include <Teuchos_StringInputSource.hpp>
#include <Teuchos_XMLParameterListReader.hpp>
#include <Teuchos_YamlParameterListCoreHelpers.hpp>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>

#include "inlay/error.hpp"
#include "inlay/teuchos.hpp"
#include "runtime/settings.hpp"

namespace inlay::teuchos {
namespace {

using detail::fail;

/// Independent of the locale, unlike std::tolower.
std::string get_lowercase_extension(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return extension;
}

/// The contents without a UTF-8 byte-order mark.
std::string read_text(const std::string& path) {
  const std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) fail("inlay: the file cannot be read");
  std::ostringstream contents;
  contents << file.rdbuf();
  std::string text = contents.str();
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) fail("inlay: the file is empty");
  if (text.find('\0') != std::string::npos) {
    fail("inlay: the file contains null bytes, as UTF-16 does; save it as UTF-8");
  }
  return text;
}

/// Teuchos's YAML lexer rejects bytes above 127, even in comments, so 0xC3 becomes "(C3)". Every
/// valid parameter name and value is ASCII, so an invalid one stays invalid; and distinct sublist
/// names stay distinct.
std::string escape_non_ascii(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 128) {
      escaped += c;
    } else {
      escaped += {'(', digits[byte / 16], digits[byte % 16], ')'};
    }
  }
  return escaped;
}

Teuchos::ParameterList parse_yaml(const std::string& text, const std::string& path) {
  Teuchos::ParameterList list;
  // Teuchos's grammar requires a newline after the last line.
  Teuchos::updateParametersFromYamlString(escape_non_ascii(text) + '\n', Teuchos::inOutArg(list),
                                          /*overwrite=*/true, path);
  return list;
}

Teuchos::ParameterList parse_xml(const std::string& text) {
  Teuchos::XMLParameterListReader reader;
  reader.setAllowsDuplicateSublists(false);
  return reader.toParameterList(Teuchos::StringInputSource(text).getObject());
}

}  // namespace

void configure_from_file(const std::string& path) try {
  const std::string extension = get_lowercase_extension(path);
  if (extension != ".xml" && extension != ".yaml" && extension != ".yml") {
    fail("inlay: the name must end in .xml, .yaml or .yml");
  }
  const std::string text = read_text(path);
  teuchos::configure(extension == ".xml" ? parse_xml(text) : parse_yaml(text, path));
} catch (const std::exception& error) {
  fail(path, ": ", error.what());
}

/// The priority puts this before the application's static initializers, which may read the
/// settings. inlay_plugin() in CMake keeps the linker from dropping it.
extern "C" [[gnu::constructor(101)]] void inlay_plugin_settings_file() {
  set_settings_file_loader(&configure_from_file);
}

}  // namespace inlay::teuchos
