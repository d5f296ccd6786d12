opconform_library(harness oc_reports)

add_subdirectory(python)

add_executable(opconform main.c)
target_link_libraries(opconform PRIVATE oc_harness)
add_dependencies(opconform device-helper opconform-hooks)
set_target_properties(opconform PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_custom_command(
  TARGET opconform POST_BUILD
  COMMAND opconform --man-page > opconform.1
  COMMAND opconform --bash-completion > opconform.bash
  BYPRODUCTS opconform.1 opconform.bash)

# Not GNUInstallDirs: the program finds its data at a fixed place relative to itself.
install(TARGETS opconform DESTINATION bin)
# Where ci/pack puts libraries. RPATH, unlike RUNPATH, also serves what those libraries need.
set_target_properties(opconform PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/opconform")
target_link_options(opconform PRIVATE LINKER:--disable-new-dtags)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/opconform.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/opconform.bash
        DESTINATION share/bash-completion/completions RENAME opconform)
