#include "routines/update/test_traits.hpp"
#include "runtime/dispatcher.hpp"

namespace inlay {

template struct detail::Dispatcher<UpdateProblem>;
template struct detail::Dispatcher<RotationProblem>;
template struct detail::Dispatcher<RankUpdateProblem>;

}  // namespace inlay
