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
constexpr size_t kUsualHeaderBytes = 24;
constexpr size_t kFramesTried = 4;

std::vector<FramePacker::Frame>& frames_of_this_thread() {
  thread_local std::vector<FramePacker::Frame> frames;
  return frames;
}

void append_field(std::string& out, int field, std::string_view content) {
  append_varint(out, static_cast<uint64_t>(field) << 3 | 2);
  append_varint(out, content.size());
  out += content;
}

size_t field_size(std::string_view content) {
  return 1 + varint_size(content.size()) + content.size();
}

uint64_t sequence_of(const Chain::Step* step) { return step->of.sequence; }

void append_late_steps(FramePacker::Frame& frame) {
  v1::LateBlocks late;
  thread_local std::string group;
  for (auto step = frame.late_steps.begin(); step != frame.late_steps.end();) {
    const Stamp of = (*step)->of;
    late.set_sequence(of.sequence);
    late.set_tick(of.tick);
    late.set_time_us(of.time_us);
    late.SerializeToString(&group);
    for (; step != frame.late_steps.end() && sequence_of(*step) == of.sequence; ++step)
      append_field(group, v1::LateBlocks::kBlocksFieldNumber, (*step)->block);
    append_field(frame.bytes, v1::Frame::kLateBlocksFieldNumber, group);
  }
}

}  // namespace

FramePacker::FramePacker(bool reliable)
    : storage_(frames_of_this_thread()),
      frames_tried_(reliable ? 1 : kFramesTried),
      frame_bytes_(reliable ? kReliableFrameBytes : kDatagramFrameBytes),
      envelope_bytes_(reliable ? kFieldHeadBytes : kSealBytes),
      most_bytes_(reliable ? kReliableSnapshotBytes : kDatagramSnapshotBytes) {
  open_frame();
}

FramePacker::Frame& FramePacker::open_frame() {
  if (count_ == storage_.size()) storage_.emplace_back();
  Frame& frame = storage_[count_++];
  frame.bytes.clear();
  frame.chunks.clear();
  frame.deaths.clear();
  frame.late_steps.clear();
  frame.size = 0;
  return frame;
}

FramePacker::Frame& FramePacker::reserve(auto size_in) {
  const std::span<Frame> tried = frames().last(std::min(count_, frames_tried_));
  const auto with_space = std::ranges::find_if(
      tried, [&](const Frame& open) { return open.size + size_in(open) <= frame_bytes_; });
  Frame& frame = with_space == tried.end() ? open_frame() : *with_space;
  const size_t size = size_in(frame);
  frame.size += size;
  block_bytes_ += size;
  return frame;
}

FramePacker::Frame& FramePacker::add(int field, std::string_view block) {
  Frame& frame = reserve([&](const Frame& /*open*/) { return field_size(block); });
  append_field(frame.bytes, field, block);
  return frame;
}

FramePacker::Frame& FramePacker::add_late(const Chain::Step& step) {
  Frame& frame = reserve([&](const Frame& open) {
    const bool has_group =
        std::ranges::binary_search(open.late_steps, step.of.sequence, {}, sequence_of);
    return field_size(step.block) + (has_group ? 0 : kLateOverheadBytes);
  });
  frame.late_steps.insert(
      std::ranges::upper_bound(frame.late_steps, step.of.sequence, {}, sequence_of), &step);
  return frame;
}

void FramePacker::finish(v1::Frame header, v1::Coverage coverage) {
  for (Frame& frame : frames()) {
    if (&frame == &frames().back()) header.set_coverage(coverage);
    if (!frame.late_steps.empty()) append_late_steps(frame);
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

double FramePacker::spent() const {
  return static_cast<double>(block_bytes_ + count_ * (envelope_bytes_ + kUsualHeaderBytes));
}

size_t FramePacker::cost() const {
  size_t bytes = 0;
  for (const Frame& frame : frames()) bytes += cost_of(frame);
  return bytes;
}

}  // namespace hordewire
