#pragma once

#include <cstdint>

namespace inlay::simulator {

/// st.async of 16 bytes of this team's scratch, defined with the model of mbarriers. As with a TMA
/// load, it poisons its destination at once, and the data arrives when the receiver waits.
void store_to_peer(int cluster_rank, void* destination, const void* source, std::uint64_t* barrier);

}  // namespace inlay::simulator
