find_library(DETOUR_LIBRARY Detour REQUIRED)
hordewire_library(hordewire_test_support
  SOURCES support/detour_mesh.cpp support/fill.cpp support/gltf.cpp support/random_commands.cpp
    support/real_maps.cpp support/scenario.cpp support/storeys.cpp support/town.cpp support/twin.cpp
    support/walks.cpp support/workloads.cpp
  PUBLIC hordewire_sim_import_scene ${DETOUR_LIBRARY}
  PRIVATE ${RECAST_LIBRARY})
target_include_directories(hordewire_test_support SYSTEM PUBLIC ${RECAST_INCLUDE_DIR})
target_compile_definitions(hordewire_test_support PUBLIC HORDEWIRE_ROOT="${PROJECT_SOURCE_DIR}")

hordewire_library(hordewire_fakes
  SOURCES support/fake_disk.cpp support/fake_host.cpp fuzz/file_targets.cpp fuzz/mesh_targets.cpp
    fuzz/library_targets.cpp fuzz/targets.cpp
  PUBLIC hordewire_test_support hordewire_c_code hordewire_server_http hordewire_server_session)

if(HORDEWIRE_FUZZ)
  hordewire_program(hordewire-fuzz SOURCES fuzz/main.cpp PRIVATE hordewire_fakes)
  target_link_options(hordewire-fuzz PRIVATE -fsanitize=fuzzer)
else()
  # Only libFuzzer can link it, but every build and the linter should see it.
  hordewire_library(hordewire_fuzz_main SOURCES fuzz/main.cpp PRIVATE hordewire_fakes)
endif()

find_package(Protobuf 3.21 MODULE REQUIRED)

find_library(DETOUR_CROWD_LIBRARY DetourCrowd REQUIRED)
# What the codec is measured against.
protobuf_generate_cpp(naive_source naive_header bench/naive.proto)
add_library(hordewire_naive STATIC ${naive_source} ${naive_header})
set_target_properties(hordewire_naive PROPERTIES UNITY_BUILD OFF)
target_include_directories(hordewire_naive SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hordewire_naive PUBLIC protobuf::libprotobuf)

hordewire_program(hordewire-bench
  SOURCES bench/detour_peer.cpp bench/main.cpp bench/navmesh.cpp bench/neighbors.cpp bench/race.cpp
    bench/serving.cpp bench/storing.cpp bench/streaming.cpp e2e/programs.cpp e2e/sockets.cpp
  PRIVATE hordewire_test_support hordewire_server_replication hordewire_naive hordewire_client_code
    ${DETOUR_CROWD_LIBRARY})

target_compile_definitions(hordewire-bench PRIVATE HORDEWIRE_BIN="$<TARGET_FILE_DIR:hordewire>")
add_dependencies(hordewire-bench hordewire hordewire-cli hordewire-load)

find_package(GTest CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
set(HORDEWIRE_TEST_FILES *_test.cpp CACHE STRING "Patterns for the C++ tests that are built")
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ${HORDEWIRE_TEST_FILES})
hordewire_program(hordewire-tests
  SOURCES ${test_sources} e2e/programs.cpp e2e/sockets.cpp support/fake_network.cpp
  PRIVATE hordewire_fakes hordewire_server_net hordewire_load GTest::gmock GTest::gtest_main
    OpenSSL::Crypto ZLIB::ZLIB zstd::libzstd_shared)
target_compile_definitions(hordewire-tests PRIVATE HORDEWIRE_BIN="$<TARGET_FILE_DIR:hordewire>")
# The tests' time is spent in the product, so optimising them only slows the build.
target_compile_options(hordewire-tests PRIVATE -O0)
add_dependencies(hordewire-tests hordewire hordewire-cli hordewire-load hordewire-example-player)

# Nor is any spent in these two programs, which take a minute each to optimise with sanitizers.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  target_compile_options(hordewire PRIVATE -O0)
  target_compile_options(hordewire-cli PRIVATE -O0)
endif()

include(GoogleTest)
set(discovery hordewire-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
# Under the thread sanitizer, its thousand rooms starve whatever runs beside it.
set(alone Resources.SilentClientsAndClosedRoomsLeaveNothingBehind)
gtest_discover_tests(${discovery} TEST_FILTER -${alone} PROPERTIES TIMEOUT 300)
gtest_discover_tests(${discovery} TEST_FILTER ${alone} PROPERTIES TIMEOUT 300 RUN_SERIAL ON)

# The TypeScript client's and the viewer's: one entry for each file, such as viewer.play.
file(GLOB_RECURSE script_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.test.ts)
foreach(file ${script_tests})
  string(REGEX REPLACE "(.*)/(.*)\\.test\\.ts" "\\1.\\2" name ${file})
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tools/run-ts.sh tests/${file})
  set_tests_properties(${name} PROPERTIES
    LABELS script TIMEOUT 600 ENVIRONMENT HORDEWIRE_BIN=$<TARGET_FILE_DIR:hordewire>)
endforeach()

add_subdirectory(csharp)
