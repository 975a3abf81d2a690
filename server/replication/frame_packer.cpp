#include "server/replication/frame_packer.h"

#include <algorithm>

#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

static_assert(int{v1::ServerMessage::kFrameFieldNumber} ==
              int{v1::ServerDatagram::kFrameFieldNumber});

constexpr size_t kDatagramFrameBytes = kMaxDatagramBytes - kSealBytes - kFrameOverheadBytes;
constexpr size_t kReliableFrameBytes = 16 * kKiB;
/// A snapshot's datagrams leave together, so they must fit a client's receive buffer.
constexpr double kDatagramSnapshotBytes = 160 * kKiB;
constexpr double kReliableSnapshotBytes = 2 * kMiB;
constexpr size_t kFieldHeadBytes = 2;
constexpr size_t kFramesTried = 4;

std::vector<FramePacker::Frame>& frames_of_this_thread() {
  thread_local std::vector<FramePacker::Frame> frames;
  return frames;
}

}  // namespace

FramePacker::FramePacker(bool reliable, double budget_bytes)
    : storage_(frames_of_this_thread()),
      frame_bytes_(reliable ? kReliableFrameBytes : kDatagramFrameBytes),
      envelope_bytes_(reliable ? kFieldHeadBytes : kSealBytes),
      allowance_bytes_(
          std::min(budget_bytes, reliable ? kReliableSnapshotBytes : kDatagramSnapshotBytes)) {
  open_frame();
}

FramePacker::Frame& FramePacker::open_frame() {
  if (count_ == storage_.size()) storage_.emplace_back();
  Frame& frame = storage_[count_++];
  frame.bytes.clear();
  frame.chunks.clear();
  frame.deaths.clear();
  return frame;
}

FramePacker::Frame& FramePacker::add(const std::string& block) {
  const std::span<Frame> tried = frames().last(std::min(count_, kFramesTried));
  const auto with_space = std::ranges::find_if(
      tried, [&](const Frame& open) { return open.bytes.size() + block.size() <= frame_bytes_; });
  Frame& frame = with_space == tried.end() ? open_frame() : *with_space;
  frame.bytes += block;
  block_bytes_ += block.size();
  return frame;
}

bool FramePacker::has_space(double share) {
  const bool room = static_cast<double>(block_bytes_) < share * allowance_bytes_;
  cut_ |= !room;
  return room;
}

void FramePacker::finish(v1::Frame header, v1::Coverage coverage) {
  for (Frame& frame : frames()) {
    if (&frame == &frames().back()) header.set_coverage(coverage);
    header.AppendToString(&frame.bytes);
    frame.bytes.insert(0, field_head(v1::ServerMessage::kFrameFieldNumber, frame.bytes.size()));
    header.set_number(header.number() + 1);
    header.set_index(header.index() + 1);
  }
}

void FramePacker::even_out() {
  constexpr size_t kMostPadding = 127;
  const auto size_of = [](const Frame& frame) { return frame.bytes.size(); };
  const size_t longest = size_of(*std::ranges::max_element(frames(), {}, size_of));
  if (longest + kFieldHeadBytes > kMaxDatagramBytes - kSealBytes) return;
  for (Frame& frame : frames().first(count_ - 1)) {
    const size_t padding = longest - size_of(frame);
    if (padding > kMostPadding) continue;
    frame.bytes.append(field_head(v1::ServerDatagram::kPaddingFieldNumber, padding))
        .append(padding, 0);
  }
}

size_t FramePacker::cost() const {
  size_t bytes = 0;
  for (const Frame& frame : frames()) bytes += cost_of(frame);
  return bytes;
}

}  // namespace hordewire
