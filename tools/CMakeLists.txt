hordewire_program(hordewire-reference SOURCES reference.cpp PRIVATE hordewire_proto_schema)

add_test(NAME Docs.TheReferenceIsCurrent
  COMMAND sh -c "\"$0\" | diff \"$1\" - || { echo 'Run ./dev docs'; exit 1; }"
    $<TARGET_FILE:hordewire-reference> ${PROJECT_SOURCE_DIR}/docs/reference.md)
set_tests_properties(Docs.TheReferenceIsCurrent PROPERTIES LABELS script)
