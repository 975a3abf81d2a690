#pragma once

#include "hordewire/store/v1/store.pb.h"
#include "sim/commands/name_registry.h"
#include "sim/commands/reply_allowance.h"
#include "sim/rewind/lag_compensation.h"

namespace hordewire {

/// Whom each of a request's `damage` commands with `at_tick` has hit. The past is not stored, so a
/// journal keeps this with the request, and a replay goes by it.
using RewoundHits = google::protobuf::RepeatedPtrField<store::v1::Hits>;

inline bool is_rewound(const v1::Damage& damage) {
  return damage.has_at_tick() || damage.ray().has_at_tick();
}
/// Returns the most ids that it can add to `RewoundHits`, in a crowd of so many.
size_t most_rewound_hits(const v1::Damage& damage, size_t agents);

/// Applies the `damage` commands of one request, each of which has passed a `Validator`.
class DamageDealer {
 public:
  /// What `hits` holds already is taken in place of a search. The rest is added to it.
  DamageDealer(LagCompensation& lag_compensation, RewoundHits& hits)
      : lag_compensation_(lag_compensation), hits_(hits) {}

  void deal(World& world, const NameRegistry& registry, const v1::Damage& damage,
            ReplyAllowance& allowance, v1::DamageResult& result);

 private:
  std::vector<uint32_t> find_hit(const World& world, const NameRegistry& registry,
                                 const v1::Damage& damage) const;

  LagCompensation& lag_compensation_;
  RewoundHits& hits_;
  int next_rewound_ = 0;
};

}  // namespace hordewire
