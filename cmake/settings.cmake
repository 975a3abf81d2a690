include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Most of the time to compile or lint a file goes to library headers.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# A game that fetches this project may hide its own symbols.
if(CMAKE_CXX_VISIBILITY_PRESET)
  set(CMAKE_CXX_VISIBILITY_PRESET default)
endif()
if(APPLE)
  set(CMAKE_INSTALL_RPATH "@loader_path/../${CMAKE_INSTALL_LIBDIR}")
elseif(NOT HORDEWIRE_DEBIAN_DIR)
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
endif()

find_package(Threads REQUIRED)

# What every hand-written target shares.
add_library(hordewire_settings INTERFACE)
target_include_directories(hordewire_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(hordewire_settings INTERFACE HORDEWIRE_VERSION="${PROJECT_VERSION}")
target_compile_options(hordewire_settings INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${HORDEWIRE_WERROR}>:-Werror>
  # g++ 12 reports impossible overlaps inside std::string's operator+ (GCC bug 105329).
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  # A fused multiply-add rounds differently, and only some CPUs have it: state hashes would part.
  -ffp-contract=off
  -fno-math-errno
  # On arm64 a char has no sign unless this gives it one.
  -fsigned-char
  -fno-semantic-interposition)

function(hordewire_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE hordewire_settings ${ARG_PRIVATE})
endfunction()

# The target of one layer, such as hordewire_sim_nav for `nav` in sim/, from all that its folder
# holds. tools/layers.txt says which layers may use which.
function(hordewire_layer folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${folder})
  string(REGEX REPLACE "/$" "" name ${name})
  string(REPLACE / _ name hordewire_${name})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  hordewire_library(${name} SOURCES ${sources} ${ARGN})
  # One translation unit, so that adding a file cannot bring two others' private names together.
  set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  # Such a file includes itself, once for each instruction set.
  list(FILTER sources INCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # Highway compiles NEON code with this extension, and GCC does not extend that to the constructors
  # that it writes itself. No instruction of the extension is used.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
  endif()
endfunction()

# hordewire::NAME, for users. Its binary interface holds within a minor version.
function(hordewire_shared_library name)
  if(HORDEWIRE_DEBIAN_DIR)
    # It is only a part of the self-contained C library.
    add_library(hordewire_${name} STATIC ${ARGN})
    return()
  endif()
  add_library(hordewire_${name} SHARED ${ARGN})
  add_library(hordewire::${name} ALIAS hordewire_${name})
  set_target_properties(hordewire_${name} PROPERTIES EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(hordewire_${name} PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>")
endfunction()

# Has a shared library export only what the linker's version script `exports` lists. Only ELF has those.
function(hordewire_exports target exports)
  cmake_path(ABSOLUTE_PATH exports)
  target_link_options(${target} PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--version-script=${exports}>")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

function(hordewire_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PRIVATE" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE hordewire_settings ${ARG_PRIVATE})
endfunction()
