#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "server/replication/agenda.h"
#include "server/replication/congestion_controller.h"
#include "server/replication/frame_packer.h"

namespace hordewire {

/// Replicates a room to one client. It sends the blocks that all clients share, and repairs what is
/// lost with the same steps again, or with a key if that is shorter.
class Replicator {
 public:
  using Send = std::function<void(std::string_view)>;

  /// `interval` is the time between snapshots, and `ceiling` the most bytes a second.
  Replicator(v1::Encoding encoding, Duration interval, double ceiling)
      : is_plain_(encoding == v1::ENCODING_PLAIN), interval_(interval), congestion_(ceiling) {}

  /// Must see every snapshot, also those that are not sent.
  void note_deaths(const ChunkTable& table);
  /// Each is a serialised `ServerMessage` and equally a `ServerDatagram`. There are none while a
  /// reliable client is behind: it will get newer state, never a backlog.
  void send_frames(Instant now, ChunkTable& table, const Disc& view, bool reliable,
                   const Send& send);
  /// These start to fetch what `send_frames` and `acknowledge` will need.
  void prefetch_for_send() const;
  void prefetch_for_ack() const;
  /// Datagrams that are padded to one length go to the kernel together.
  void pad_frames(bool pads) { pads_frames_ = pads; }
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
    bool repaired = false;
    /// How many of `tickets_` are its blocks.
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

  void judge_old_frames(Instant now);
  /// Returns whether they all fitted.
  bool pack_deaths(FramePacker& packer, double budget_bytes) const;
  /// Packs from the front, and returns those that are left.
  std::span<Agenda::Item> pack_nearest(FramePacker& packer, std::span<Agenda::Item> items,
                                       double budget_bytes, uint64_t sequence);
  /// Returns whether they all fitted.
  bool pack_in_turn(FramePacker& packer, std::span<Agenda::Item> items, double budget_bytes,
                    uint64_t sequence);
  void pack_chunk(FramePacker& packer, const Agenda::Item& item, uint64_t sequence);
  void pack_whole(FramePacker& packer, Delivery& delivery, Form form, uint64_t sequence);
  v1::Frame first_header(const ChunkTable& table);
  void note_sent(SentFrame sent, const FramePacker::Frame& frame);
  /// Credits those that are acknowledged, marks the blocks of those that are overdue as lost, and
  /// forgets those that have no more to tell.
  void settle_frames(Instant now, uint64_t sequence);
  void credit(std::span<const Deliveries::Ticket> chunks, std::span<const uint64_t> deaths,
              uint64_t sequence);

  bool is_plain_;
  Duration interval_;
  CongestionController congestion_;
  Deliveries deliveries_;
  bool pads_frames_ = false;
  std::map<uint64_t, PendingDeaths> deaths_;
  uint64_t next_death_ = 0;
  /// The frames that have not been judged, and older ones that may yet be acknowledged, in
  /// ascending order of number.
  std::vector<SentFrame> sent_;
  /// The blocks of those frames, one frame after another.
  std::vector<Deliveries::Ticket> tickets_;
  Instant sent_at_;
  uint64_t next_frame_ = 1;
  uint64_t first_unjudged_ = 1;
  /// The snapshots that a reliable client has not acknowledged.
  std::deque<Unread> unread_;

  /// The first snapshot that the client was sent, and whether it has yet to have all of it.
  uint64_t joined_at_ = 0;
  bool is_joining_ = true;
  uint64_t settled_ = 0;
  /// The client had every chunk up to the first of these when the second was the newest snapshot.
  uint64_t settling_ = 0;
  uint64_t settles_at_ = 0;
};

}  // namespace hordewire
