include(CMakePackageConfigHelpers)

install(TARGETS hordewire_client hordewire_messages EXPORT hordewire
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY clients/cpp/include/hordewire TYPE INCLUDE)
if(HORDEWIRE_C_LIBRARY)
  install(TARGETS hordewire_c EXPORT hordewire INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY clients/c/include/hordewire TYPE INCLUDE)
endif()
# Each .proto file lies beside its header, as protobuf's own do.
install(DIRECTORY proto/hordewire/v1 ${PROJECT_BINARY_DIR}/generated/hordewire/v1
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hordewire FILES_MATCHING PATTERN *.proto PATTERN *.h)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hordewire)
install(EXPORT hordewire NAMESPACE hordewire:: FILE hordewire-targets.cmake
  DESTINATION ${package_dir})
write_basic_package_version_file(hordewire-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/hordewire-config.cmake cmake/find_protobuf.cmake
  ${PROJECT_BINARY_DIR}/hordewire-config-version.cmake DESTINATION ${package_dir})

if(HORDEWIRE_PROGRAMS)
  install(TARGETS hordewire hordewire-cli hordewire-load)
  install(DIRECTORY scenes DESTINATION ${CMAKE_INSTALL_DATADIR}/hordewire)
  install(FILES LICENSE TYPE DOC RENAME copyright)
endif()
