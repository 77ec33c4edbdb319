add_library(inlay_teuchos file.cpp parameters.cpp)
target_link_libraries(inlay_teuchos PUBLIC Inlay::teuchos_libraries)
inlay_component(teuchos)
inlay_compile_by_directory(inlay_teuchos)
