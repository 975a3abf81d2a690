#include "server/replication/client_baselines.h"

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

void ClientBaselines::update(ChunkTable& table, const Disc& view, uint64_t first_unread) {
  const uint64_t sequence = table.header().sequence();
  thread_local std::vector<ChunkBaseline>
      shared_storage;  // It stays in the cache from client to client.
  std::vector<ChunkBaseline>& before = shared_storage = baselines_;
  for (ChunkBaseline& baseline : before) {
    if (baseline.is_up_to_date()) baseline.right_until = updated_at_;
  }
  updated_at_ = sequence;
  baselines_.clear();
  changing_ = 0;
  auto old = before.begin();
  const auto pass_emptied = [&] {
    ChunkBaseline& baseline = *old++;
    if (std::exchange(baseline.chunk, nullptr)) baseline.changed_at = sequence;
    const bool told = baseline.is_up_to_date() && baseline.acks.newest() < first_unread;
    if (baseline.last_sent != 0 && !told) baselines_.push_back(baseline);
  };
  for_each_in_view(table.chunks(), view, [&](const ChunkTable::Listing& listing) {
    const ChunkKey& key = listing.key;
    while (old != before.end() && old->key < key) pass_emptied();
    const bool held = old != before.end() && old->key == key;
    ChunkBaseline& baseline = baselines_.emplace_back(
        held ? *old++
             : ChunkBaseline{.key = key, .held_since = sequence, .right_until = sequence - 1});
    if (held && !baseline.chunk) {
      baseline = {.key = key,
                  .last_sent = baseline.last_sent,
                  .held_since = sequence,
                  .right_until = std::max(baseline.acks.newest(), baseline.right_until)};
    }
    baseline.chunk = listing.chunk;
    baseline.changed_at = listing.changed_at;
    if (listing.changed_at == sequence) changing_ += listing.records;
  });
  while (old != before.end()) pass_emptied();
}

bool ClientBaselines::has_tile(const ChunkKey& first_page) const {
  const auto held = std::ranges::lower_bound(baselines_, first_page, {}, &ChunkBaseline::key);
  return held != baselines_.end() && held->key.first_page() == first_page;
}

void ClientBaselines::credit(std::span<const Ticket> tickets, uint64_t sequence) {
  for (const auto& [key, place] : tickets) {
    const auto held = place < baselines_.size() && baselines_[place].key == key
                          ? baselines_.begin() + place
                          : std::ranges::lower_bound(baselines_, key, {}, &ChunkBaseline::key);
    if (held == baselines_.end() || held->key != key || sequence < held->held_since) continue;
    held->acks.add(sequence);
  }
}

void ClientBaselines::forget_acks() {
  for (ChunkBaseline& baseline : baselines_) {
    baseline.acks = {};
    baseline.right_until = 0;
  }
}

uint64_t ClientBaselines::synced(uint64_t sequence) const {
  for (const ChunkBaseline& baseline : baselines_) {
    if (!baseline.is_up_to_date())
      sequence = std::min(sequence, std::max(baseline.acks.newest(), baseline.right_until));
  }
  return sequence;
}

}  // namespace hordewire
