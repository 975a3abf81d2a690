#include "server/stream/holdings.h"

#include <algorithm>

namespace hordewire {
namespace {

/// Calls `visit(listing)` in order, for the chunks of every tile that may hold an agent in `view`.
void for_each_in_view(std::span<const ChunkTable::Listing> chunks, const Disc& view, auto visit) {
  if (view.radius < 0) return;
  const double radius = std::min(view.radius, 4 * kMaxCoordinateM);
  const auto tile_at = [](double meters) { return floor_to_int(meters / kTileM); };
  auto next = chunks.begin();
  const auto skip_to = [&](const ChunkKey& key) {
    next = std::ranges::lower_bound(next, chunks.end(), key, {}, &ChunkTable::Listing::key);
  };
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    skip_to({layer, tile_at(view.center.x - radius - kStickyM), INT32_MIN});
    while (next != chunks.end() && next->key.layer == layer &&
           next->key.tile_x <= tile_at(view.center.x + radius + kStickyM)) {
      const int32_t x = next->key.tile_x;
      const double aside =
          std::max(std::abs((x + 0.5) * kTileM - view.center.x) - kTileM / 2 - kStickyM, 0.0);
      const double half = std::sqrt(std::max(radius * radius - aside * aside, 0.0)) + kStickyM;
      const ChunkKey last{layer, x, tile_at(view.center.y + half), UINT32_MAX};
      skip_to({layer, x, tile_at(view.center.y - half)});
      for (; next != chunks.end() && next->key <= last; ++next) visit(*next);
      skip_to({layer, x + 1, INT32_MIN});
    }
  }
}

}  // namespace

void Holdings::update(ChunkTable& table, const Disc& view, uint64_t first_unread) {
  const uint64_t sequence = table.header().sequence();
  thread_local std::vector<Holding> shared_storage;  // It stays in the cache from client to client.
  std::vector<Holding>& before = shared_storage = holdings_;
  for (Holding& holding : before) {
    if (holding.is_up_to_date()) holding.right_until = updated_at_;
  }
  updated_at_ = sequence;
  holdings_.clear();
  changing_ = 0;
  auto old = before.begin();
  const auto pass_emptied = [&] {
    Holding& holding = *old++;
    if (std::exchange(holding.chunk, nullptr)) holding.changed_at = sequence;
    const bool told = holding.is_up_to_date() && holding.receipts.newest() < first_unread;
    if (holding.last_sent != 0 && !told) holdings_.push_back(holding);
  };
  for_each_in_view(table.chunks(), view, [&](const ChunkTable::Listing& listing) {
    const ChunkKey& key = listing.key;
    while (old != before.end() && old->key < key) pass_emptied();
    const bool held = old != before.end() && old->key == key;
    Holding& holding = holdings_.emplace_back(
        held ? *old++ : Holding{.key = key, .held_since = sequence, .right_until = sequence - 1});
    if (held && !holding.chunk) {
      holding = {.key = key,
                 .last_sent = holding.last_sent,
                 .held_since = sequence,
                 .right_until = std::max(holding.receipts.newest(), holding.right_until)};
    }
    holding.chunk = listing.chunk;
    holding.changed_at = listing.changed_at;
    if (listing.changed_at == sequence) changing_ += listing.records;
  });
  while (old != before.end()) pass_emptied();
}

bool Holdings::has_tile(const ChunkKey& first_page) const {
  const auto held = std::ranges::lower_bound(holdings_, first_page, {}, &Holding::key);
  return held != holdings_.end() && held->key.first_page() == first_page;
}

void Holdings::credit(std::span<const Ticket> tickets, uint64_t sequence) {
  for (const auto& [key, place] : tickets) {
    const auto held = place < holdings_.size() && holdings_[place].key == key
                          ? holdings_.begin() + place
                          : std::ranges::lower_bound(holdings_, key, {}, &Holding::key);
    if (held == holdings_.end() || held->key != key || sequence < held->held_since) continue;
    held->receipts.add(sequence);
  }
}

void Holdings::forget_receipts() {
  for (Holding& holding : holdings_) {
    holding.receipts = {};
    holding.right_until = 0;
  }
}

uint64_t Holdings::synced(uint64_t sequence) const {
  for (const Holding& holding : holdings_) {
    if (!holding.is_up_to_date())
      sequence = std::min(sequence, std::max(holding.receipts.newest(), holding.right_until));
  }
  return sequence;
}

}  // namespace hordewire
