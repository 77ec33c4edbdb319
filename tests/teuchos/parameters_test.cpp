#include <Teuchos_XMLParameterListCoreHelpers.hpp>
#include <Teuchos_YamlParameterListCoreHelpers.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "inlay/settings.hpp"
#include "inlay/teuchos.hpp"
#include "routines/gemm/tuning_file.hpp"
#include "support/errors.hpp"

namespace inlay::test {
namespace {

using Teuchos::ParameterList;
using Names = std::vector<std::string>;

std::string read_stored_file(const std::string& name) {
  std::ostringstream contents;
  contents << std::ifstream(INLAY_STORED_FILES "/" + name).rdbuf();
  return contents.str();
}

std::string replace_all(std::string text, const std::string& pattern,
                        const std::string& replacement) {
  std::size_t index = text.find(pattern);
  EXPECT_NE(index, std::string::npos) << pattern;
  for (; index != std::string::npos; index = text.find(pattern, index + replacement.size())) {
    text.replace(index, pattern.size(), replacement);
  }
  return text;
}

void load_text(const std::string& name, const std::string& text) {
  std::ofstream(name) << text;
  teuchos::configure_from_file(name);
}

// NOLINTBEGIN(concurrency-mt-unsafe)
[[noreturn]] void print_initial_settings(const char* path) {
  setenv("INLAY_SETTINGS_FILE", path, 1);
  setenv("INLAY_WORKSPACE_CAP_MIB", "1", 1);
  setenv("INLAY_LOG", "0", 1);
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      std::cerr << "tunings " << tunings().size() << " split " << settings().split << " report "
                << settings().report << " cap " << settings().workspace_cap << " log "
                << settings().log << ';';
    } catch (const std::runtime_error& error) {
      std::cerr << error.what() << ';';
    }
  }
  std::exit(0);
}
// NOLINTEND(concurrency-mt-unsafe)

TEST(SettingsFile, IsLoadedAtFirstUseAndOtherVariablesOverrideIt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a fresh process
  EXPECT_EXIT(print_initial_settings(INLAY_STORED_FILES "/format_1.yaml"),
              testing::ExitedWithCode(0), "tunings 1 split 2 report 1 cap 1048576 log 0;");
  EXPECT_EXIT(print_initial_settings("missing.xml"), testing::ExitedWithCode(0),
              "(missing.xml: inlay: the file cannot be read;.*){2}");
}

class Parameters : public testing::Test {
 protected:
  void SetUp() override { reset(); }
  static void reset() { teuchos::configure(*teuchos::valid_parameters()); }
  static void load(const char* name) {
    teuchos::configure_from_file(INLAY_STORED_FILES "/" + std::string(name));
  }

  static void expect_stored_tuning() {
    ASSERT_EQ(tunings().size(), 1U);
    const Tuning& t = tunings()[0];
    EXPECT_EQ(t.type, Type::c64);
    EXPECT_EQ(std::vector<Index>({t.m, t.n, t.k, t.tile_m, t.tile_n, t.split}),
              std::vector<Index>({5, 6, 3000000000, 8, 16, 4}));
    EXPECT_EQ(Names({t.layouts, t.component}), Names({"RLL", "gemm.c64.direct"}));
  }

  static void expect_stored_settings() {
    const Settings& s = settings();
    EXPECT_EQ(s.pin, Names({"gemm.f64.baseline", "reduce"}));
    EXPECT_EQ(s.exclude, Names({"gemm.f32.direct"}));
    EXPECT_EQ(std::vector<Index>({s.tile_m, s.tile_n, s.split}), std::vector<Index>({64, 32, 2}));
    EXPECT_EQ(s.workspace_cap, std::size_t{1} << 32);
    EXPECT_TRUE(s.plain_fp32 && s.log && s.report);
    expect_stored_tuning();
  }

  static void expect_complete_load(const std::string& name, const std::string& text) {
    SCOPED_TRACE(name);
    reset();
    ASSERT_NO_THROW(load_text(name, text));
    expect_stored_settings();
  }

  /// Adds a valid parameter to `list`, and checks that it is not applied either.
  static testing::AssertionResult is_rejected(Phrases phrases, ParameterList list) {
    list.set("Log", true);
    const auto result = fails_with(phrases, [&] { teuchos::configure(list); });
    EXPECT_FALSE(settings().log);
    return result;
  }
};

TEST_F(Parameters, LoadsFormat1Files) {
  for (const char* name : {"format_1.yaml", "format_1.xml"}) {
    SCOPED_TRACE(name);
    reset();
    load(name);
    expect_stored_settings();
  }
}

TEST_F(Parameters, AcceptsLineEndingAndEncodingVariants) {
  for (const std::string extension : {".yaml", ".xml"}) {
    const std::string text = read_stored_file("format_1" + extension);
    const std::string crlf_text = replace_all(text, "\n", "\r\n");
    expect_complete_load("no_final_newline" + extension, text.substr(0, text.size() - 1));
    expect_complete_load("crlf" + extension, crlf_text);
    expect_complete_load("bom" + extension, "\xEF\xBB\xBF" + text);
    expect_complete_load("bom_crlf" + extension,
                         "\xEF\xBB\xBF" + crlf_text.substr(0, crlf_text.size() - 2));
    expect_complete_load("utf8_comment" + extension, replace_all(text, "release", "réglé — 設定"));
    expect_complete_load("latin1_comment" + extension, replace_all(text, "release", "caf\xE9"));
    expect_complete_load("utf8_sublist" + extension, replace_all(text, "Product 1", "Étude 1"));
  }
  expect_complete_load("upper.YAML", read_stored_file("format_1.yaml"));
  expect_complete_load("mixed.Yml", read_stored_file("format_1.yaml"));
  expect_complete_load("upper.XML", read_stored_file("format_1.xml"));
}

TEST_F(Parameters, YamlMayEndWithoutANewline) {
  for (const std::string ending : {"", " ", "  # défaut", "\n  ", "\n# fin", "\r\n\r\n  "}) {
    SCOPED_TRACE(ending);
    reset();
    ASSERT_NO_THROW(load_text("ending.yaml", "# début\nInlay:\n  Split: 3" + ending));
    EXPECT_EQ(settings().split, 3);
  }
}

TEST_F(Parameters, SublistNamesThatDifferOnlyInAccentsStayDistinct) {
  const std::string tuning =
      ":\n      Type: f64\n      Rows: 5\n      Columns: 6\n      Layouts: LLL\n"
      "      Component: gemm.f64.direct\n      Depth: ";
  load_text("accents.yaml", "Inlay:\n  Tunings:\n    é" + tuning + "7\n    è" + tuning + "8\n");
  EXPECT_EQ(tunings().size(), 2U);
}

TEST_F(Parameters, AYamlKeyWithoutAValueIsAnEmptyListOfNames) {
  load("format_1.yaml");
  load_text("no_value.yaml", "Inlay:\n  Pin:\n  Split: 3\n");
  EXPECT_EQ(settings().pin, Names());
  EXPECT_TRUE(fails_with({"\"Split\"", "is empty"},
                         [] { load_text("no_value.yaml", "Inlay:\n  Split:\n  Log: true\n"); }));
}

TEST_F(Parameters, ErrorsNameTheCauseInAFile) {
  const auto fails_to_load = [](Phrases phrases, const std::string& name, const std::string& text) {
    return fails_with(phrases, [&] { load_text(name, text); });
  };
  EXPECT_TRUE(fails_to_load({"gemm(C2)(A0)"}, "nbsp.yaml", "Inlay:\n  Pin: gemm\xC2\xA0\n"));
  EXPECT_TRUE(fails_to_load({"the string \"2\""}, "quoted.yaml", "Inlay:\n  Split: \"2\"\n"));
  EXPECT_TRUE(fails_to_load({"line 3"}, "tab.yaml", "Inlay:\n  Log: true\n\tSplit: 2\n"));
  EXPECT_TRUE(fails_to_load({"UTF-16"}, "utf16.yaml", std::string("\xFF\xFEI\0n\0", 6)));
  for (const char* name : {"empty.yaml", "empty.xml"}) {
    EXPECT_TRUE(fails_to_load({name, "is empty"}, name, "\n"));
  }
  std::filesystem::create_directory("directory.yaml");
  EXPECT_TRUE(
      fails_with({"cannot be read"}, [] { teuchos::configure_from_file("directory.yaml"); }));
}

TEST_F(Parameters, RoundTripsThroughTeuchosAndBenchmarkWriters) {
  load("format_1.xml");
  Teuchos::writeParameterListToXmlFile(teuchos::parameters(), "written.xml");
  Teuchos::writeParameterListToYamlFile(teuchos::parameters(), "written.yaml");
  {
    std::ofstream tuned("tuned.yaml"), untuned("untuned.yaml");
    write_yaml(tuned, tunings());
    write_yaml(untuned, {});
  }
  for (const char* name : {"written.xml", "written.yaml"}) {
    reset();
    teuchos::configure_from_file(name);
    expect_stored_settings();
  }
  reset();
  Teuchos::writeParameterListToYamlFile(teuchos::parameters(), "defaults.yaml");
  for (const char* name : {"defaults.yaml", "untuned.yaml", "tuned.yaml"}) {
    teuchos::configure_from_file(name);
  }
  expect_stored_tuning();
}

TEST_F(Parameters, AListSetsOnlyWhatItNames) {
  load("format_1.yaml");
  teuchos::configure(ParameterList().set("Split", 5).set("Workspace Cap MiB", 0.5));
  EXPECT_EQ(settings().split, 5);
  EXPECT_EQ(settings().workspace_cap, 1U << 19);
  EXPECT_EQ(settings().tile_m, 64);
  expect_stored_tuning();
}

TEST_F(Parameters, EachIsDocumentedAndHasItsDefault) {
  const auto valid = teuchos::valid_parameters();
  for (const auto& entry : *valid) EXPECT_NE(entry.second.docString(), "") << entry.first;
  EXPECT_EQ(settings().workspace_cap, Settings().workspace_cap);
  EXPECT_TRUE(settings().pin.empty() && tunings().empty());
}

TEST_F(Parameters, ErrorsListValidNamesAndValues) {
  EXPECT_TRUE(
      is_rejected({"\"Exclud\"", "\"Exclude\"", "\"Tunings\""}, ParameterList().set("Exclud", "")));
  EXPECT_TRUE(is_rejected({"gemm.f46", "gemm.f64.direct"}, ParameterList().set("Pin", "gemm.f46")));
  EXPECT_TRUE(is_rejected({"\"Report\"", "often", "true or false"},
                          ParameterList().set("Report", "often")));
  EXPECT_TRUE(is_rejected({"\"Split\"", "2.5", "integer"}, ParameterList().set("Split", 2.5)));
  EXPECT_TRUE(is_rejected({"Cap MiB", "-1"}, ParameterList().set("Workspace Cap MiB", -1)));
  EXPECT_TRUE(is_rejected({"8 x 0"}, ParameterList().set("Tile Rows", 8)));
  EXPECT_TRUE(is_rejected({"\"Tunings\"", "a sublist"}, ParameterList().set("Tunings", 3)));

  ParameterList tuned;
  ParameterList& product = tuned.sublist("Tunings").sublist("Mine");
  product.set("Type", "f128");
  EXPECT_TRUE(is_rejected({"Mine", "f128", "one of f32 f64"}, tuned));
  product.set("Type", "f32").set("Colums", 3);
  EXPECT_TRUE(is_rejected({"\"Colums\"", "\"Columns\""}, tuned));
}

TEST_F(Parameters, RejectsNewerFormatVersion) {
  EXPECT_TRUE(is_rejected({"Format Version", "is 2"},
                          ParameterList().set("Format Version", 2).set("New", 1)));
}

TEST_F(Parameters, ErrorsNameTheFile) {
  std::ofstream("broken.xml") << "<ParameterList><Parameter";
  std::ofstream("misspelt.yaml") << "Inlay:\n  Lgo: true\n";
  EXPECT_TRUE(fails_with({"broken.xml"}, [] { teuchos::configure_from_file("broken.xml"); }));
  EXPECT_TRUE(
      fails_with({"misspelt.yaml", "Lgo"}, [] { teuchos::configure_from_file("misspelt.yaml"); }));
  EXPECT_TRUE(fails_with({"absent.yml", "cannot be read"}, [] { load("absent.yml"); }));
  EXPECT_TRUE(fails_with({".xml, .yaml or .yml"}, [] { load("CMakeLists.txt"); }));
}

}  // namespace
}  // namespace inlay::test
