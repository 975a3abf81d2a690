# All but the exported functions, so that benchmarks and fuzz targets can reach what is behind them.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(api_[a-z]+|lifetime)\\.cpp$")
hordewire_library(hordewire_c_code
  SOURCES ${sources} PUBLIC hordewire_client_code hordewire_sim_import_scene)
target_include_directories(hordewire_c_code PUBLIC include)
set_target_properties(hordewire_c_code PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

# Of the server's rooms it has only the part that knows no clock, disk or log.
set(room ${PROJECT_SOURCE_DIR}/server/room)
add_library(hordewire_c SHARED src/api_frames.cpp src/api_rooms.cpp
  ${room}/idempotency_cache.cpp ${room}/memory_budget.cpp ${room}/room_state.cpp)
add_library(hordewire::c ALIAS hordewire_c)
target_link_libraries(hordewire_c PRIVATE hordewire_settings hordewire_c_code)
target_include_directories(hordewire_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_definitions(hordewire_c PRIVATE HW_BUILDING)
set_target_properties(hordewire_c PROPERTIES OUTPUT_NAME hordewire EXPORT_NAME c)
hordewire_exports(hordewire_c exports.map)
target_link_options(hordewire_c PRIVATE "$<$<PLATFORM_ID:Darwin>:LINKER:-exported_symbol,_hw_*>")

if(NOT HORDEWIRE_DEBIAN_DIR)
  file(STRINGS include/hordewire/hordewire.h abi REGEX "^#define HW_ABI_VERSION")
  string(REGEX MATCH "[0-9]+" abi ${abi})
  set_target_properties(hordewire_c PROPERTIES SOVERSION ${abi})
  if(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    set_target_properties(hordewire_c PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/../lib)
  endif()
  return()
endif()

target_sources(hordewire_c PRIVATE src/lifetime.cpp)
target_link_libraries(hordewire_c PRIVATE OpenSSL::Crypto)
target_link_options(hordewire_c PRIVATE -static-libgcc -static-libstdc++ LINKER:--gc-sections
  "$<IF:$<PLATFORM_ID:Windows>,-static,LINKER:--no-undefined>")
if(WIN32)
  set_target_properties(hordewire_c PROPERTIES PREFIX "")
endif()
install(TARGETS hordewire_c LIBRARY DESTINATION . RUNTIME DESTINATION . ARCHIVE DESTINATION .)
install(DIRECTORY include DESTINATION .)
