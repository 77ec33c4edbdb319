// Settings from code, from a ParameterList, and from the file that the command line names.

#include <inlay/settings.hpp>
#include <inlay/teuchos.hpp>

#include <iostream>

int main(int argc, char** argv) {
  // [code]
  inlay::Settings settings = inlay::settings();
  settings.workspace_cap = 64 << 20;
  inlay::configure(settings);
  // [code]

  // [list]
  Teuchos::ParameterList list("Inlay");
  list.set("Exclude", "gemm.f32.direct").set("Plain FP32", true);
  inlay::teuchos::configure(list);
  if (argc > 1) inlay::teuchos::configure_from_file(argv[1]);
  inlay::teuchos::parameters().print(std::cout,
                                     Teuchos::ParameterList::PrintOptions().showDoc(true));
  // [list]
  return inlay::settings().plain_fp32 ? 0 : 1;
}
