find_package(CLI11 REQUIRED)

hordewire_program(hordewire-cli
  SOURCES cli/call.cpp cli/events.cpp cli/main.cpp cli/rooms.cpp cli/watch.cpp
  PRIVATE hordewire_client_code hordewire_proto_schema CLI11::CLI11)

hordewire_library(hordewire_load
  SOURCES
    load/arena.cpp load/audit.cpp load/bot_peer.cpp load/match.cpp load/own_server.cpp
    load/report_html.cpp load/report_text.cpp
    load/result.cpp load/run.cpp load/swarm.cpp load/threshold.cpp load/verb.cpp
  PUBLIC hordewire_client_code hordewire_proto_wire)
hordewire_program(hordewire-load SOURCES load/main.cpp PRIVATE hordewire_load CLI11::CLI11)

hordewire_program(hordewire-example-player SOURCES examples/player.cpp PRIVATE hordewire::client)

add_subdirectory(viewer)
