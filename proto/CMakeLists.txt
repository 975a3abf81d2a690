find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/find_protobuf.cmake)

set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
foreach(name options geometry profile rules level edits queries commands events stream)
  list(APPEND definitions ${CMAKE_CURRENT_SOURCE_DIR}/hordewire/v1/${name}.proto)
  list(APPEND generated
    ${generated_dir}/hordewire/v1/${name}.pb.cc ${generated_dir}/hordewire/v1/${name}.pb.h)
endforeach()
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out ${generated_dir} ${definitions}
  DEPENDS ${definitions}
  COMMENT "Generating the protocol's messages")

# Protobuf aborts when the same messages are registered twice. One shared library that is never
# unloaded lets an engine reload a plug-in that uses them.
hordewire_shared_library(messages ${generated})
target_include_directories(hordewire_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${generated_dir}>)
target_link_libraries(hordewire_messages PUBLIC protobuf::libprotobuf)
set_target_properties(hordewire_messages PROPERTIES UNITY_BUILD OFF)

# What a state directory or a saved room holds. The C library can be unloaded, so these too are kept
# outside it. A build of the C++ client alone does without them.
set(store_generated ${generated_dir}/hordewire/store/v1/store.pb)
add_custom_command(
  OUTPUT ${store_generated}.cc ${store_generated}.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out ${generated_dir}
    ${CMAKE_CURRENT_SOURCE_DIR}/hordewire/store/v1/store.proto
  DEPENDS hordewire/store/v1/store.proto
  COMMENT "Generating the stored messages")
if(HORDEWIRE_PROGRAMS OR HORDEWIRE_C_LIBRARY)
  target_sources(hordewire_messages PRIVATE ${store_generated}.cc ${store_generated}.h)
endif()

hordewire_layer(schema PUBLIC hordewire_base hordewire_messages nlohmann_json::nlohmann_json)
hordewire_layer(wire PUBLIC hordewire_proto_schema PRIVATE OpenSSL::Crypto)
# GCC would copy a bit writer as vectors, and each load would stall on the stores before it.
target_compile_options(hordewire_proto_wire PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
