#include "hip/cdna.hpp"

#include "simulator/launcher.hpp"
#include "simulator/machines.hpp"

void inlay::simulator::add_cdna_components(Registry& registry) {
  hip::add_cdna_components<Launcher<64>>(registry);
}
