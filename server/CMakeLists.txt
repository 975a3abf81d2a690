find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

hordewire_library(hordewire_scene
  SOURCES
    scene/blocks.cpp scene/file.cpp scene/imported_level.cpp scene/level_file.cpp scene/movingai.cpp
    scene/outlines.cpp scene/scene_file.cpp scene/toml_document.cpp
    scene/tiled/document.cpp scene/tiled/json_as_tmx.cpp scene/tiled/placement.cpp
    scene/tiled/reader.cpp scene/tiled/shapes.cpp scene/tiled/tile_data.cpp scene/tiled/tiled.cpp
    scene/tiled/wall_choice.cpp
    scene/navmesh/boundary.cpp scene/navmesh/navmesh.cpp scene/navmesh/obj_file.cpp
  PUBLIC hordewire_sim
  PRIVATE
    Boost::headers OpenSSL::Crypto pugixml::pugixml tomlplusplus::tomlplusplus ZLIB::ZLIB
    zstd::libzstd_shared)

hordewire_library(hordewire_report SOURCES report/picture.cpp report/trace.cpp PUBLIC hordewire_sim)

# Files only: it knows nothing of what a room does with them.
hordewire_library(hordewire_store
  SOURCES
    store/disk.cpp store/journal.cpp store/journal_reader.cpp store/records.cpp store/room_folder.cpp
    store/state_dir.cpp
  PUBLIC hordewire_scene spdlog::spdlog
  PRIVATE ZLIB::ZLIB)

# Everything between the sockets and the simulation.
hordewire_library(hordewire_service
  SOURCES
    access/grant.cpp access/token.cpp
    room/event_batch.cpp room/growth.cpp room/inbox.cpp room/memory_budget.cpp
    room/recorder.cpp room/replay.cpp room/reply_memory.cpp
    room/room.cpp room/room_state.cpp room/room_thread.cpp room/scene_pages.cpp room/snapshot.cpp
    stream/budget.cpp stream/chunk.cpp stream/chunk_table.cpp stream/feed.cpp stream/frame_packer.cpp
    stream/holdings.cpp stream/outlook.cpp stream/viewer.cpp
    hub/channel.cpp hub/event_log.cpp hub/event_page.cpp hub/hub.cpp hub/rooms.cpp
    hub/server_commands.cpp hub/storage.cpp
    session/greeting.cpp session/session.cpp session/streaming.cpp session/udp_path.cpp
    http/chunked_body.cpp
    http/event_poll.cpp http/exchange.cpp http/message.cpp http/metrics.cpp http/openapi.cpp
    http/origin.cpp http/route.cpp http/viewer_files.cpp
  PUBLIC hordewire_store hordewire_wire
  PRIVATE hordewire_viewer prometheus-cpp::core)

hordewire_library(hordewire_net
  SOURCES
    net/agones.cpp net/connection.cpp net/connections.cpp net/fair_pool.cpp
    net/http_talk.cpp net/machine.cpp
    net/server.cpp net/session_talk.cpp net/stream.cpp net/udp_socket.cpp net/websocket_talk.cpp
  PUBLIC hordewire_service
  PRIVATE Boost::headers OpenSSL::SSL)

# Beast is slow to compile, and this is the only file that needs most of it.
set_source_files_properties(net/websocket_talk.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(name demo profiles)
  set(scene_file ${PROJECT_SOURCE_DIR}/scenes/${name}.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scene_file})
  file(READ ${scene_file} ${name}_scene)
endforeach()
configure_file(cli/demo_scene.h.in demo_scene.h @ONLY)

hordewire_program(hordewire
  SOURCES
    cli/check.cpp cli/hardware.cpp cli/log.cpp cli/main.cpp cli/outputs.cpp cli/replay.cpp
    cli/serve.cpp cli/simulate.cpp cli/token.cpp
  PRIVATE hordewire_net hordewire_report CLI11::CLI11)
target_include_directories(hordewire SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
