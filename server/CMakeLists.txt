find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)

hordewire_layer(access PUBLIC hordewire_proto_wire)
hordewire_layer(store PUBLIC hordewire_sim_commands hordewire_proto_wire spdlog::spdlog PRIVATE ZLIB::ZLIB)
hordewire_layer(room PUBLIC hordewire_server_store)
hordewire_layer(replication PUBLIC hordewire_server_access hordewire_server_room)
hordewire_layer(hub PUBLIC hordewire_server_replication hordewire_sim_import_scene)
hordewire_layer(session PUBLIC hordewire_server_hub)
hordewire_layer(http PUBLIC hordewire_server_hub PRIVATE hordewire_viewer prometheus-cpp::core)
hordewire_layer(net
  PUBLIC hordewire_server_http hordewire_server_session
  PRIVATE Boost::headers OpenSSL::SSL)
# Beast is slow to compile, and this is the only file that needs most of it.
set_source_files_properties(net/websocket_handler.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
hordewire_layer(report PUBLIC hordewire_sim_commands)

foreach(name demo battle siege profiles)
  set(scene_file ${PROJECT_SOURCE_DIR}/scenes/${name}.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scene_file})
  file(READ ${scene_file} ${name}_scene)
endforeach()
configure_file(cli/demo_scene.h.in demo_scene.h @ONLY)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
hordewire_program(hordewire
  SOURCES ${cli_sources} PRIVATE hordewire_server_net hordewire_server_report CLI11::CLI11)
target_include_directories(hordewire SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
