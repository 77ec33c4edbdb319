#include "simulator/tma.hpp"

#include <algorithm>
#include <cstring>

#include "simulator/async_store.hpp"

namespace inlay::simulator {
namespace {

using arch::Tensor;

constexpr int vector_bytes = 16;

/// The state of an mbarrier, in its word of shared memory.
struct Mbarrier {
  std::int32_t pending_bytes;
  std::uint16_t pending_arrivals;
  std::uint16_t arrival_count : 15;
  std::uint16_t parity : 1;

  static Mbarrier load(const std::uint64_t* word) {
    if (*word == ~std::uint64_t{0}) detail::fail("an mbarrier is used before it is initialized");
    return detail::bit_cast<Mbarrier>(*word);
  }

  static void update(std::uint64_t* word, int arrivals, std::int64_t added_bytes) {
    Mbarrier barrier = load(word);
    if (barrier.pending_arrivals < arrivals) {
      detail::fail("an mbarrier gets more than ", +barrier.arrival_count, " arrivals in one phase");
    }
    barrier.pending_arrivals -= arrivals;
    barrier.pending_bytes += static_cast<std::int32_t>(added_bytes);
    if (barrier.pending_arrivals == 0 && barrier.pending_bytes == 0) {
      barrier.pending_arrivals = barrier.arrival_count;
      barrier.parity ^= 1;
    }
    *word = detail::bit_cast<std::uint64_t>(barrier);
  }
};

/// A box of a tensor, for a transfer to or from `scratch`.
class Box {
 public:
  Box(const arch::TensorMap& map, int inner, int outer, const void* scratch)
      : inner_(inner), outer_(outer) {
    std::memcpy(&tensor_, map.opaque, sizeof(tensor_));
    if (!this_lane().scratch.contains(scratch, get_bytes())) {
      detail::fail("a TMA box of ", get_bytes(), " bytes lies outside scratch");
    }
    if (reinterpret_cast<std::uintptr_t>(scratch) % 1024 != 0) {
      detail::fail("a swizzled TMA box is not aligned to 1024 bytes in scratch");
    }
    if (inner < 0 || outer < 0 || inner_ * tensor_.element_bytes % vector_bytes != 0) {
      detail::fail("a TMA box starts at the negative or misaligned (", inner, ", ", outer, ")");
    }
  }

  std::size_t get_bytes() const {
    return static_cast<std::size_t>(tensor_.box_row_count) * Tensor::box_row_bytes;
  }

  /// Calls `visit(global address, swizzled offset in the box, in-bounds bytes)` for each 16-byte
  /// vector that starts in bounds.
  template <class Visit>
  void for_each_vector(const Visit& visit) const {
    const Index row_count = std::min<Index>(tensor_.box_row_count, tensor_.outer_extent - outer_);
    const Index row_bytes = std::min<Index>(
        Tensor::box_row_bytes, (tensor_.inner_extent - inner_) * tensor_.element_bytes);
    auto* const data = static_cast<std::byte*>(const_cast<void*>(tensor_.data));
    for (Index row = 0; row < row_count; ++row) {
      const Index start =
          ((outer_ + row) * tensor_.leading_dimension + inner_) * tensor_.element_bytes;
      for (Index byte = 0; byte < row_bytes; byte += vector_bytes) {
        visit(data + start + byte, row * Tensor::box_row_bytes + (byte ^ row % 8 * vector_bytes),
              std::min<Index>(vector_bytes, row_bytes - byte));
      }
    }
  }

 private:
  Tensor tensor_{};
  Index inner_;
  Index outer_;
};

/// The team of rank `cluster_rank` in the running lane's cluster.
TeamState& get_peer(int cluster_rank) {
  std::vector<TeamState>& teams = this_lane().cluster->teams;
  if (cluster_rank >= std::ssize(teams)) {
    detail::fail("rank ", cluster_rank, " is outside a cluster of ", teams.size(), " teams");
  }
  if (teams[cluster_rank].has_exited) {
    detail::fail("team ", this_lane().team, " accesses cluster rank ", cluster_rank,
                 ", which has exited");
  }
  return teams[cluster_rank];
}

/// mapa: the address with the same offset in the shared memory of `peer`.
template <class T>
T* map_to_peer(T* address, const TeamState& peer) {
  const auto offset = reinterpret_cast<std::byte*>(address) - this_lane().get_team_state().scratch;
  return reinterpret_cast<T*>(peer.scratch + offset);
}

}  // namespace

arch::TensorMap TmaModel::encode(const Tensor& tensor) {
  const auto address = reinterpret_cast<std::intptr_t>(tensor.data);
  if ((address | tensor.leading_dimension * tensor.element_bytes) % Tensor::alignment != 0) {
    detail::fail("a tensor at ", tensor.data, " with leading dimension ", tensor.leading_dimension,
                 " is not aligned to 16 bytes");
  }
  if (tensor.inner_extent < 1 || tensor.outer_extent < 1 || tensor.box_row_count < 1 ||
      tensor.box_row_count > 256) {
    detail::fail("TMA cannot address a ", tensor.inner_extent, " x ", tensor.outer_extent,
                 " tensor in boxes of ", tensor.box_row_count, " rows");
  }
  arch::TensorMap map{};
  std::memcpy(map.opaque, &tensor, sizeof(tensor));
  return map;
}

void TmaModel::init_barrier(std::uint64_t* barrier, std::uint32_t arrival_count) {
  if (!this_lane().scratch.contains(barrier, sizeof(*barrier))) {
    detail::fail("an mbarrier lies outside scratch");
  }
  const auto count = static_cast<std::uint16_t>(arrival_count);
  *barrier = detail::bit_cast<std::uint64_t>(Mbarrier{0, count, count, 0});
}

void TmaModel::fence_async_proxy() {
  if (faults.no_proxy_fence) return;
  this_lane().get_team_state().unfenced_rows[this_lane().thread].clear();
}

void TmaModel::arrive_and_expect(std::uint64_t* barrier, std::uint32_t bytes) {
  Mbarrier::update(barrier, 1, bytes);
}

void TmaModel::arrive_remote(std::uint64_t* barrier, int cluster_rank) {
  Mbarrier::update(map_to_peer(barrier, get_peer(cluster_rank)), 1, 0);
}

void TmaModel::wait_barrier(std::uint64_t* barrier, std::uint32_t parity) {
  if (faults.no_empty_wait && this_lane().is_producer) return;
  auto& loads = this_lane().get_team_state().pending_loads;
  wait_until("an mbarrier", [&] {
    while (Mbarrier::load(barrier).parity == parity) {
      const auto load = std::ranges::find(loads, barrier, &TeamState::PendingLoad::barrier);
      if (load == loads.end()) return false;
      std::ranges::copy(load->data, load->destination);
      Mbarrier::update(barrier, 0, -std::ssize(load->data));
      loads.erase(load);
    }
    return true;
  });
}

void store_to_peer(int cluster_rank, void* destination, const void* source,
                   std::uint64_t* barrier) {
  for (const void* address : {static_cast<const void*>(destination), source}) {
    if (!this_lane().scratch.contains(address, vector_bytes) ||
        reinterpret_cast<std::uintptr_t>(address) % vector_bytes != 0) {
      detail::fail("an operand of st.async is misaligned or lies outside scratch");
    }
  }
  TeamState& peer = get_peer(cluster_rank);
  std::byte* const peer_destination = map_to_peer(static_cast<std::byte*>(destination), peer);
  const std::uint64_t* const peer_barrier = map_to_peer(barrier, peer);
  static_cast<void>(Mbarrier::load(peer_barrier));
  const auto* const data = static_cast<const std::byte*>(source);
  peer.pending_loads.push_back({peer_destination, {data, data + vector_bytes}, peer_barrier});
  poison(peer_destination, vector_bytes);
}

void TmaModel::start_load(int team_count, void* destination, const arch::TensorMap& map, int inner,
                          int outer, std::uint64_t* barrier) {
  const Box box(map, inner, outer, destination);
  std::vector<std::byte> data(box.get_bytes());
  box.for_each_vector([&](const std::byte* global, Index offset, Index bytes) {
    std::memcpy(&data[offset], global, bytes);
  });
  for (int rank = 0; rank < team_count; ++rank) {
    TeamState& peer = team_count == 1 ? this_lane().get_team_state() : get_peer(rank);
    std::byte* const peer_destination = map_to_peer(static_cast<std::byte*>(destination), peer);
    const std::uint64_t* const peer_barrier = map_to_peer(barrier, peer);
    static_cast<void>(Mbarrier::load(peer_barrier));
    poison(peer_destination, data.size());
    peer.pending_loads.push_back({peer_destination, data, peer_barrier});
  }
}

void TmaModel::store_box(const void* source, const arch::TensorMap& map, int inner, int outer) {
  const Box box(map, inner, outer, source);
  const auto* const begin = static_cast<const std::byte*>(source);
  const std::byte* const end = begin + box.get_bytes();
  TeamState& team = this_lane().get_team_state();
  for (const auto& rows : team.unfenced_rows) {
    if (std::ranges::any_of(rows,
                            [&](const std::byte* row) { return row >= begin && row < end; })) {
      detail::fail("a TMA store reads data that was stored without fence.proxy.async");
    }
  }
  // A vector that starts in bounds is written whole.
  box.for_each_vector([&](std::byte* global, Index offset, Index /*bytes*/) {
    std::memcpy(global, begin + offset, vector_bytes);
  });
  team.pending_stores.push_back({this_lane().thread, begin, {begin, end}});
}

void TmaModel::wait_stores() {
  if (faults.no_store_wait) return;
  std::erase_if(this_lane().get_team_state().pending_stores, [](const auto& store) {
    if (store.thread != this_lane().thread) return false;
    if (std::memcmp(store.source, store.data.data(), store.data.size()) != 0) {
      detail::fail("the source of a TMA store is overwritten while the store is in flight");
    }
    return true;
  });
}

}  // namespace inlay::simulator
