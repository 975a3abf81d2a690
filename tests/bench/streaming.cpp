#include <future>

#include "naive.pb.h"
#include "proto/schema/call.h"
#include "proto/schema/reflect.h"
#include "proto/wire/track_reader.h"
#include "server/replication/chunk_table.h"
#include "tests/bench/race.h"
#include "tests/bench/serving.h"
#include "tests/e2e/programs.h"
#include "tests/support/workloads.h"

namespace hordewire {
namespace {

constexpr size_t kStreamedAgents = 5000;

struct RecordedChunk {
  Records records;
  Records previous;
  Records crossers;
};
using Chunks = std::map<ChunkKey, RecordedChunk>;
constexpr int32_t kUsualBound = to_error_bound(1.0 / 16);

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
    for (const ChunkTable::Listing& listing : table.chunks()) {
      if (listing.key.layer != Layer::kAgents) continue;
      const ChunkTruth truth = listing.chunk->truth();
      const auto copy = [](auto records) { return Records(records.begin(), records.end()); };
      chunks[listing.key] = {copy(truth.records), copy(truth.previous), copy(truth.crossers)};
    }
  }
  return snapshots;
}

/// Writes each chunk's step as the server does, and reads it as a client does.
class TrackCoder {
 public:
  size_t code(const Chunks& now, uint64_t sequence) {
    size_t decoded = 0;
    for (const auto& [key, chunk] : now) {
      const ChunkTruth truth{sequence,      false,          kUsualBound,
                             chunk.records, chunk.previous, chunk.crossers};
      Ends& ends = chunks_[key];
      const bool is_key = std::exchange(ends.sequence, sequence) != sequence - 1;
      const BlockHead head{.key = key, .is_key = is_key, .age = is_key ? 0U : 1U};
      if (is_key) {
        start_tracks(head, truth, ends.server);
        write_key(head, ends.server, block_);
      }
      if (is_key || write_step(head, truth, ends.server, block_) == StepResult::kWritten) {
        BitReader body(block_);
        const BlockHead read = read_head(body).value();
        if (!read_body(body, read, sequence, kUsualBound, ends.client)) return 0;
      }
      decoded += ends.client.size();
    }
    return decoded;
  }

 private:
  struct Ends {
    uint64_t sequence = 0;
    Tracks server;
    Tracks client;
  };

  std::map<ChunkKey, Ends> chunks_;
  std::string block_;
};

/// Returns how far from the truth a client draws the crowd, at the 99th percentile.
double drawn_error_m(const std::string& server, Client& backend, double seconds) {
  Client watcher({.server = server});
  std::vector<double> errors;
  const Instant start = Clock::now();
  for (int frame = 0; Clock::now() < start + from_seconds(seconds); ++frame) {
    watcher.poll(std::chrono::milliseconds(16));
    const Client::Picture picture = watcher.interpolate();
    if (Clock::now() < start + std::chrono::seconds(1) || frame % 32 != 0) continue;
    std::map<uint32_t, Vec2> drawn;
    for (const Client::Agent& agent : picture.agents) drawn[agent.id] = {agent.x, agent.y};
    const v1::Reply reply = backend.call(*parse_call(
        "overlap",
        fmt::format(R"({{"area": {{"circle": {{"radius": 999}}}}, "at_tick": {}, "limit": {}}})",
                    picture.tick, kStreamedAgents)));
    for (const v1::Agent& truth : reply.results(0).overlap().agents())
      errors.push_back(length(drawn.at(truth.id()) - to_vec2(truth.position())));
  }
  std::ranges::sort(errors);
  return errors.at(errors.size() * 99 / 100);
}

/// The messages and the bytes are used again, as a careful user would.
struct NaiveCoder {
  size_t code(const Chunks& now) {
    sent.Clear();
    for (const auto& [key, chunk] : now) {
      for (const Record& record : chunk.records) {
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
  std::future<double> error_m =
      std::async(std::launch::async, [&] { return drawn_error_m(server.address(), backend, 10); });
  const Json seen = run_program({"hordewire-cli", "watch", "--server", server.address(),
                                 "--seconds", "10", "--json"})
                        .json();
  fmt::print("  {} agents in {} snapshots over {}: {:.0f} kbit/s\n", seen["agents"].dump(),
             seen["snapshots"].dump(), seen["transport"].dump(), seen["kbit_per_s"].get<double>());
  report("B9 bits for an agent in a snapshot",
         1000 * seen["kbit_per_s"].get<double>() * seen["seconds"].get<double>() /
             seen["snapshots"].get<double>() / kStreamedAgents,
         "<=", 5, 3);
  report("B9 metres from the truth as drawn, p99", error_m.get(), "<=", 0.1, 0.1);
}

void a_thousand_clients(ExecutorOptions /*one*/) {
  const Json result = run_program({"hordewire-load", "--preset", "horde", "--json", "-"}).json();
  fmt::print(
      "  {} clients, each seeing {} agents; drawn {} mm off at p99; {} mismatches, {} errors {}\n",
      result["clients"].dump(), result["agents_in_view"]["mean"].dump(),
      result["drawn_error_mm"]["p99"].dump(), result["mismatches"].dump(), result["errors"].dump(),
      result["tester_behind"].get<std::string>());
  report("B10 kbit/s for a client", result["kbit_per_s"]["mean"], "<=", 200, 120);
  report("B10 cores on streaming", result["network_cores"], "<=", 0.35, 0.15);
  report("B10 age of state in ms, p99", result["state_age_ms"]["p99"], "<=", 350, 200);
  report("B10 dropped ticks", result["dropped_ticks"], "<=", 0, 0);
}

void codec_speed(ExecutorOptions one) {
  const std::vector<Chunks> snapshots = record_chase(one, 302);
  const auto runner = [&](const char* name, const std::function<size_t(size_t)>& code) {
    const auto tick = [&snapshots, code, next = size_t{2}](TickTimes& times) mutable {
      // As in the server, which has just written it. Or whichever coder goes first fetches it for
      // both. The records are really read, since a processor may drop so long a run of prefetches.
      for (const auto& [key, chunk] : snapshots[next]) {
        for (const Record& record : chunk.records) asm volatile("" : : "r"(record.id));
      }
      times.time([&] {
        if (code(next++) != kStreamedAgents) throw std::runtime_error("agents were lost");
      });
    };
    return Runner{name, kStreamedAgents, tick, [] { return std::string(); }};
  };
  NaiveCoder naive;
  TrackCoder tracks;
  Runner ours = runner("compact blocks", [&](size_t i) { return tracks.code(snapshots[i], i); });
  Runner theirs =
      runner("a protobuf message for each", [&](size_t i) { return naive.code(snapshots[i]); });
  race({&ours, &theirs});
  report("B11 encoding and decoding: times faster", theirs.cost() / ours.cost(), ">=", 1.86, 5);
}

}  // namespace hordewire
