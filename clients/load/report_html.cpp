#include <fmt/format.h>

#include "base/text.h"
#include "clients/load/report.h"

namespace hordewire {
namespace {

constexpr std::string_view kStyle = R"(
body{margin:0 auto;max-width:1120px;padding:24px;background:#14171c;color:#dfe3ea;font:15px/1.45 system-ui,sans-serif}
h1{font-size:26px;margin:0}h2{font-size:15px;margin:0 0 8px}p{color:#9aa3b2}
.passed{color:#5fd38d}.failed{color:#f0705f}.inconclusive{color:#f2a541}
main{display:grid;gap:16px;grid-template-columns:repeat(auto-fit,minmax(min(100%,420px),1fr))}
section{background:#1c2129;border-radius:8px;padding:14px;overflow-x:auto}
table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}
td,th{padding:2px 6px;text-align:right}td:first-child,th:first-child{text-align:left}th{color:#9aa3b2;font-weight:400}
svg{width:100%;font-size:11px;fill:#9aa3b2}polyline{fill:none;stroke-width:2;stroke-linejoin:round}
)";
constexpr std::array kColors{"#4cc9f0", "#f2a541"};
constexpr double kLeft = 44;
constexpr double kWidth = 460;
constexpr double kTop = 22;
constexpr double kHeight = 130;

std::string cell_text(const OrderedJson& value) {
  return xml_text(value.is_string() ? value.get<std::string>() : value.dump());
}

std::string section(std::string_view title, std::string_view content) {
  return fmt::format("<section><h2>{}</h2>{}</section>\n", title, content);
}

/// The least of 1, 2, 4 and 8 times a power of ten that is no less than `value`.
double round_top(double value) {
  const double power = std::pow(10, std::floor(std::log10(std::max(value, 1e-2))));
  for (const double step : {1, 2, 4, 8}) {
    if (step * power >= value) return step * power;
  }
  return 10 * power;
}

/// Each of `lines` is a path in a second's figures. The ramp is shaded.
std::string chart(std::string_view title, const OrderedJson& timeline,
                  const std::vector<std::string>& lines) {
  if (timeline.empty()) return "";
  const auto value_of = [](const OrderedJson& second, const std::string& line) {
    return second.at(OrderedJson::json_pointer("/" + line)).get<double>();
  };
  const double end = std::max(timeline.back()["at"].get<double>(), 1.0);
  double top = 0;
  double ramp = 0;
  for (const OrderedJson& second : timeline) {
    for (const std::string& line : lines) top = std::max(top, value_of(second, line));
    if (second["phase"] == "ramp") ramp = second["at"];
  }
  top = round_top(top);
  std::string svg = fmt::format(
      "<svg viewBox='0 0 520 176' role='img' aria-label='{}'><rect x='{}' y='{}' width='{:.1f}' "
      "height='{}' fill='#252b36'/>"
      "<text x='{}' y='170'>ramp</text><text x='{}' y='170' text-anchor='end'>{:g} s</text>",
      title, kLeft, kTop, kWidth * ramp / end, kHeight, kLeft, kLeft + kWidth, end);
  for (int i = 0; i <= 4; ++i) {
    svg += fmt::format(
        "<path d='M{0} {1}h{2}' stroke='#333b49'/><text x='{3}' y='{4}' "
        "text-anchor='end'>{5:g}</text>",
        kLeft, kTop + kHeight * (4 - i) / 4, kWidth, kLeft - 6, kTop + 4 + kHeight * (4 - i) / 4,
        top * i / 4);
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string points;
    for (const OrderedJson& second : timeline) {
      points += fmt::format("{:.1f},{:.1f} ", kLeft + kWidth * second["at"].get<double>() / end,
                            kTop + kHeight * (1 - value_of(second, lines[i]) / top));
    }
    svg += fmt::format(
        "<polyline points='{0}' stroke='{1}'/><text x='{2}' y='12' fill='{1}'>{3}</text>", points,
        kColors.at(i), kLeft + 110.0 * static_cast<double>(i),
        lines[i].substr(lines[i].find('/') + 1));
  }
  return section(title, svg + "</svg>");
}

std::string verdicts(const OrderedJson& result) {
  std::string rows;
  for (const OrderedJson& one : result["thresholds"]) {
    rows += fmt::format("<tr><td>{0}<td>{1}<td class='{2}'>{2}", cell_text(one["threshold"]),
                        cell_text(one["value"]), one["passed"] == true ? "passed" : "failed");
  }
  for (const auto& [message, times] : result["error_messages"].items())
    rows += fmt::format("<tr><td>{}<td>{}<td>", xml_text(message), times.dump());
  if (result.contains("capacity")) {
    for (const OrderedJson& run : result["capacity"]["runs"]) {
      rows += fmt::format("<tr><td>Tried {0} {1}<td><td class='{2}'>{2}", run["count"].dump(),
                          cell_text(result["capacity"]["of"]), cell_text(run["verdict"]));
    }
  }
  for (const auto& [name, value] : result["plan"].items())
    rows += fmt::format("<tr><th>{}<td>{}<td>", name, cell_text(value));
  return section("Thresholds and plan", "<table>" + rows + "</table>");
}

std::string figures(const OrderedJson& result) {
  std::string spreads = "<tr><th><th>mean<th>p50<th>p90<th>p95<th>p99<th>max";
  std::string counts;
  for (const auto& [name, value] : result.items()) {
    if (value.is_number()) counts += fmt::format("<tr><td>{}<td>{}", name, value.dump());
    if (!value.is_object() || !value.contains("p99")) continue;
    spreads += "<tr><td>" + name;
    for (const OrderedJson& figure : value)
      spreads += fmt::format("<td>{:.1f}", figure.get<double>());
  }
  return section("Figures", "<table>" + spreads + counts + "</table>");
}

}  // namespace

std::string report_html(const OrderedJson& result) {
  const OrderedJson& timeline = result["timeline"];
  return fmt::format(
             "<!doctype html>\n<html lang='en'><meta charset='utf-8'><meta name='viewport' "
             "content='width=device-width'>"
             "<title>hordewire load test</title><style>{0}</style>\n<h1>hordewire load test: <span "
             "class='{1}'>{1}</span></h1><p>{2}</p>\n<main>\n",
             kStyle, verdict_of(result), cell_text(result["tester_behind"])) +
         verdicts(result) + figures(result) +
         chart("Tick, ms", timeline, {"tick_ms/p50", "tick_ms/p99"}) +
         chart("Lateness of ticks, ms", timeline, {"lateness_ms/p50", "lateness_ms/p99"}) +
         chart("Command latency, ms", timeline, {"command_ms/p50", "command_ms/p99"}) +
         chart("Drawn error, mm", timeline, {"drawn_error_mm/p50", "drawn_error_mm/p99"}) +
         chart("Age of state, ms", timeline, {"state_age_ms/p50", "state_age_ms/p99"}) +
         chart("For each client, kbit/s", timeline, {"kbit_per_s/mean", "kbit_per_s/max"}) +
         chart("Clients", timeline, {"clients", "clients_on_udp"}) +
         chart("CPU, in cores", timeline, {"network_cores", "tester_cores"}) +
         chart("Dropped ticks", timeline, {"dropped_ticks"}) + "</main></html>\n";
}

}  // namespace hordewire
