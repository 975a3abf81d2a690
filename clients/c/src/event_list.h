#pragma once

#include <string>
#include <vector>

#include "hordewire/hordewire.h"
#include "hordewire/v1/events.pb.h"

namespace hordewire::capi {

/// Events as flat structs, whose memory is reused from one frame to the next.
class EventList {
 public:
  /// A game that does not poll loses what has gathered beyond these, and is told of a gap.
  static constexpr size_t kMostEvents = 1 << 18;
  static constexpr size_t kMostIds = 1 << 23;

  /// Takes at once what the events of a busy frame need, so that the first does not allocate.
  EventList();

  void add(const v1::Event& event);
  void add_gap();
  void clear();
  /// Points each event at its names and ids. Nothing may be added until it is cleared.
  void seal();
  const std::vector<hw_event>& items() const { return events_; }

 private:
  /// Where an event's names and ids start in the pools, which move as they grow.
  struct Offsets {
    size_t target = 0;
    size_t name = 0;
    size_t ids = 0;
    size_t killed = 0;
  };
  using Ids = google::protobuf::RepeatedField<uint32_t>;

  void describe(const v1::Event& event, hw_event& out);
  void describe(const v1::AgentEvent& event, hw_event& out);
  void describe(const v1::Fired& event, hw_event& out);
  void describe(const v1::ProjectileEnded& event, hw_event& out);
  void describe(const v1::ZoneEvent& event);
  void set_name(const std::string& name) { offsets_.back().name = keep(name); }
  void set_ids(const Ids& ids);
  size_t keep(const std::string& text);
  size_t keep(const Ids& ids);

  std::vector<hw_event> events_;
  std::vector<Offsets> offsets_;
  /// It starts with the empty name.
  std::vector<char> text_{'\0'};
  std::vector<uint32_t> ids_;
};

}  // namespace hordewire::capi
