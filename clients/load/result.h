#pragma once

#include <string>
#include <vector>

#include "clients/load/plan.h"
#include "clients/load/tally.h"
#include "proto/schema/json.h"

namespace hordewire {

inline constexpr double kMostTesterLagMs = 50;

/// Running totals at one moment of a run. Two of them give the figures for the time between.
struct Reading {
  struct OfClient {
    std::string room;
    Client::Stats stats;
    /// This is absent for a bot that does not decode.
    std::optional<size_t> agents_in_view;
  };

  /// The time since the first bot joined.
  double seconds = 0;
  Tally tally;
  /// Within each room, the clients are in the order of joining.
  std::vector<OfClient> clients;
  size_t connected = 0;
  Histogram tick_seconds;
  Histogram late_seconds;
  uint64_t dropped_ticks = 0;
  double network_cpu_seconds = 0;
  Histogram tester_lag_seconds;
  double tester_cpu_seconds = 0;
};

/// The figures that thresholds can name.
OrderedJson figures_between(const Reading& from, const Reading& to);
/// Requires readings of the same clients.
OrderedJson clients_between(const Reading& from, const Reading& to);
OrderedJson describe(const LoadPlan& plan);

/// Why the tester itself held a run back, or nothing.
std::string tester_complaint(const OrderedJson& figures);

}  // namespace hordewire
