cmake_minimum_required(VERSION 3.25)
project(game CXX)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

if(HORDEWIRE_GIT)
  include(FetchContent)
  FetchContent_Declare(hordewire GIT_REPOSITORY ${HORDEWIRE_GIT} GIT_TAG ${HORDEWIRE_TAG})
  FetchContent_MakeAvailable(hordewire)
elseif(NOT TARGET hordewire::client)
  find_package(hordewire 0.1 REQUIRED)
endif()

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE hordewire::client)
# With any other symbol in sight, the loader may bind a library to it, and then never unloads it.
target_link_options(plugin PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_executable(engine engine.cpp)
target_link_libraries(engine PRIVATE ${CMAKE_DL_LIBS})
