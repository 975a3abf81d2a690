// Usage: hordewire-frame-bench c|cpp HOST:PORT ROOM SECONDS. It is one player of B18, which draws a
// room 60 times a second through the C library or the C++ client, and prints what a frame cost.

#include <fmt/format.h>

#include <ctime>
#include <thread>

#include "base/program.h"
#include "base/time.h"
#include "clients/c/src/instances.h"
#include "tests/c/heap_meter.h"

namespace hordewire {
namespace {

constexpr double kFrameSeconds = 1.0 / 60;
constexpr double kWarmUpSeconds = 2;
constexpr uint32_t kMostAgents = 20'000;
constexpr hw_instance_format kFormat{.layout = HW_LAYOUT_UNITY_3D};

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// `draw` writes a frame's matrices, and returns their number.
void play(double seconds, auto draw) {
  std::vector<float> matrices(16 * size_t{kMostAgents});
  const Instant start = Clock::now();
  int64_t agents = 0;
  double frames = 0;
  double spent = 0;
  double bytes = 0;
  for (double due = 0; due < kWarmUpSeconds + seconds; due += kFrameSeconds) {
    std::this_thread::sleep_until(start + from_seconds(due));
    const size_t bytes_before = bytes_allocated();
    const double before = thread_seconds();
    agents = draw(matrices.data());
    if (due < kWarmUpSeconds) continue;
    spent += thread_seconds() - before;
    bytes += static_cast<double>(bytes_allocated() - bytes_before);
    ++frames;
  }
  fmt::print("{{\"agents\":{},\"frames\":{},\"us_per_frame\":{:.1f},\"bytes_per_frame\":{}}}\n",
             agents, frames, 1e6 * spent / frames, bytes / frames);
}

void play_through_c(const std::string& server, const std::string& name, double seconds) {
  const std::unique_ptr<hw_room, decltype(&hw_close)> room(
      hw_connect(fmt::format(R"({{"server": "{}", "room": "{}"}})", server, name).c_str()),
      hw_close);
  play(seconds, [&](float* matrices) {
    if (hw_poll(room.get(), kFrameSeconds) != HW_OK) throw std::runtime_error(hw_last_error());
    return hw_fill_instances(room.get(), &kFormat, matrices, kMostAgents);
  });
}

/// The C++ client writes no matrices, so it borrows the loop that the library uses.
void play_through_cpp(const std::string& server, const std::string& name, double seconds) {
  Client client({.server = server, .room = name});
  play(seconds, [&](float* matrices) {
    if (!client.poll()) throw std::runtime_error(client.error()->message());
    return capi::fill_instances(client.interpolate(), 0, kFormat, matrices, kMostAgents);
  });
}

int run(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 4 || (words[0] != "c" && words[0] != "cpp"))
    return exit_code(invalid("usage", "hordewire-frame-bench c|cpp HOST:PORT ROOM SECONDS"));
  (words[0] == "c" ? play_through_c : play_through_cpp)(words[1], words[2], std::stod(words[3]));
  return 0;
}

}  // namespace
}  // namespace hordewire

int main(int argc, char** argv) { return hordewire::guard(hordewire::run, argc, argv); }
