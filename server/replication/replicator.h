#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "server/replication/congestion_controller.h"
#include "server/replication/frame_packer.h"

namespace hordewire {

/// Replicates a room to one client, by deltas against what that client has acknowledged. Nothing is
/// ever retransmitted: whatever is not acknowledged is sent again as it is now.
class Replicator {
 public:
  using Send = std::function<void(std::string_view)>;

  /// `interval` is the time between snapshots, and `ceiling` the most bytes a second.
  Replicator(v1::Encoding encoding, Duration interval, double ceiling)
      : encoding_(encoding), interval_(interval), congestion_(ceiling) {}

  /// Must see every snapshot, also those that are not sent.
  void note_deaths(const ChunkTable& table);
  /// Each is a serialised `ServerMessage` and equally a `ServerDatagram`. There are none while a
  /// reliable client is behind: it will get newer state, never a backlog.
  void send_frames(Instant now, ChunkTable& table, const Disc& view, bool reliable,
                   const Send& send);
  /// These start to fetch what `send_frames` and `acknowledge` will need.
  void prefetch_for_send() const;
  void prefetch_for_ack() const;
  /// Applies the channel's load shedding.
  void press(double load_shedding) {
    pressure_ = std::max(pressure_, load_shedding_ = load_shedding);
  }
  /// Whether the view follows a target, and so its middle matters more than its rim.
  void set_following(bool following) { following_ = following; }
  void acknowledge(Instant now, const v1::Ack& ack);
  /// Frames now go to a new UDP address. They may overtake those on the old path, and what was
  /// learnt of that says nothing of this one.
  void change_path();

 private:
  struct SentFrame {
    uint64_t number = 0;
    uint64_t sequence = 0;
    Instant sent_at;
    size_t bytes = 0;
    bool reliable = false;
    bool acknowledged = false;
    /// How many of `tickets_` are its chunks.
    uint32_t tickets = 0;
    std::vector<uint64_t> deaths;
  };
  struct PendingDeaths {
    SharedBlock block;
    uint64_t sequence = 0;
  };
  struct Unread {
    uint64_t sequence = 0;
    uint64_t last_frame = 0;
  };

  struct Due {
    /// The chunks are in order of priority.
    std::vector<std::pair<float, ChunkBaseline*>> chunks;
    /// Some other is being held back.
    bool held_back = false;
  };

  /// The result is good until any replicator's next call.
  const Due& find_due(uint64_t sequence, const Disc& view);
  void judge_old_frames(Instant now);
  void pack_deaths(FramePacker& packer) const;
  void pack_chunks(FramePacker& packer, const Due& due, uint64_t sequence, bool reliable);
  v1::Frame first_header(const ChunkTable& table) const;
  void note_sent(SentFrame sent, const FramePacker::Frame& frame);
  /// Credits those that are acknowledged, and forgets those that have no more to tell.
  void settle_frames(uint64_t sequence);
  void credit(std::span<const ClientBaselines::Ticket> chunks, std::span<const uint64_t> deaths,
              uint64_t sequence);
  uint64_t synced(uint64_t sequence) const;

  v1::Encoding encoding_;
  Duration interval_;
  CongestionController congestion_;
  ClientBaselines baselines_;
  /// How far in from the view's edge, from 0 up to 1, chunks are sent less often.
  double pressure_ = 0;
  double load_shedding_ = 0;
  bool following_ = false;
  std::map<uint64_t, PendingDeaths> deaths_;
  uint64_t next_death_ = 0;
  /// The frames that have not been judged, and older ones that may yet be acknowledged, in
  /// ascending order of number.
  std::vector<SentFrame> sent_;
  /// The chunks of those frames, one frame after another.
  std::vector<ClientBaselines::Ticket> tickets_;
  Instant sent_at_;
  uint64_t next_frame_ = 1;
  uint64_t first_unjudged_ = 1;
  /// The snapshots that a reliable client has not acknowledged.
  std::deque<Unread> unread_;
};

}  // namespace hordewire
