opconform_library(harness oc_reports)

add_executable(opconform main.c)
target_link_libraries(opconform PRIVATE oc_harness)
set_target_properties(opconform PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
