#include "server/http/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <ctime>

namespace hordewire {
namespace {

using prometheus::MetricType;
using Labels = std::vector<prometheus::ClientMetric::Label>;

/// Collects samples, each into the family that was begun last.
class Sheet {
 public:
  void begin(std::string name, MetricType type, std::string help) {
    families_.push_back({std::move(name), std::move(help), type, {}});
  }
  void add(Labels labels, auto value) {
    prometheus::ClientMetric& sample = next(std::move(labels));
    sample.gauge.value = sample.counter.value = static_cast<double>(value);
  }
  // A bucket for each doubling is enough for a dashboard.
  void add(Labels labels, const Histogram& value) {
    prometheus::ClientMetric::Histogram& out = next(std::move(labels)).histogram;
    out.sample_sum = value.sum;
    for (size_t i = 0; i < Histogram::kBuckets; ++i) {
      out.sample_count += value.counts[i];
      const double bound = Histogram::bound(i);
      if (i % Histogram::kBucketsInOctave == 0 && bound > 1e-4 && bound < 3)
        out.bucket.push_back({out.sample_count, bound});
    }
    out.bucket.push_back({out.sample_count, Rect::kInfinity});
  }
  std::string text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  prometheus::ClientMetric& next(Labels labels) {
    prometheus::ClientMetric& sample = families_.back().metric.emplace_back();
    sample.label = std::move(labels);
    return sample;
  }

  std::vector<prometheus::MetricFamily> families_;
};

void add_rooms(const std::vector<Metrics::OfRoom>& rooms, Sheet& sheet) {
  using Room = const Metrics::OfRoom&;
  const auto each = [&](const char* name, MetricType type, const char* help, auto value) {
    sheet.begin(name, type, help);
    for (Room room : rooms) sheet.add({{"room", room.name}}, value(room));
  };
  each("hordewire_agents", MetricType::Gauge, "Living agents.",
       [](Room r) { return r.stats.agents; });
  each("hordewire_clients", MetricType::Gauge, "Connections in the room.",
       [](Room r) { return r.clients; });
  each("hordewire_tick_interval_seconds", MetricType::Gauge, "The time from one tick to the next.",
       [](Room r) { return 1.0 / r.stats.tick_hz; });
  each("hordewire_ticks_total", MetricType::Counter, "Ticks run.",
       [](Room r) { return r.stats.tick; });
  each("hordewire_dropped_ticks_total", MetricType::Counter,
       "Ticks skipped because the room fell behind.", [](Room r) { return r.stats.dropped_ticks; });
  each("hordewire_encoded_blocks_total", MetricType::Counter,
       "Blocks encoded for the stream, each once for all who get it.",
       [](Room r) { return r.blocks_encoded; });
  each("hordewire_disk_failing", MetricType::Gauge,
       "1 while the room's disk is full, behind or failing.",
       [](Room r) { return r.stats.disk_is_failing ? 1 : 0; });
  each("hordewire_tick_seconds", MetricType::Histogram, "How long a tick took, with its snapshot.",
       [](Room r) { return r.stats.tick_seconds; });
  each("hordewire_tick_lateness_seconds", MetricType::Histogram,
       "How long after its time a tick began.", [](Room r) { return r.stats.late_seconds; });
  sheet.begin("hordewire_tick_phase_seconds_total", MetricType::Counter,
              "Time in each phase of the tick.");
  for (Room room : rooms) {
    for (size_t i = 0; i < kPhaseNames.size(); ++i) {
      sheet.add({{"room", room.name}, {"phase", kPhaseNames[i]}}, room.stats.phase_seconds[i]);
    }
  }
}

void add_traffic(const Counters& counters, Sheet& sheet) {
  sheet.begin("hordewire_connections", MetricType::Gauge, "Open TCP connections of every kind.");
  sheet.add({}, counters.connections);
  sheet.begin("hordewire_sent_bytes_total", MetricType::Counter, "Payload sent.");
  sheet.add({{"transport", "tcp"}}, counters.tcp.sent_bytes);
  sheet.add({{"transport", "udp"}}, counters.udp.sent_bytes);
  sheet.begin("hordewire_received_bytes_total", MetricType::Counter, "Payload received.");
  sheet.add({{"transport", "tcp"}}, counters.tcp.received_bytes);
  sheet.add({{"transport", "udp"}}, counters.udp.received_bytes);
  sheet.begin("hordewire_requests_total", MetricType::Counter,
              "Requests, by how they were answered.");
  for (int code = 0; code < v1::ErrorCode_ARRAYSIZE; ++code) {
    const std::string name =
        code == 0 ? "ok" : short_name(*v1::ErrorCode_descriptor()->FindValueByNumber(code));
    sheet.add({{"code", name}}, counters.replies[code]);
  }
  sheet.begin("hordewire_drops_total", MetricType::Counter,
              "Datagrams and connections that were let go.");
  for (const auto& [reason, count] : counters.drops)
    sheet.add({{"reason", std::string(reason)}}, count);
}

}  // namespace

Metrics Metrics::take(Hub& hub) {
  Metrics metrics{.counters = hub.counters,
                  .stuck_rooms = hub.rooms().count_stuck(),
                  .failed_rooms = hub.rooms().count_failed(),
                  .memory_bytes = hub.host().memory_bytes(),
                  .network_cpu_seconds = hub.host().network_cpu_seconds(),
                  .cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC};
  for (const auto& [name, channel] : hub.rooms().all())
    metrics.rooms.push_back(
        {name, channel->stats(), channel->clients(), channel->blocks_encoded()});
  return metrics;
}

std::string Metrics::text() const {
  Sheet sheet;
  sheet.begin("hordewire_rooms", MetricType::Gauge, "Open rooms.");
  sheet.add({}, rooms.size());
  sheet.begin("hordewire_troubled_rooms", MetricType::Gauge,
              "Rooms that are stuck or have failed.");
  sheet.add({{"trouble", "stuck"}}, stuck_rooms);
  sheet.add({{"trouble", "failed"}}, failed_rooms);
  add_rooms(rooms, sheet);
  add_traffic(counters, sheet);
  sheet.begin("hordewire_network_cpu_seconds_total", MetricType::Counter,
              "CPU time on sockets, sessions and the stream.");
  sheet.add({}, network_cpu_seconds);
  sheet.begin("process_resident_memory_bytes", MetricType::Gauge, "Memory that the process holds.");
  sheet.add({}, memory_bytes);
  sheet.begin("process_cpu_seconds_total", MetricType::Counter,
              "CPU time that the process has used.");
  sheet.add({}, cpu_seconds);
  return sheet.text();
}

}  // namespace hordewire
