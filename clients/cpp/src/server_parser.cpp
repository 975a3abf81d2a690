#include "clients/cpp/src/server_parser.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "proto/wire/bytes.h"
#include "proto/wire/protocol.h"

namespace hordewire {
namespace {

static_assert(int{v1::ServerMessage::kFrameFieldNumber} ==
              int{v1::ServerDatagram::kFrameFieldNumber});

// A frame or a message that has more than these still works, and allocates.
constexpr int kSpareBlocks = 128;
constexpr int kSpareGroups = 4;
constexpr int kSpareLateBlocks = 64;
constexpr int kSpareDeaths = 512;
constexpr size_t kArenaBytes = 64 * kKiB;

void add_spares(google::protobuf::RepeatedPtrField<std::string>& blocks, int count) {
  while (blocks.size() < count) blocks.Add()->reserve(kMaxBlockBytes);
}

google::protobuf::ArenaOptions starting_in(std::vector<char>* block) {
  google::protobuf::ArenaOptions options;
  if (!block || block->empty()) return options;
  options.initial_block = block->data();
  options.initial_block_size = block->size();
  return options;
}

}  // namespace

// A list that is cleared keeps its items, and they keep their storage.
void ServerParser::preallocate() {
  arena_block_.resize(kArenaBytes);
  datagram_.mutable_padding()->reserve(kMaxDatagramBytes);
  v1::Frame& frame = *datagram_.mutable_frame();
  add_spares(*frame.mutable_compact_blocks(), kSpareBlocks);
  for (int group = 0; group < kSpareGroups; ++group) {
    add_spares(*frame.add_late_blocks()->mutable_blocks(), kSpareLateBlocks);
    frame.add_deaths()->mutable_ids()->Reserve(kSpareDeaths);
  }
}

const v1::ServerDatagram* ServerParser::parse_datagram(std::string_view bytes) {
  // Clearing a message deletes the messages that it holds singly, so the frame is taken out for
  // that.
  datagram_.mutable_frame()->Clear();
  v1::Frame* const frame = datagram_.release_frame();
  datagram_.Clear();
  datagram_.set_allocated_frame(frame);
  const auto size = static_cast<int>(bytes.size());
  google::protobuf::io::ArrayInputStream in(bytes.data(), size);
  return datagram_.MergeFromBoundedZeroCopyStream(&in, size) ? &datagram_ : nullptr;
}

bool ServerParser::is_only_a_frame(std::string_view bytes) {
  if (take_varint(bytes) != uint64_t{v1::ServerMessage::kFrameFieldNumber << 3 | 2}) return false;
  const std::optional<uint64_t> size = take_varint(bytes);
  return size == bytes.size();
}

ServerParser::Message::Message(std::string_view bytes, ServerParser* parser)
    : arena_(starting_in(parser ? &parser->arena_block_ : nullptr)),
      message_(v1::ServerMessage::default_instance().New(&arena_)) {
  if (!parse_message(bytes, *message_)) message_ = nullptr;
}

}  // namespace hordewire
