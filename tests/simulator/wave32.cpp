#include "hip/wave32.hpp"

#include "simulator/launcher.hpp"
#include "simulator/machines.hpp"

void inlay::simulator::add_wave32_components(Registry& registry) {
  hip::add_wave32_components<Launcher<32>>(registry);
}
