include(CMakeFindDependencyMacro)
find_dependency(Protobuf 3.21 MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/hordewire-targets.cmake)
