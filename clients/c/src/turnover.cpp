#include "clients/c/src/turnover.h"

#include <algorithm>

namespace hordewire::capi {

void Turnover::note_appearance(const Client::Agent& agent, int32_t cause) {
  note(agent, true, cause, 0);
}

void Turnover::note_departure(const Client::Agent& agent, int32_t cause, uint32_t reason) {
  note(agent, false, cause, reason);
}

void Turnover::note(const Client::Agent& agent, bool has_appeared, int32_t cause, uint32_t reason) {
  constexpr size_t kLeastLimit = 1 << 18;
  if (changes_.size() >= std::max(limit_, kLeastLimit)) {
    sum_up(false);
    limit_ = 2 * changes_.size();
  }
  const hw_agent flat{agent.id,
                      agent.x,
                      agent.y,
                      agent.z,
                      agent.facing_deg,
                      agent.health,
                      static_cast<uint32_t>(agent.state),
                      agent.profile,
                      agent.user_data};
  changes_.push_back({flat, noted_++, has_appeared, cause, reason});
}

void Turnover::sum_up(bool keeps_passers_by) {
  std::ranges::sort(changes_, {},
                    [](const Change& change) { return std::pair(change.agent.id, change.order); });
  size_t kept = 0;
  for (size_t begin = 0, end = 0; begin < changes_.size(); begin = end) {
    const Change first = changes_[begin];
    while (end < changes_.size() && changes_[end].agent.id == first.agent.id) ++end;
    const Change last = changes_[end - 1];
    const bool has_passed_by = keeps_passers_by && first.has_appeared && !last.has_appeared;
    if (has_passed_by) changes_[kept++] = first;
    if (has_passed_by || first.has_appeared == last.has_appeared) changes_[kept++] = last;
  }
  changes_.resize(kept);
}

void Turnover::publish() {
  sum_up(true);
  appearances_.clear();
  departures_.clear();
  for (const Change& change : changes_) {
    change.has_appeared ? appearances_.push_back({change.agent, change.cause})
                        : departures_.push_back({change.agent, change.cause, change.reason});
  }
  changes_.clear();
  limit_ = 0;
}

}  // namespace hordewire::capi
