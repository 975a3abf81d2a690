find_package(Boost 1.74 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)

# For the project's own programs, which also use what lies behind the public header.
hordewire_library(hordewire_client_code
  SOURCES src/client.cpp src/peer.cpp src/peer_link.cpp src/pictures.cpp src/server_parser.cpp
    src/sockets.cpp src/trust.cpp
  PUBLIC hordewire_messages
  PRIVATE hordewire_proto_wire Boost::headers OpenSSL::SSL Threads::Threads)
target_include_directories(hordewire_client_code PUBLIC include)
if(WIN32)
  # With `select` in place of completion ports, Asio starts no thread, and reads as it does elsewhere.
  target_compile_definitions(hordewire_client_code PRIVATE
    BOOST_ASIO_DISABLE_IOCP NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0601)
  # Windows' own header for certificates clashes with OpenSSL's, unless it comes first.
  set_source_files_properties(src/trust.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(hordewire_client_code PRIVATE crypt32 mswsock ws2_32)
endif()

# Shared, so that a user needs the headers of no library but protobuf.
hordewire_shared_library(client $<TARGET_OBJECTS:hordewire_client_code>)
target_link_libraries(hordewire_client
  PUBLIC hordewire_messages
  PRIVATE hordewire_proto_wire OpenSSL::SSL Threads::Threads)
hordewire_exports(hordewire_client exports.map)
target_include_directories(hordewire_client
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(hordewire_client INTERFACE cxx_std_20)
set_target_properties(hordewire_client PROPERTIES LINKER_LANGUAGE CXX)
