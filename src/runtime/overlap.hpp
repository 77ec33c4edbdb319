#pragma once

#include "inlay/matrix.hpp"

namespace inlay {

/// False if `x` and `y` surely share no memory, as is known of disjoint blocks of one matrix.
bool may_overlap(const Matrix& x, const Matrix& y);

/// The same, but exact for two vectors, in time proportional to their length.
bool may_share_elements(const Matrix& x, const Matrix& y);

/// Whether two elements of `x` have the same address.
bool overlaps_itself(const Matrix& x);

}  // namespace inlay
