#include "server/replication/agenda.h"

#include <algorithm>

namespace hordewire {
namespace {

/// A chunk this near the view's middle stays fine for as long as it can.
constexpr float kNearM = 12;
/// Steps may take this share of the budget, which leaves room for keys and repairs.
constexpr double kStepShare = 0.75;
/// A change of chain costs a key. So a chunk goes back to the fine one only when steps would take
/// no more than this share of what they may.
constexpr double kReturnShare = 0.75;

/// Any snapshot can carry this much, whatever its transport.
constexpr double kMostAmpleBytes = 64 * kKiB;

float distance_to(const ChunkKey& key, Vec2 point) {
  const Vec2 corner = Vec2{1.0 * key.tile_x, 1.0 * key.tile_y} * kTileM;
  return static_cast<float>(
      length(Rect{corner, corner + Vec2{kTileM, kTileM}}.clamp(point) - point));
}

bool may_be_coarse(const Delivery& delivery) {
  return delivery.listing() && delivery.key().layer == Layer::kAgents;
}

/// Plain blocks are made coarse by sending them in every second snapshot.
double usual_bytes(const Delivery& delivery, bool is_plain, bool is_coarse) {
  if (!delivery.listing()) return 0;
  const auto& bytes = delivery.listing()->usual_bytes;
  is_coarse &= may_be_coarse(delivery);
  if (is_plain) return bytes[size_t(Form::kPlain)] / (is_coarse ? 2 : 1);
  return bytes[size_t(is_coarse ? Form::kCoarse : Form::kFine)];
}

}  // namespace

void Agenda::draw_up(std::span<Delivery> deliveries, const Disc& view, const Limits& limits,
                     uint64_t sequence) {
  if (list_if_ample(deliveries, limits)) return;
  const bool has_middle = view.radius < Rect::kInfinity;
  items_.clear();
  // The pages of a tile are neighbours in the list, and are equally far.
  for (float distance = 0; Delivery& delivery : deliveries) {
    if (delivery.is_up_to_date()) continue;
    const bool is_far = has_middle && may_be_coarse(delivery);
    if (is_far && (items_.empty() || items_.back().distance_m == 0 ||
                   items_.back().delivery->key().first_page() != delivery.key().first_page()))
      distance = distance_to(delivery.key(), view.center);
    items_.push_back({&delivery, is_far ? distance : 0});
  }
  std::ranges::sort(items_, {}, [](const Item& item) {
    return std::tuple(item.delivery->key().layer != Layer::kTargets, item.distance_m,
                      item.delivery);
  });
  coarsen(limits, has_middle);
  holds_back_ = limits.is_plain && has_coarse_ &&
                std::erase_if(items_, [&](const Item& item) {
                  const ChunkKey key = item.delivery->key();
                  return item.is_coarse && item.delivery->waited(sequence) < 2 &&
                         (sequence + key.tile_x + key.tile_y) % 2 != 0;
                }) > 0;
}

bool Agenda::list_if_ample(std::span<Delivery> deliveries, const Limits& limits) {
  if (limits.is_plain) return false;
  items_.clear();
  double steps = 0;
  size_t whole_records = 0;
  for (Delivery& delivery : deliveries) {
    if (delivery.is_up_to_date()) continue;
    items_.push_back({&delivery});
    const ChunkTable::Listing* listing = delivery.listing();
    if (!listing) continue;
    steps += listing->usual_bytes[size_t(Form::kFine)];
    whole_records += delivery.is_in_step() ? 0 : listing->records;
  }
  holds_back_ = has_coarse_ = false;
  const double most = 3 * steps + static_cast<double>(kKeyBytesPerRecord * whole_records);
  return steps <= kReturnShare * kStepShare * limits.lasting_bytes &&
         most <= std::min(limits.ready_bytes, kMostAmpleBytes);
}

void Agenda::coarsen(const Limits& limits, bool has_middle) {
  const auto total = [&](bool is_coarse) {
    double bytes = 0;
    for (const Item& item : items_)
      bytes += usual_bytes(*item.delivery, limits.is_plain, is_coarse);
    return bytes;
  };
  const double all_fine = total(false);
  const double allowed = kStepShare * limits.lasting_bytes;
  has_coarse_ = false;
  if (all_fine <= kReturnShare * allowed) return;

  double bytes = total(true);
  double near_bytes = 0;
  for (Item& item : items_) {
    const Delivery& delivery = *item.delivery;
    if (!may_be_coarse(delivery)) continue;
    const double fine = usual_bytes(delivery, limits.is_plain, false);
    bytes += fine - usual_bytes(delivery, limits.is_plain, true);
    near_bytes += fine;
    const double share = delivery.form() == Form::kCoarse ? kReturnShare : 1;
    const bool is_near = has_middle && item.distance_m <= kNearM;
    item.is_coarse = bytes > share * allowed && !(is_near && near_bytes <= share * allowed / 2);
    has_coarse_ |= item.is_coarse;
  }
}

void Agenda::sort_by_urgency(std::span<Item> items, uint64_t sequence) {
  std::ranges::sort(items, {}, [&](const Item& item) {
    const auto waited = static_cast<float>(item.delivery->waited(sequence));
    return std::pair(-waited / (1 + item.distance_m / kNearM), item.delivery);
  });
}

}  // namespace hordewire
