#include "server/hub/event_page.h"

#include <fmt/format.h>

#include "proto/schema/json.h"
#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

/// Appends the event with only those of its ids that stood in view, unless there are none.
void append_seen(const EventBatch::Listing& listing, const Disc& view, EventFormat format,
                 std::string& out) {
  std::vector<uint32_t> seen;
  for (size_t i = 0; i < listing.ids.size(); ++i) {
    if (view.contains(listing.places[i])) seen.push_back(listing.ids[i]);
  }
  if (!seen.empty()) append_event(listing.with(seen), format, out);
}

}  // namespace

bool EventPage::is_one_whole_batch() const {
  return parts.size() == 1 && !target && !gap && (parts[0].batch->kinds() & ~kinds) == 0 &&
         after < parts[0].batch->entries().front().seq && next_after == parts[0].batch->last_seq();
}

bool EventPage::is_light(EventFormat format) const {
  constexpr size_t kLightAsJson = 32;
  constexpr size_t kLightToSift = 1024;
  constexpr size_t kLightToShare = 16'384;
  if (format == EventFormat::kJson) return weight <= kLightAsJson;
  return weight <= (is_one_whole_batch() ? kLightToShare : kLightToSift);
}

void EventPage::append_events(EventFormat format, std::string& out) const {
  for (const auto& [batch, view] : parts) {
    for (size_t i = 0; i < batch->entries().size(); ++i) {
      const EventBatch::Entry& entry = batch->entries()[i];
      if (entry.seq <= after || (kinds >> entry.kind & 1) == 0) continue;
      if (!target || entry.kind == v1::Event::kProfileChanged ||
          entry.kind == v1::Event::kObstacleBroken ||
          (entry.place &&
           (entry.target == *target || view.contains(entry.place->nearest(view.center))))) {
        out += batch->encoded(i, format);
      } else if (entry.listing) {
        append_seen(*entry.listing, view, format, out);
      }
    }
  }
}

SharedBlock EventPage::framed() const {
  if (is_one_whole_batch()) return parts[0].batch->framed();
  std::string fields;
  append_events(EventFormat::kProtobuf, fields);
  if (fields.empty() && !gap) return nullptr;
  v1::Events tail;
  tail.set_gap(gap);
  tail.set_epoch(epoch);
  tail.set_next_after(next_after);
  fields += tail.SerializeAsString();
  return frame_server_message(as_field(v1::ServerMessage::kEventsFieldNumber, fields));
}

EventPage::Text EventPage::text() const {
  std::string json = R"({"events":[)";
  append_events(EventFormat::kJson, json);
  const bool has_news = gap || json.ends_with(',');
  close_json(']', json);
  json += fmt::format(R"(,"gap":{},"epoch":{},"next_after":{}}})", gap, epoch, next_after);
  return {std::move(json), has_news};
}

}  // namespace hordewire
