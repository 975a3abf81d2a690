# Bundles the viewer into a library for the server. It needs Node, and `npm ci` to have been run.
file(GLOB viewer_inputs CONFIGURE_DEPENDS
  src/*/*.* ../typescript/tools/*.mjs ../typescript/src/base/*.ts ../typescript/src/client/*.ts
  ../typescript/src/schema/*.ts ../typescript/src/stream/*.ts
  ${PROJECT_SOURCE_DIR}/proto/hordewire/v1/*.proto)
add_custom_command(OUTPUT bundle.cpp
  COMMAND sh -c "test -d node_modules/esbuild || { echo 'Run ./dev build, or npm ci'; exit 1; }"
  COMMAND node clients/typescript/tools/generate.mjs
  COMMAND node clients/viewer/tools/build.mjs ${CMAKE_CURRENT_BINARY_DIR}/bundle.cpp
  DEPENDS tools/build.mjs ${viewer_inputs} ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Bundling the viewer"
  VERBATIM)
hordewire_library(hordewire_viewer SOURCES ${CMAKE_CURRENT_BINARY_DIR}/bundle.cpp)
