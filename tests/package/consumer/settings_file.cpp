// Uses nothing of Inlay::teuchos, and reads the settings before main() starts.

#include <inlay/settings.hpp>

#include <cstdio>

const int initial_split = inlay::settings().split;

int main() { std::printf("split %d\n", initial_split); }
