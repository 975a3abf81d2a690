#include "server/replication/deliveries.h"

#include <algorithm>

namespace hordewire {
namespace {

/// Calls `visit(key, listing)` in order, for the chunks of every tile that may hold an agent in
/// `view`.
void for_each_in_view(const ChunkTable& table, const Disc& view, auto visit) {
  const std::span<const PackedKey> chunks = table.keys();
  if (view.radius < 0) return;
  const double radius = std::min(view.radius, 4 * kMaxCoordinateM);
  const auto tile_at = [](double meters) { return floor_to_int(meters / kTileM); };
  auto next = chunks.begin();
  const auto skip_to = [&](const ChunkKey& key) {
    next = std::ranges::lower_bound(next, chunks.end(), PackedKey(key));
  };
  for (const Layer layer : {Layer::kAgents, Layer::kTargets}) {
    skip_to({layer, tile_at(view.center.x - radius - kStickyM), PackedKey::kFirstTile});
    const PackedKey beyond(
        {layer, tile_at(view.center.x + radius + kStickyM) + 1, PackedKey::kFirstTile});
    while (next != chunks.end() && *next < beyond) {
      const int32_t x = next->unpack().tile_x;
      const double aside =
          std::max(std::abs((x + 0.5) * kTileM - view.center.x) - kTileM / 2 - kStickyM, 0.0);
      const double half = std::sqrt(std::max(radius * radius - aside * aside, 0.0)) + kStickyM;
      const PackedKey last({layer, x, tile_at(view.center.y + half), PackedKey::kLastPage});
      skip_to({layer, x, tile_at(view.center.y - half)});
      for (; next != chunks.end() && *next <= last; ++next)
        visit(*next, table.chunks()[next - chunks.begin()]);
      skip_to({layer, x + 1, PackedKey::kFirstTile});
    }
  }
}

}  // namespace

// Most snapshots have the same chunks in view as the last, so the deliveries are updated where they
// lie, and moved only from the first difference on.
void Deliveries::update(const ChunkTable& table, const Disc& view, uint64_t first_unread) {
  const uint64_t sequence = table.header().sequence();
  thread_local std::vector<Delivery> entered;  // It stays in the cache from client to client.
  entered.clear();
  auto old = deliveries_.begin();
  auto kept = old;
  const auto keep = [&] {
    if (kept != old) *kept = *old;
    ++kept;
  };
  const auto pass_gone = [&] {
    old->update(nullptr, sequence, updated_at_);
    const bool is_told = old->is_up_to_date() && old->last_sent() < first_unread;
    if (old->last_sent() != 0 && !is_told) keep();
    ++old;
  };
  for_each_in_view(table, view, [&](PackedKey key, const ChunkTable::Listing& listing) {
    prefetch_lines<1>(listing.tips[size_t(Form::kFine)].block_start);
    while (old != deliveries_.end() && old->packed_key() < key) pass_gone();
    if (old == deliveries_.end() || old->packed_key() != key)
      return entered.emplace_back(key, sequence).update(&listing, sequence, updated_at_);
    old->update(&listing, sequence, updated_at_);
    if (old->has_repairs_due() && listing.chains[0])
      listing.chains[0]->prefetch_steps_before(sequence);
    keep();
    ++old;
  });
  while (old != deliveries_.end()) pass_gone();
  deliveries_.erase(kept, deliveries_.end());
  updated_at_ = sequence;

  auto unmoved = static_cast<ptrdiff_t>(deliveries_.size());
  deliveries_.insert(deliveries_.end(), entered.begin(), entered.end());
  for (auto place = deliveries_.end(); !entered.empty();) {
    if (unmoved > 0 && deliveries_[unmoved - 1].packed_key() > entered.back().packed_key()) {
      *--place = deliveries_[--unmoved];
    } else {
      *--place = entered.back();
      entered.pop_back();
    }
  }
}

Delivery* Deliveries::search(PackedKey key, size_t near) {
  // A few chunks have come or gone since, so it is seldom far from where it was.
  constexpr size_t kNear = 4;
  for (size_t i = near - std::min(near, kNear); i < std::min(near + kNear, deliveries_.size());
       ++i) {
    if (deliveries_[i].packed_key() == key) return &deliveries_[i];
  }
  const auto held = std::ranges::lower_bound(deliveries_, key, {}, &Delivery::packed_key);
  return held != deliveries_.end() && held->packed_key() == key ? &*held : nullptr;
}

bool Deliveries::has_tile(const ChunkKey& first_page) const {
  const auto held =
      std::ranges::lower_bound(deliveries_, PackedKey(first_page), {}, &Delivery::packed_key);
  return held != deliveries_.end() && held->key().first_page() == first_page;
}

uint64_t Deliveries::right_until(uint64_t sequence) const {
  for (const Delivery& delivery : deliveries_) {
    if (!delivery.is_up_to_date()) sequence = std::min(sequence, delivery.right_until());
  }
  return sequence;
}

}  // namespace hordewire
