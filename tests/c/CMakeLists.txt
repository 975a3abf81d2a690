# The C library's tests, in C. A self-contained library's tree builds them too, for its own platform.
file(GLOB tests CONFIGURE_DEPENDS *_test.c)
add_executable(hordewire-c-tests main.c check.c ${tests} $<$<PLATFORM_ID:Linux>:heap_meter.c>)
target_link_libraries(hordewire-c-tests PRIVATE hordewire::c m)
add_executable(hordewire-c-reload reload.c)
target_include_directories(hordewire-c-reload PRIVATE ${PROJECT_SOURCE_DIR}/clients/c/include)
target_link_libraries(hordewire-c-reload PRIVATE ${CMAKE_DL_LIBS})
foreach(program hordewire-c-tests hordewire-c-reload)
  set_target_properties(${program} PROPERTIES C_STANDARD 11 UNITY_BUILD OFF BUILD_RPATH $ORIGIN)
  target_compile_options(${program} PRIVATE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${HORDEWIRE_WERROR}>:-Werror>)
  target_link_libraries(${program} PRIVATE Threads::Threads $<$<PLATFORM_ID:Windows>:-static>)
endforeach()

if(HORDEWIRE_TESTS)
  set(run ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:hordewire>)
  add_test(NAME c.library COMMAND ${run} $<TARGET_FILE:hordewire-c-tests>)
  add_test(NAME c.reload COMMAND ${run} $<TARGET_FILE:hordewire-c-reload> $<TARGET_FILE:hordewire_c>)
  set_tests_properties(c.library c.reload PROPERTIES LABELS script TIMEOUT 600)

  hordewire_program(hordewire-frame-bench
    SOURCES ../bench/frame_player.cpp heap_meter.c ${PROJECT_SOURCE_DIR}/clients/c/src/instances.cpp
    PRIVATE hordewire::c hordewire_base hordewire_client_code)
endif()
