# What a self-contained C library holds beside its own code, as static libraries. They are built from
# Debian's sources under HORDEWIRE_DEBIAN_DIR, and take the names that `find_package` would give.
include(ExternalProject)
set(debian ${HORDEWIRE_DEBIAN_DIR})

# A call of `find_package` for any of these now succeeds, and looks for nothing.
foreach(package Boost fmt hwy nlohmann_json OpenSSL Protobuf pugixml TinyGLTF tomlplusplus ZLIB zstd)
  file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}Config.cmake CONTENT "")
  file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}ConfigVersion.cmake
    CONTENT "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
endforeach()

add_compile_options(-ffunction-sections -fdata-sections -fvisibility=hidden)

# A cross compiler must see these headers of the build machine's, and none of the others.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(folder boost fmt nlohmann toml++)
  file(CREATE_LINK /usr/include/${folder} ${headers}/${folder} SYMBOLIC)
endforeach()
foreach(name Boost::headers fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
  add_library(${name} INTERFACE IMPORTED)
  target_include_directories(${name} INTERFACE ${headers})
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)

# debian_library(ALIAS FOLDER INCLUDE_FOLDER SOURCE...), with all paths under FOLDER.
function(debian_library alias folder include)
  string(REGEX REPLACE ".*::" "debian_" name ${alias})
  list(TRANSFORM ARGN PREPEND ${debian}/${folder}/)
  file(GLOB sources ${ARGN})
  add_library(${name} STATIC ${sources})
  add_library(${alias} ALIAS ${name})
  target_include_directories(${name} SYSTEM PUBLIC ${debian}/${folder}/${include})
  # A baked navmesh must come out the same on every platform.
  target_compile_options(${name} PRIVATE -w -ffp-contract=off)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()

debian_library(hwy::hwy highway . hwy/targets.cc hwy/per_target.cc)
debian_library(pugixml::pugixml pugixml src src/pugixml.cpp)
target_compile_definitions(debian_pugixml PUBLIC PUGIXML_NO_XPATH)
debian_library(zstd::libzstd_shared libzstd lib lib/common/*.c lib/decompress/*.c)
target_compile_definitions(debian_libzstd_shared PRIVATE ZSTD_DISABLE_ASM)
debian_library(TinyGLTF::TinyGLTF tinygltf . tiny_gltf.cpp)
target_compile_definitions(debian_TinyGLTF PUBLIC TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE)
target_compile_options(debian_TinyGLTF PRIVATE -Os)
target_link_libraries(debian_TinyGLTF PRIVATE nlohmann_json::nlohmann_json)
debian_library(recast::Recast recastnavigation Recast/Include Recast/Source/*.cpp)
set(RECAST_LIBRARY recast::Recast)
set(RECAST_INCLUDE_DIR ${debian}/recastnavigation/Detour/Include)

debian_library(protobuf::libprotobuf protobuf/src/google/protobuf ../..
  any.cc any_lite.cc arena.cc arenastring.cc arenaz_sampler.cc descriptor.cc descriptor.pb.cc
  descriptor_database.cc dynamic_message.cc extension_set.cc extension_set_heavy.cc
  generated_enum_util.cc generated_message_bases.cc generated_message_reflection.cc
  generated_message_util.cc implicit_weak_message.cc inlined_string_field.cc map.cc map_field.cc
  message.cc message_lite.cc parse_context.cc reflection_ops.cc repeated_field.cc
  repeated_ptr_field.cc text_format.cc unknown_field_set.cc wire_format.cc wire_format_lite.cc
  io/coded_stream.cc io/io_win32.cc io/strtod.cc io/tokenizer.cc io/zero_copy_stream.cc
  io/zero_copy_stream_impl.cc io/zero_copy_stream_impl_lite.cc
  stubs/common.cc stubs/int128.cc stubs/status.cc stubs/stringpiece.cc stubs/stringprintf.cc
  stubs/structurally_valid.cc stubs/strutil.cc stubs/substitute.cc)
find_program(protoc protoc REQUIRED)
add_executable(protobuf::protoc IMPORTED)
set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION ${protoc})

# Debian's own archives of zlib can be linked into a shared library as they are.
add_library(ZLIB::ZLIB STATIC IMPORTED)
set_target_properties(ZLIB::ZLIB PROPERTIES IMPORTED_LOCATION ${debian}/${HORDEWIRE_ZLIB_ARCHIVE})
target_include_directories(ZLIB::ZLIB INTERFACE ${debian}/${HORDEWIRE_ZLIB_INCLUDE})

# This OpenSSL is a TLS client and little more. It loads no module, and it does not pin the library
# that holds it, so that can be unloaded.
set(openssl ${PROJECT_BINARY_DIR}/openssl)
set(left_out aria async autoload-config bf blake2 camellia cast cmac cmp cms comp ct des dgram dsa
  dso dtls ec2m engine filenames gost idea legacy makedepend md4 mdc2 module nextprotoneg ocb ocsp
  pinshared psk rc2 rc4 rfc3779 rmd160 scrypt secure-memory seed shared siphash siv sm2 sm3 sm4 srp
  srtp ssl-trace tests ts ui-console whirlpool)
list(TRANSFORM left_out PREPEND no-)
list(JOIN CMAKE_C_COMPILER_LAUNCHER " " launcher)
ExternalProject_Add(debian_openssl
  SOURCE_DIR ${debian}/openssl
  BINARY_DIR ${openssl}
  CONFIGURE_COMMAND perl <SOURCE_DIR>/Configure ${HORDEWIRE_OPENSSL_TARGET} ${left_out}
    --openssldir=/etc/ssl -O1 -fPIC -ffunction-sections -fdata-sections -w
  BUILD_COMMAND make -s "CC=${launcher} ${CMAKE_C_COMPILER}" build_libs
  BUILD_BYPRODUCTS ${openssl}/libcrypto.a ${openssl}/libssl.a
  INSTALL_COMMAND ""
  LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
file(MAKE_DIRECTORY ${openssl}/include)
foreach(name Crypto SSL)
  string(TOLOWER lib${name}.a archive)
  add_library(OpenSSL::${name} STATIC IMPORTED)
  set_target_properties(OpenSSL::${name} PROPERTIES IMPORTED_LOCATION ${openssl}/${archive})
  target_include_directories(OpenSSL::${name} INTERFACE ${openssl}/include ${debian}/openssl/include)
  add_dependencies(OpenSSL::${name} debian_openssl)
endforeach()
target_link_libraries(OpenSSL::SSL INTERFACE OpenSSL::Crypto)
target_link_libraries(OpenSSL::Crypto INTERFACE "$<$<PLATFORM_ID:Windows>:ws2_32;crypt32>")
