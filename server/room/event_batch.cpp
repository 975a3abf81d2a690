#include "server/room/event_batch.h"

#include <google/protobuf/reflection.h>

#include "base/assert.h"
#include "hordewire/v1/stream.pb.h"
#include "proto/schema/json.h"
#include "proto/wire/bytes.h"

namespace hordewire {
namespace {

const v1::AgentEvent* agent_event_of(const v1::Event& event) {
  const Field& kind = *v1::Event::descriptor()->FindFieldByNumber(event.kind_case());
  if (kind.message_type() != v1::AgentEvent::descriptor()) return nullptr;
  return &static_cast<const v1::AgentEvent&>(child_of(event, kind, 0));
}

/// Requires an event that lists ids.
google::protobuf::MutableRepeatedFieldRef<uint32_t> ids_of(v1::Event& event) {
  Message& body = *v1::Event::GetReflection()->MutableMessage(
      &event, v1::Event::descriptor()->FindFieldByNumber(event.kind_case()));
  return body.GetReflection()->GetMutableRepeatedFieldRef<uint32_t>(
      &body, body.GetDescriptor()->FindFieldByName("ids"));
}

}  // namespace

v1::Event EventBatch::Listing::with(const std::vector<uint32_t>& some) const {
  v1::Event event = bare;
  ids_of(event).MergeFrom(some);
  return event;
}

void append_event(const v1::Event& event, EventFormat format, std::string& out) {
  if (format == EventFormat::kJson) {
    append_json(event, out);
    out += ',';
    return;
  }
  out += field_head(v1::Events::kEventsFieldNumber, event.ByteSizeLong());
  out += event.SerializeAsString();
}

void EventBatch::Encoding::add(const v1::Event& event, EventFormat format) {
  append_event(event, format, bytes);
  starts.push_back(bytes.size());
}

std::string_view EventBatch::Encoding::item(size_t entry) const {
  return std::string_view(bytes).substr(starts[entry], starts[entry + 1] - starts[entry]);
}

EventBatch::EventBatch(uint32_t epoch, std::vector<v1::Event> events,
                       std::map<uint64_t, std::vector<Vec2>> places, TargetPlaces targets)
    : epoch_(epoch), targets_(std::move(targets)) {
  HORDEWIRE_REQUIRE(!events.empty());
  entries_.reserve(events.size());
  for (v1::Event& event : events) {
    protobuf_.add(event, EventFormat::kProtobuf);
    kinds_ |= uint64_t{1} << event.kind_case();
    Entry& entry = entries_.emplace_back(Entry{event.seq(), event.kind_case()});
    if (const v1::AgentEvent* about = agent_event_of(event)) {
      entry.place = {to_vec2(about->position()), to_vec2(about->position())};
      entry.target = about->target();
      continue;
    }
    const auto stood = places.find(event.seq());
    if (stood == places.end()) continue;
    if (event.has_fired() || event.has_projectile_ended()) {
      entry.place = {stood->second.front(), stood->second.back()};
      ids_ += event.projectile_ended().hit_size();
      continue;
    }
    Listing listing{.places = std::move(stood->second)};
    const auto ids = ids_of(event);
    for (int i = 0; i < ids.size(); ++i) listing.ids.push_back(ids.Get(i));
    ids.Clear();
    listing.bare = event;
    ids_ += listing.ids.size();
    entry.listing = std::make_unique<const Listing>(std::move(listing));
  }
}

size_t EventBatch::memory_bytes() const {
  constexpr size_t kBytesForAnEntry = 256;
  constexpr size_t kBytesForAnId = 40;
  return entries_.size() * kBytesForAnEntry + ids_ * kBytesForAnId +
         targets_.size() * sizeof(TargetPlace);
}

std::string_view EventBatch::encoded(size_t entry, EventFormat format) const {
  if (format == EventFormat::kProtobuf) return protobuf_.item(entry);
  std::call_once(json_made_, [this] {
    Encoding json;
    v1::Events one;
    for (size_t i = 0; i < entries_.size() && parse_message(protobuf_.item(i), one); ++i)
      json.add(one.events(0), EventFormat::kJson);
    json_ = std::move(json);
  });
  return json_.item(entry);
}

SharedBlock EventBatch::framed() const {
  std::call_once(framed_made_, [this] {
    v1::Events tail;
    tail.set_epoch(epoch_);
    tail.set_next_after(last_seq());
    framed_ = frame_server_message(as_field(v1::ServerMessage::kEventsFieldNumber,
                                            protobuf_.bytes + tail.SerializeAsString()));
  });
  return framed_;
}

}  // namespace hordewire
