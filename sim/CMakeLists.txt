find_package(Boost 1.74 CONFIG REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

# The tick, from bottom to top. None of it sees protobuf.
set(below hordewire_base)
foreach(layer simd level crowd state nav behaviors motion world rewind)
  hordewire_layer(${layer} PUBLIC ${below} PRIVATE hwy::hwy)
  set(below hordewire_sim_${layer})
  # At -O2 GCC would call the geometry of every wall test, which costs a town 5% of its tick.
  target_compile_options(${below} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-auto=50;--param=early-inlining-insns=14>")
endforeach()

hordewire_layer(commands PUBLIC hordewire_sim_rewind hordewire_proto_schema hordewire_stored)

hordewire_layer(import/common PUBLIC hordewire_sim_level hordewire_proto_schema PRIVATE Boost::headers)
hordewire_layer(import/movingai PUBLIC hordewire_sim_import_common)
hordewire_layer(import/navmesh PUBLIC hordewire_sim_import_common PRIVATE Boost::headers)
hordewire_layer(import/tiled
  PUBLIC hordewire_sim_import_common
  PRIVATE Boost::headers OpenSSL::Crypto pugixml::pugixml ZLIB::ZLIB zstd::libzstd_shared)
hordewire_layer(import/scene
  PUBLIC hordewire_sim_commands hordewire_sim_import_common
  PRIVATE
    hordewire_sim_import_movingai hordewire_sim_import_navmesh hordewire_sim_import_tiled
    tomlplusplus::tomlplusplus)
