# The C# package's tests, under .NET and Mono. They are skipped where no .NET SDK can be had.
add_test(NAME csharp.package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh test)
set_tests_properties(csharp.package PROPERTIES
  LABELS script TIMEOUT 600 SKIP_RETURN_CODE 77
  ENVIRONMENT "HORDEWIRE_BIN=$<TARGET_FILE_DIR:hordewire>;HORDEWIRE_LIB=$<TARGET_FILE_DIR:hordewire_c>")
