include(${CMAKE_CURRENT_LIST_DIR}/find_protobuf.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hordewire-targets.cmake)
