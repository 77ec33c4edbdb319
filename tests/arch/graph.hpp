#pragma once

#include <functional>

#include "arch/instance.hpp"

#if INLAY_HAS_GPU
namespace inlay::test {

/// What `queue_work` queues on `space`, captured in the strictest mode and instantiated.
class CapturedGraph {
 public:
  CapturedGraph(const DefaultSpace& space, const std::function<void()>& queue_work) {
    const arch::Stream stream = arch::stream_of(space);
    arch::check(INLAY_GPU(StreamBeginCapture)(stream, INLAY_GPU(StreamCaptureModeGlobal)),
                "beginning a capture");
    queue_work();
    INLAY_GPU(Graph_t) graph{};
    arch::check(INLAY_GPU(StreamEndCapture)(stream, &graph), "ending a capture");
    arch::check(INLAY_GPU(GraphInstantiate)(&executable_, graph, nullptr, nullptr, 0),
                "instantiating a graph");
    arch::check(INLAY_GPU(GraphDestroy)(graph), "destroying a graph");
  }
  ~CapturedGraph() { static_cast<void>(INLAY_GPU(GraphExecDestroy)(executable_)); }
  CapturedGraph(const CapturedGraph&) = delete;
  CapturedGraph& operator=(const CapturedGraph&) = delete;

  void launch(const DefaultSpace& space) const {
    arch::check(INLAY_GPU(GraphLaunch)(executable_, arch::stream_of(space)), "launching a graph");
  }

 private:
  INLAY_GPU(GraphExec_t) executable_ {};
};

}  // namespace inlay::test
#endif
