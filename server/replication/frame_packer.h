#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/replication/client_baselines.h"

namespace hordewire {

/// Fills one client's frames with blocks until the snapshot's allowance is spent. Allocating a
/// frame would cost more than filling it, so a thread's packers share their storage: have one at a
/// time.
class FramePacker {
 public:
  struct Frame {
    std::string bytes;
    // What the caller notes of its blocks.
    std::vector<ClientBaselines::Ticket> chunks;
    std::vector<uint64_t> deaths;
  };

  /// There is always one frame, even with no budget.
  FramePacker(bool reliable, double budget_bytes);

  /// Returns where the block went: into the first of the last few frames that has room.
  Frame& add(const std::string& block);
  /// Returns false, and remembers that as a cut, once `share` of the allowance is spent.
  bool has_space(double share);
  bool cut() const { return cut_; }

  /// Makes each frame a whole message. `header` is the first one's.
  void finish(v1::Frame header, v1::Coverage coverage);
  /// Pads datagrams to one length, but for the last, so that the socket can send them as one.
  void even_out();

  std::span<Frame> frames() const { return std::span(storage_).first(count_); }
  /// Returns the frame's bytes, with those of the datagram or message that carries it.
  size_t cost_of(const Frame& frame) const { return frame.bytes.size() + envelope_bytes_; }
  size_t cost() const;

 private:
  Frame& open_frame();

  std::vector<Frame>& storage_;
  size_t count_ = 0;
  size_t frame_bytes_;
  size_t envelope_bytes_;
  double allowance_bytes_;
  size_t block_bytes_ = 0;
  bool cut_ = false;
};

}  // namespace hordewire
