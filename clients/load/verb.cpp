#include "clients/load/verb.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <iterator>

#include "base/limits.h"
#include "base/program.h"
#include "clients/cli/stop.h"
#include "clients/load/capacity.h"
#include "clients/load/own_server.h"
#include "clients/load/report.h"
#include "clients/load/run.h"

namespace hordewire {
namespace {

constexpr int kExitTesterBehind = 3;
constexpr size_t kSpareDescriptors = 64;

Result<std::string> read_signing_key(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return invalid(printable(path), "cannot be read (--key-file or HORDEWIRE_KEY_FILE)");
  std::string key(kMaxTextBytes, 0);
  key.resize(file.read(key.data(), kMaxTextBytes).gcount());
  if (key.starts_with("\xef\xbb\xbf")) key.erase(0, 3);
  key.erase(0, key.find_first_not_of(" \t\r\n"));
  key.erase(key.find_last_not_of(" \t\r\n") + 1);
  return key.empty() ? Result<std::string>(invalid(path, "holds no key")) : key;
}

Result<std::vector<Threshold>> read_thresholds(const LoadFlags& flags) {
  std::vector<std::string> texts = flags.thresholds;
  if (texts.empty() && !flags.find_capacity.empty()) {
    texts = {"dropped_ticks==0", "lateness_ms.p99<33"};
    // Only bots that decode know how old the state is.
    if (flags.plan.decode_percent > 0)
      texts.push_back("state_age_ms.p99<" +
                      std::to_string(std::lround(300 + 2 * flags.plan.rtt_ms)));
  }
  texts.insert(texts.end(), {"mismatches==0", "errors==0"});
  std::vector<Threshold> thresholds;
  for (const std::string& text : texts) {
    const Result<Threshold> threshold = Threshold::parse(text);
    if (!threshold) return threshold.fault();
    thresholds.push_back(*threshold);
  }
  return thresholds;
}

/// Returns how many connections all rooms together may have. Each takes two sockets.
size_t most_connections() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<size_t>(kMostLoadClients, (limit.rlim_cur - kSpareDescriptors) / 2);
}

Result<OrderedJson> run_once(const LoadFlags& flags, std::span<const Threshold> thresholds) {
  LoadPlan plan = flags.plan;
  std::unique_ptr<OwnServer> server;
  if (plan.connection.server.empty()) {
    auto started =
        OwnServer::start(flags.key_file, plan.rooms, 2 * plan.rooms * (plan.clients + 1) + 8);
    if (!started) return started.fault();
    server = std::move(*started);
    plan.connection.server = server->address();
  }
  const auto show = [&](const OrderedJson& second) {
    if (!flags.quiet) fmt::print(stderr, "{}\n", progress_line(second));
  };
  return run_load(plan, thresholds, {show, Stop::interrupted});
}

/// The result is that of the largest run that passed, or else of the last.
Result<OrderedJson> find_capacity(LoadFlags flags, std::span<const Threshold> thresholds) {
  const bool of_agents = flags.find_capacity == "agents";
  size_t& count = of_agents ? flags.plan.agents : flags.plan.clients;
  CapacitySearch search(count, of_agents ? kMaxAgents : most_connections() / flags.plan.rooms - 1);
  OrderedJson shown;
  OrderedJson runs = OrderedJson::array();
  std::string limit_of_tester;
  while (search.next() && (shown.is_null() || !Stop::interrupted())) {
    count = *search.next();
    Result<OrderedJson> result = run_once(flags, thresholds);
    // A server that is full says so, and that is an answer.
    if (!result && (shown.is_null() || result.fault().code != FaultCode::kUnavailable))
      return result;
    const std::string verdict = !result               ? "failed"
                                : Stop::interrupted() ? "inconclusive"
                                                      : verdict_of(*result);
    fmt::print(stderr, "{} {}: {}\n", count, flags.find_capacity, verdict);
    runs.push_back({{"count", count}, {"verdict", verdict}});
    if (verdict != "passed") limit_of_tester = result ? (*result)["tester_behind"] : "";
    if (result && (verdict == "passed" || search.best() == 0)) shown = std::move(*result);
    search.record(verdict == "passed");
  }
  shown["tester_behind"] = limit_of_tester;
  shown["capacity"] = {{"of", flags.find_capacity}, {"count", search.best()}, {"runs", runs}};
  return shown;
}

}  // namespace

int test_load(LoadFlags flags) {
  const Result<std::vector<Threshold>> thresholds = read_thresholds(flags);
  if (!thresholds) return exit_code(thresholds.fault());
  if (const size_t most = most_connections(); flags.plan.rooms * (flags.plan.clients + 1) > most) {
    return exit_code(invalid(
        "--clients",
        fmt::format("with one more for each room, all rooms together may have {} here", most)));
  }
  if (!flags.key_file.empty()) {
    Result<std::string> key = read_signing_key(flags.key_file);
    if (!key) return exit_code(key.fault());
    flags.plan.key = std::move(*key);
  }
  OutputFile json;
  OutputFile html;
  if (auto fault = flags.json == "-" ? std::nullopt : json.open(flags.json))
    return exit_code(fault);
  if (auto fault = html.open(flags.html)) return exit_code(fault);

  const Stop stop(0);
  const Result<OrderedJson> result = flags.find_capacity.empty()
                                         ? run_once(flags, *thresholds)
                                         : find_capacity(flags, *thresholds);
  if (!result) return exit_code(result.fault());
  fmt::print("{}", flags.json == "-" ? to_text(*result) + "\n" : summary_text(*result));
  if (json) json.stream() << to_text(*result) << "\n";
  if (html) html.stream() << report_html(*result);
  for (OutputFile* file : {&json, &html}) {
    if (auto fault = file->close()) return exit_code(fault);
  }
  if (Stop::interrupted())
    return exit_code(Fault{FaultCode::kUnavailable, "", "interrupted, so the run is not whole"});
  const std::string verdict = verdict_of(*result);
  return verdict == "passed" ? 0 : verdict == "inconclusive" ? kExitTesterBehind : kExitFailure;
}

}  // namespace hordewire
