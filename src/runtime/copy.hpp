#pragma once

#include "inlay/device.hpp"
#include "inlay/matrix.hpp"

namespace inlay {

/// Queues a copy of `part` between disjoint matrices of the same type and extents.
void copy(const Space& space, const Matrix& from, const Matrix& to, Part part = Part::full);

/// `x` at `data` with no gaps, in the same layout.
Matrix make_packed(Matrix x, void* data);

enum class Toward : bool { device, host };

/// Copies between the host's memory and the space's, and waits.
void transfer(const Space& space, char* host, char* device, std::size_t bytes, Toward side);

}  // namespace inlay
