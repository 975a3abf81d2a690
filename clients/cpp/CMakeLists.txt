find_package(Boost 1.74 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)

# For the project's own programs, which also use what lies behind the public header.
hordewire_library(hordewire_client_code
  SOURCES src/client.cpp src/peer.cpp src/peer_link.cpp src/pictures.cpp src/sockets.cpp
  PUBLIC hordewire_messages
  PRIVATE hordewire_proto_wire Boost::headers OpenSSL::SSL Threads::Threads)
target_include_directories(hordewire_client_code PUBLIC include)

# Shared, so that a user needs the headers of no library but protobuf.
hordewire_shared_library(client $<TARGET_OBJECTS:hordewire_client_code>)
target_link_libraries(hordewire_client
  PUBLIC hordewire_messages
  PRIVATE hordewire_proto_wire OpenSSL::SSL Threads::Threads)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(hordewire_client PRIVATE "LINKER:--version-script=${exports}")
target_include_directories(hordewire_client
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(hordewire_client INTERFACE cxx_std_20)
set_target_properties(hordewire_client PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS ${exports})
