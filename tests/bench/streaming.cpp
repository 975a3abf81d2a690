#include "base/prefetch.h"
#include "naive.pb.h"
#include "proto/schema/call.h"
#include "proto/wire/compact.h"
#include "server/replication/chunk_table.h"
#include "tests/bench/race.h"
#include "tests/bench/serving.h"
#include "tests/e2e/programs.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

constexpr size_t kStreamedAgents = 5000;

using Chunks = std::map<ChunkKey, Records>;

/// The chase's snapshots, sorted into chunks as the server does.
std::vector<Chunks> record_chase(ExecutorOptions executor_options, size_t count) {
  Scenario scenario(chase(kStreamedAgents), executor_options);
  scenario.run_ticks(kChaseStartTick);
  ChunkTable table;
  Snapshot snapshot;
  std::vector<Chunks> snapshots(count);
  for (Chunks& chunks : snapshots) {
    scenario.run_ticks(2);
    capture(scenario.world(), snapshot);
    ++snapshot.sequence;
    table.update(snapshot);
    for (const auto& [key, changed_at, chunk, size] : table.chunks()) {
      if (key.layer == Layer::kAgents) chunks[key] = chunk->records();
    }
  }
  return snapshots;
}

size_t code_compactly(const Chunks& now, const Chunks& newer, const Chunks& older) {
  size_t decoded = 0;
  Records spare;  // As a client has.
  for (const auto& [key, records] : now) {
    Baselines baselines;
    if (const auto found = newer.find(key); found != newer.end())
      baselines.newer = {1, &found->second};
    if (const auto found = older.find(key); found != older.end() && baselines.newer.age != 0)
      baselines.older = {2, &found->second};
    const std::string block = encode_compact(key, records, baselines);
    CompactHeader header = read_compact_header(block).value();
    header.baselines = baselines;
    spare = decode_compact(header, std::move(spare)).value();
    decoded += spare.size();
  }
  return decoded;
}

/// The messages and the bytes are used again, as a careful user would.
struct NaiveCoder {
  size_t code(const Chunks& now) {
    sent.Clear();
    for (const auto& [key, records] : now) {
      for (const Record& record : records) {
        bench::NaiveSnapshot::Agent& agent = *sent.add_agents();
        agent.set_id(record.id);
        agent.set_x(static_cast<float>(record.values[Record::kX]) / kWireUnitsPerMeter);
        agent.set_y(static_cast<float>(record.values[Record::kY]) / kWireUnitsPerMeter);
        agent.set_facing(static_cast<float>(record.values[Record::kFacing]));
        agent.set_state(record.values[Record::kState]);
        agent.set_profile(record.values[Record::kProfile]);
        agent.set_user_data(record.values[Record::kUserData]);
      }
    }
    return sent.SerializeToString(&bytes) && received.ParseFromString(bytes)
               ? received.agents_size()
               : 0;
  }

  bench::NaiveSnapshot sent;
  bench::NaiveSnapshot received;
  std::string bytes;
};

}  // namespace

void bits_for_an_agent(ExecutorOptions /*one*/) {
  const TempDir dir;
  const LiveServer server(
      {"serve", dir.write("chase.toml", "paused = true" + chase(kStreamedAgents))});
  Client backend({.server = server.address(), .watch = false});
  backend.call(*parse_call("step", fmt::format(R"({{"ticks": {}}})", kChaseStartTick)));
  backend.call(*parse_call("resume", ""));
  const Json seen = run_program({"hordewire-cli", "watch", "--server", server.address(),
                                 "--seconds", "10", "--json"})
                        .json();
  fmt::print("  {} agents in {} snapshots over {}: {:.0f} kbit/s\n", seen["agents"].dump(),
             seen["snapshots"].dump(), seen["transport"].dump(), seen["kbit_per_s"].get<double>());
  report("B9 bits for an agent in a snapshot",
         1000 * seen["kbit_per_s"].get<double>() * seen["seconds"].get<double>() /
             seen["snapshots"].get<double>() / kStreamedAgents,
         "<=", 12, 3);
}

void a_thousand_clients(ExecutorOptions /*one*/) {
  const Json result = run_program({"hordewire-load", "--preset", "horde", "--json", "-"}).json();
  fmt::print(
      "  {} clients, each seeing {} agents; state {} ms old at p99; {} mismatches, {} errors {}\n",
      result["clients"].dump(), result["agents_in_view"]["mean"].dump(),
      result["state_age_ms"]["p99"].dump(), result["mismatches"].dump(), result["errors"].dump(),
      result["tester_behind"].get<std::string>());
  report("B10 kbit/s for a client", result["kbit_per_s"]["mean"], "<=", 400, 200);
  report("B10 cores on streaming", result["network_cores"], "<=", 0.6, 0.25);
  report("B10 dropped ticks", result["dropped_ticks"], "<=", 0, 0);
}

void codec_speed(ExecutorOptions one) {
  const std::vector<Chunks> snapshots = record_chase(one, 302);
  const auto runner = [&](const char* name, const std::function<size_t(size_t)>& code) {
    const auto tick = [&snapshots, code, next = size_t{2}](TickTimes& times) mutable {
      // As in the server, which has just written it. Or whichever coder goes first fetches it for
      // both.
      for (const auto& [key, records] : snapshots[next]) prefetch_span<Record>(records);
      times.time([&] {
        if (code(next++) != kStreamedAgents) throw std::runtime_error("agents were lost");
      });
    };
    return Runner{name, kStreamedAgents, tick, [] { return std::string(); }};
  };
  NaiveCoder naive;
  Runner ours = runner("compact blocks", [&](size_t i) {
    return code_compactly(snapshots[i], snapshots[i - 1], snapshots[i - 2]);
  });
  Runner theirs =
      runner("a protobuf message for each", [&](size_t i) { return naive.code(snapshots[i]); });
  race({&ours, &theirs});
  report("B11 encoding and decoding: times faster", theirs.cost() / ours.cost(), ">=", 1.5, 5);
}

}  // namespace hordewire
