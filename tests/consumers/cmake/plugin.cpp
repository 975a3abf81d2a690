#include <hordewire/client.h>

#include <iostream>

/// How many agents a whole snapshot has, or 0 after an error.
extern "C" [[gnu::visibility("default")]] size_t count_agents(const char* server) {
  hordewire::Client client({.server = server});
  bool complete = false;
  client.on_snapshot([&](const auto& snapshot) { complete = snapshot.complete; });
  while (!complete && client.poll(std::chrono::milliseconds(100))) continue;
  const size_t watched = client.agents().size();
  hordewire::v1::Command status;
  status.mutable_status();
  const hordewire::v1::Reply reply = client.call(status);
  if (!reply.has_error()) return watched;
  std::cerr << reply.error().message() << '\n';
  return 0;
}
