hordewire_program(hordewire-reference SOURCES reference.cpp PRIVATE hordewire_proto_schema)

add_test(NAME Docs.TheReferenceIsCurrent
  COMMAND sh -c "\"$0\" | diff \"$1\" - || { echo 'Run ./dev docs'; exit 1; }"
    $<TARGET_FILE:hordewire-reference> ${PROJECT_SOURCE_DIR}/docs/reference.md)
set_tests_properties(Docs.TheReferenceIsCurrent PROPERTIES LABELS script)

add_test(NAME Tools.TheLayerCheckRefusesWhatPointsUp
  COMMAND python3 ${PROJECT_SOURCE_DIR}/tests/tools/check_layers_test.py)
set_tests_properties(Tools.TheLayerCheckRefusesWhatPointsUp PROPERTIES LABELS script)
