#include "server/hub/event_log.h"

#include "proto/base/text.h"
#include "proto/schema/validate.h"

namespace hordewire {
namespace {

Result<uint64_t> kinds_of(const v1::EventFilter& filter) {
  const auto& choice = *v1::Event::descriptor()->FindOneofByName("kind");
  std::vector<std::string> names(choice.field_count());
  for (int i = 0; i < choice.field_count(); ++i) names[i] = choice.field(i)->name();
  uint64_t kinds = 0;
  for (const std::string& name : filter.kinds()) {
    const auto found = std::ranges::find(names, lower_case(name));
    if (found == names.end())
      return invalid("kinds", "unknown event " + in_quotes(name) + suggestion(name, names));
    kinds |= uint64_t{1} << choice.field(static_cast<int>(found - names.begin()))->number();
  }
  return kinds == 0 ? UINT64_MAX : kinds;
}

const v1::AgentEvent* agent_event_of(const v1::Event& event) {
  const Field* kind = v1::Event::descriptor()->FindFieldByNumber(event.kind_case());
  if (kind->message_type() != v1::AgentEvent::descriptor()) return nullptr;
  return &static_cast<const v1::AgentEvent&>(v1::Event::GetReflection()->GetMessage(event, kind));
}

/// The part of an event that a player is told.
std::optional<v1::Event> as_witnessed(const v1::Event& event, const EventBatch& batch,
                                      const std::string& own, const Disc& view) {
  if (event.has_profile_changed()) return event;
  if (const v1::AgentEvent* about = agent_event_of(event)) {
    const bool seen = about->target() == own || view.contains(to_vec2(about->position()));
    return seen ? std::optional(event) : std::nullopt;
  }
  const auto places = batch.places.find(event.seq());
  if (places == batch.places.end()) return {};
  const auto& all = event.has_spawned() ? event.spawned().ids() : event.despawned().ids();
  google::protobuf::RepeatedField<uint32_t> ids;
  for (int i = 0; i < all.size(); ++i) {
    if (view.contains(places->second[i])) ids.Add(all[i]);
  }
  if (ids.empty()) return {};
  v1::Event part = event;
  *(part.has_spawned() ? part.mutable_spawned()->mutable_ids()
                       : part.mutable_despawned()->mutable_ids()) = ids;
  return part;
}

}  // namespace

void EventLog::append(EventBatch batch) {
  constexpr size_t kBytesForAnEvent = 192;
  size_t bytes =
      batch.events.size() * kBytesForAnEvent + batch.targets.size() * sizeof(TargetPlace);
  for (const auto& [seq, places] : batch.places)
    bytes += places.size() * (sizeof(Vec2) + sizeof(uint32_t));
  newest_ = batch.events.back().seq();
  bytes_ += bytes;
  batches_.push_back({std::move(batch), bytes});
  while (batches_.size() > 1 && (newest_ - dropped_ > kMaxEvents || bytes_ > kMaxBytes)) {
    dropped_ = batches_.front().events.back().seq();
    bytes_ -= batches_.front().bytes;
    batches_.pop_front();
  }
}

Result<EventCursor> EventLog::open(const v1::EventFilter& filter, bool live) const {
  if (auto fault = validate(filter)) return *fault;
  const Result<uint64_t> kinds = kinds_of(filter);
  if (!kinds) return kinds.fault();
  if ((filter.epoch() != 0 && filter.epoch() != epoch_) || filter.after() > newest_) {
    return EventCursor{*kinds, dropped_, true};
  }
  return EventCursor{*kinds, filter.has_after() ? filter.after() : live ? newest_ : dropped_};
}

v1::Events EventLog::read(EventCursor& cursor, const Witness* witness) const {
  v1::Events page;
  page.set_epoch(epoch_);
  page.set_gap(std::exchange(cursor.gap, false) || cursor.after < dropped_);
  const auto last_seq = [](const Kept& kept) { return kept.events.back().seq(); };
  size_t items = 0;
  for (auto batch = std::ranges::upper_bound(batches_, cursor.after, {}, last_seq);
       batch != batches_.end() && items < kPageItems; cursor.after = last_seq(*batch++)) {
    const Disc view = witness ? witness->view(batch->targets) : Disc::everything();
    for (const v1::Event& event : batch->events) {
      ++cursor.events_passed;
      if (event.seq() <= cursor.after || !cursor.wants(event)) continue;
      cursor.ids_passed += event.spawned().ids_size() + event.despawned().ids_size();
      std::optional<v1::Event> told =
          witness ? as_witnessed(event, *batch, witness->target, view) : event;
      if (!told) continue;
      items += 1 + told->spawned().ids_size() + told->despawned().ids_size();
      *page.add_events() = std::move(*told);
    }
  }
  page.set_next_after(cursor.after);
  return page;
}

}  // namespace hordewire
