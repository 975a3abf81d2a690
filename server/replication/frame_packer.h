#pragma once

#include <span>
#include <string>
#include <vector>

#include "server/replication/deliveries.h"

namespace hordewire {

/// Fills one client's frames with blocks until the snapshot's allowance is spent. Allocating a
/// frame would cost more than filling it, so a thread's packers share their storage: have one at a
/// time.
class FramePacker {
 public:
  struct Frame {
    std::string bytes;
    // What the caller notes of its blocks.
    std::vector<Deliveries::Ticket> chunks;
    std::vector<uint64_t> deaths;
    /// These are written when the frame is finished, since those of one snapshot go together. They
    /// are in order of snapshot.
    std::vector<const Chain::Step*> late_steps;
    /// The bytes that the frame will have without its header.
    size_t size = 0;
  };

  /// There is always one frame, even with no budget.
  explicit FramePacker(bool reliable);

  /// Returns where the block went, as that field of a frame. Over UDP that is the first of the last
  /// few frames that has room; otherwise blocks stay in order.
  Frame& add(int field, std::string_view block);
  /// The step must last until `finish`.
  Frame& add_late(const Chain::Step& step);
  /// Returns about what the frames will cost, when they are finished.
  double spent() const;
  /// Returns whether less than this is spent, and one snapshot can carry more.
  bool has_space(double budget_bytes) const {
    return spent() < std::min(budget_bytes, most_bytes_);
  }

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
  /// Returns a frame with room for `size_in(frame)` bytes more, and counts them.
  Frame& reserve(auto size_in);

  std::vector<Frame>& storage_;
  size_t count_ = 0;
  size_t frames_tried_;
  size_t frame_bytes_;
  size_t envelope_bytes_;
  double most_bytes_;
  size_t block_bytes_ = 0;
};

}  // namespace hordewire
