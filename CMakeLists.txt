cmake_minimum_required(VERSION 3.25)
project(hordewire VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Server that runs the hordes of multiplayer games")

option(HORDEWIRE_PROGRAMS "Build the programs, and not only the client library" ${PROJECT_IS_TOP_LEVEL})
option(HORDEWIRE_TESTS "Build the tests and benchmarks" OFF)
option(HORDEWIRE_FUZZ "With the tests and Clang, build the fuzz targets" OFF)
option(HORDEWIRE_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/settings.cmake)

add_subdirectory(base)
add_subdirectory(proto)
add_subdirectory(clients/cpp)
if(HORDEWIRE_PROGRAMS)
  add_subdirectory(sim)
  add_subdirectory(server)
  add_subdirectory(clients)
endif()
if(HORDEWIRE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools)
endif()

include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL AND HORDEWIRE_PROGRAMS)
  include(cmake/debian/package.cmake)
endif()
