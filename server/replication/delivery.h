#pragma once

#include <optional>

#include "server/replication/chunk_table.h"

namespace hordewire {

/// What one client has been sent of one chunk, and is known to have of it.
class Delivery {
 public:
  /// Names a block that has been sent, so that its fate can be noted.
  struct Receipt {
    /// The snapshot as of which the block has the chunk.
    uint64_t as_of = 0;
    /// It is a key or a plain block, and no step.
    bool is_whole = false;
  };

  /// No chain keeps so many steps.
  static constexpr uint32_t kNeedsKey = UINT32_MAX;

  Delivery(PackedKey key, uint64_t sequence)
      : key_(key), since_(sequence), right_until_(sequence - 1) {}

  /// Brings it up to the present snapshot. `listing` is null for a chunk that is empty or out of
  /// view. `before` is the snapshot of the last call.
  void update(const ChunkTable::Listing* listing, uint64_t sequence, uint64_t before);

  PackedKey packed_key() const { return key_; }
  ChunkKey key() const { return key_.unpack(); }
  /// This is good until the table's next update.
  const ChunkTable::Listing* listing() const { return listing_; }
  /// The form in which it was last sent, if it has been.
  std::optional<Form> form() const { return form_; }
  uint64_t last_sent() const { return last_sent_; }
  /// For how many snapshots it has been in view and not been sent.
  uint64_t waited(uint64_t sequence) const { return sequence - std::max(last_sent_, since_ - 1); }
  bool is_up_to_date() const { return has_sent_all() && has_whole_ && unacked_ == 0; }
  /// It is on the fine chain, and nothing of it is known to be lost.
  bool is_in_step() const { return form_ == Form::kFine && !is_whole_lost_ && lost_ == 0; }
  bool has_repairs_due() const { return (lost_ | repaired_) != 0; }
  /// All that can be sent of it is on its way.
  bool is_only_unconfirmed() const { return has_sent_all() && !is_whole_lost_ && lost_ == 0; }
  /// The client has the chunk as of this snapshot or a later one, or else as it still is.
  uint64_t right_until() const;

  /// Returns the steps to send, as `Chain::Tip::steps` does, or `kNeedsKey`. Each new
  /// step is sent in `copies` snapshots, unless it is acknowledged first.
  uint32_t steps_due(Form form, uint64_t sequence, unsigned copies) const;
  void note_steps_sent(uint32_t steps, uint64_t sequence);
  Receipt note_whole_sent(Form form, uint64_t sequence);
  /// `sent_in` is the snapshot whose frame held the block.
  void note_arrival(Receipt receipt, uint64_t sent_in);
  void note_loss(Receipt receipt, uint64_t sent_in);
  /// Forgets all that is known of what the client has.
  void forget();

 private:
  bool has_sent_all() const { return form_ && sent_as_of_ >= changed_at_; }
  /// Returns the bit of a step since the last whole block, or 0.
  uint32_t bit_of(Receipt receipt) const;

  PackedKey key_;
  const ChunkTable::Listing* listing_ = nullptr;
  /// What was sent before this snapshot was of another form, or of another time in view.
  uint64_t since_;
  uint64_t right_until_;
  uint64_t last_sent_ = 0;
  /// The snapshot of its last news in the form that it was sent in, or of its going.
  uint64_t changed_at_ = 0;
  /// The snapshots as of which the last whole block, and the last block of any kind, had it.
  uint64_t whole_as_of_ = 0;
  uint64_t sent_as_of_ = 0;
  /// Bit i of these is the step i snapshots before `sent_as_of_`.
  uint32_t unacked_ = 0;
  uint32_t lost_ = 0;
  uint32_t repaired_ = 0;
  std::optional<Form> form_;
  bool has_whole_ : 1 = false;
  bool is_whole_lost_ : 1 = false;
  bool is_gone_ : 1 = false;
};

}  // namespace hordewire
