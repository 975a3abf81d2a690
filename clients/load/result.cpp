#include "clients/load/result.h"

#include <fmt/format.h>

#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

constexpr double kMostCores = 0.95;

double rounded(double value) { return std::round(value * 1000) / 1000; }

OrderedJson spread(auto quantile, double mean) {
  return {{"mean", rounded(mean)},          {"p50", rounded(quantile(0.5))},
          {"p90", rounded(quantile(0.9))},  {"p95", rounded(quantile(0.95))},
          {"p99", rounded(quantile(0.99))}, {"max", rounded(quantile(1))}};
}

/// Gives seconds as milliseconds, and metres as millimetres.
OrderedJson spread_milli(const Histogram& from, Histogram to) {
  to.add(from, -1);
  return spread([&](double share) { return 1000 * to.quantile(share); },
                1000 * to.sum / std::max(static_cast<double>(to.count()), 1.0));
}

OrderedJson spread_of(std::vector<double> values) {
  if (values.empty()) values.push_back(0);
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  return spread(
      [&](double share) { return values[static_cast<size_t>(std::ceil(share * count)) - 1]; },
      std::reduce(values.begin(), values.end()) / count);
}

double seconds_between(const Reading& from, const Reading& to) {
  return std::max(to.seconds - from.seconds, 1e-3);
}

Client::Stats stats_at(const Reading& reading, size_t client) {
  return client < reading.clients.size() ? reading.clients[client].stats : Client::Stats();
}

double kbit_per_s(const Reading& from, const Reading& to, size_t client) {
  return 8e-3 *
         static_cast<double>(stats_at(to, client).bytes_received -
                             stats_at(from, client).bytes_received) /
         seconds_between(from, to);
}

}  // namespace

OrderedJson figures_between(const Reading& from, const Reading& to) {
  std::vector<double> rates;
  std::vector<double> views;
  uint64_t reconnects = 0;
  size_t on_udp = 0;
  for (size_t i = 0; i < to.clients.size(); ++i) {
    const Reading::OfClient& client = to.clients[i];
    if (client.stats.frames > 0) rates.push_back(kbit_per_s(from, to, i));
    if (client.agents_in_view) views.push_back(static_cast<double>(*client.agents_in_view));
    reconnects += client.stats.reconnects;
    on_udp += client.stats.transport == v1::TRANSPORT_UDP ? 1 : 0;
  }
  const double seconds = seconds_between(from, to);
  // Faults count from the very start.
  return {{"seconds", rounded(seconds)},
          {"clients", to.connected},
          {"clients_on_udp", on_udp},
          {"tick_ms", spread_milli(from.tick_seconds, to.tick_seconds)},
          {"lateness_ms", spread_milli(from.late_seconds, to.late_seconds)},
          {"dropped_ticks", to.dropped_ticks - from.dropped_ticks},
          {"command_ms", spread_milli(from.tally.command_seconds, to.tally.command_seconds)},
          {"state_age_ms", spread_milli(from.tally.state_age_seconds, to.tally.state_age_seconds)},
          {"kbit_per_s", spread_of(rates)},
          {"drawn_error_mm", spread_milli(from.tally.drawn_error_m, to.tally.drawn_error_m)},
          {"agents_in_view", spread_of(views)},
          {"network_cores", rounded((to.network_cpu_seconds - from.network_cpu_seconds) / seconds)},
          {"commands", to.tally.command_seconds.count() - from.tally.command_seconds.count()},
          {"shots", to.tally.shots - from.tally.shots},
          {"hits", to.tally.hits - from.tally.hits},
          {"agents_checked", to.tally.agents_checked},
          {"mismatches", to.tally.mismatches},
          {"errors", to.tally.error_count()},
          {"reconnects", reconnects},
          {"tester_lag_ms", spread_milli(from.tester_lag_seconds, to.tester_lag_seconds)},
          {"tester_cores", rounded((to.tester_cpu_seconds - from.tester_cpu_seconds) / seconds)}};
}

OrderedJson clients_between(const Reading& from, const Reading& to) {
  OrderedJson list = OrderedJson::array();
  for (size_t i = 0; i < to.clients.size(); ++i) {
    const auto& [room, stats, agents] = to.clients[i];
    list.push_back({{"room", room},
                    {"transport", stats.frames == 0                      ? "none"
                                  : stats.transport == v1::TRANSPORT_UDP ? "udp"
                                                                         : "tcp"},
                    {"kbit_per_s", rounded(kbit_per_s(from, to, i))},
                    {"frames", stats.frames},
                    {"frames_lost", stats.frames_lost},
                    {"agents_in_view", agents ? OrderedJson(*agents) : OrderedJson()}});
  }
  return list;
}

OrderedJson describe(const LoadPlan& plan) {
  return {{"server", plan.connection.server},
          {"rooms", plan.rooms},
          {"agents", plan.agents},
          {"clients", plan.clients},
          {"players", plan.player_count()},
          {"doors", plan.doors},
          {"seconds", plan.seconds},
          {"ramp_seconds", plan.ramp()},
          {"decode_percent", plan.decode_percent},
          {"loss_percent", plan.loss_percent},
          {"rtt_ms", plan.rtt_ms},
          {"view_radius", plan.view_radius},
          {"transport",
           short_name(*v1::Transport_descriptor()->FindValueByNumber(plan.connection.transport))},
          {"encoding",
           short_name(*v1::Encoding_descriptor()->FindValueByNumber(plan.connection.encoding))},
          {"max_kbps", plan.connection.max_kbps},
          {"tls", plan.connection.tls || !plan.connection.ca_file.empty()}};
}

std::string tester_complaint(const OrderedJson& figures) {
  const double lag_ms = figures["tester_lag_ms"]["p95"];
  const double cores = figures["tester_cores"];
  if (lag_ms <= kMostTesterLagMs && cores <= kMostCores) return "";
  return fmt::format(
      "the tester itself fell behind (its timers ran {:.0f} ms late at p95, on {:.2f} of a core), "
      "so these figures "
      "say little about the server; lower --decode or --clients, or run it on another machine",
      lag_ms, cores);
}

}  // namespace hordewire
