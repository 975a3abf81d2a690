find_package(Boost 1.74 CONFIG REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml REQUIRED)
find_package(TinyGLTF CONFIG REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
# Recast ships no CMake package.
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(RECAST_LIBRARY Recast REQUIRED)

# The tick, from bottom to top. None of it sees protobuf.
set(below hordewire_base)
foreach(layer simd level crowd state nav behaviors motion world rewind)
  hordewire_layer(${layer} PUBLIC ${below} PRIVATE hwy::hwy)
  set(below hordewire_sim_${layer})
  # At -O2 GCC would call the geometry of every wall test, which costs a town 5% of its tick.
  # Beyond this, -O3, -flto and AVX2 for the scalar code each gain under 3%.
  target_compile_options(${below} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-auto=50;--param=early-inlining-insns=14>")
  # GCC would pack a point's two halves through memory, and the load of both then stalls.
  # The sort of a large crowd needs that packing, and is five times as slow without it.
  if(NOT layer MATCHES "simd|crowd")
    target_compile_options(${below} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
  endif()
endforeach()

# The tick's copy of profile.proto, as plain structs.
set(HORDEWIRE_GENERATOR "" CACHE FILEPATH "A built hordewire-generate-parameters, for cross builds")
if(HORDEWIRE_GENERATOR)
  add_executable(hordewire-generate-parameters IMPORTED)
  set_target_properties(hordewire-generate-parameters PROPERTIES IMPORTED_LOCATION ${HORDEWIRE_GENERATOR})
else()
  hordewire_program(hordewire-generate-parameters
    SOURCES ${PROJECT_SOURCE_DIR}/tools/generate_parameters.cpp PRIVATE hordewire_base hordewire_messages)
  set_target_properties(hordewire-generate-parameters PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
set(parameters_dir ${PROJECT_BINARY_DIR}/parameters)
set(parameters
  ${parameters_dir}/sim/state/parameters.h ${parameters_dir}/sim/commands/parameters_reader.h)
add_custom_command(
  OUTPUT ${parameters}
  COMMAND hordewire-generate-parameters ${parameters_dir}
  DEPENDS hordewire-generate-parameters hordewire_messages
  COMMENT "Generating the profile parameters")
target_sources(hordewire_sim_state PRIVATE ${parameters})
target_include_directories(hordewire_sim_state PUBLIC ${parameters_dir})

hordewire_layer(commands PUBLIC hordewire_sim_rewind hordewire_proto_schema)

hordewire_layer(import/common PUBLIC hordewire_sim_level hordewire_proto_schema PRIVATE Boost::headers)
hordewire_layer(import/movingai PUBLIC hordewire_sim_import_common)
hordewire_layer(import/navmesh
  PUBLIC hordewire_sim_import_common
  PRIVATE hordewire_sim_commands Boost::headers TinyGLTF::TinyGLTF ${RECAST_LIBRARY})
target_include_directories(hordewire_sim_import_navmesh SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
hordewire_layer(import/tiled
  PUBLIC hordewire_sim_import_common
  PRIVATE Boost::headers OpenSSL::Crypto pugixml::pugixml ZLIB::ZLIB zstd::libzstd_shared)
hordewire_layer(import/scene
  PUBLIC hordewire_sim_commands hordewire_sim_import_common
  PRIVATE
    hordewire_sim_import_movingai hordewire_sim_import_navmesh hordewire_sim_import_tiled
    tomlplusplus::tomlplusplus)
