#include <fmt/format.h>

#include "base/text.h"
#include "clients/load/report.h"

namespace hordewire {

std::string verdict_of(const OrderedJson& result) {
  if (result.value("interrupted", false)) return "interrupted";
  if (result.value("mismatches", 0) > 0) return "failed";
  return result["tester_behind"] != "" ? "inconclusive"
         : result["passed"] == true    ? "passed"
                                       : "failed";
}

std::string progress_line(const OrderedJson& second) {
  const auto p99 = [&](const char* name) { return second[name]["p99"].get<double>(); };
  return fmt::format(
      "{:6.1f} s {:<7} {:5} clients  p99: tick {:5.1f}, command {:5.1f}, age {:4.0f} ms  {:4.0f} "
      "kbit/s, {:3.0f} mm off  {} dropped",
      second["at"].get<double>(), second["phase"].get<std::string>(),
      second["clients"].get<size_t>(), p99("tick_ms"), p99("command_ms"), p99("state_age_ms"),
      second["kbit_per_s"]["mean"].get<double>(), p99("drawn_error_mm"),
      second["dropped_ticks"].get<size_t>());
}

std::string summary_text(const OrderedJson& result) {
  std::string text = fmt::format("{:<16}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}\n", "", "mean", "p50",
                                 "p90", "p95", "p99", "max");
  std::string counts;
  for (const auto& [name, value] : result.items()) {
    if (value.is_number()) counts += fmt::format("{:<16}{:>10}\n", name, value.dump());
    if (!value.is_object() || !value.contains("p99")) continue;
    text += fmt::format("{:<16}", name);
    for (const OrderedJson& figure : value) text += fmt::format("{:>10.1f}", figure.get<double>());
    text += "\n";
  }
  text += "\n" + counts + "\n";
  for (const auto& [message, times] : result["error_messages"].items())
    text += fmt::format("{} × {}\n", times.dump(), printable(message));
  for (const OrderedJson& one : result["thresholds"]) {
    text += fmt::format("{:<7}{}  ({})\n", one["passed"] == true ? "ok" : "MISSED",
                        one["threshold"].get<std::string>(), one["value"].dump());
  }
  if (result.contains("capacity")) {
    text += fmt::format("capacity: {} {} in each room\n", result["capacity"]["count"].dump(),
                        result["capacity"]["of"].get<std::string>());
  }
  if (result["tester_behind"] != "") text += result["tester_behind"].get<std::string>() + "\n";
  return text + verdict_of(result) + "\n";
}

}  // namespace hordewire
