find_package(Threads REQUIRED)
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS})
set(output ${PROJECT_BINARY_DIR}/lib/opconform)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(oc_devices STATIC ${sources})
target_link_libraries(oc_devices PUBLIC ${system_libraries})

add_executable(device-helper programs/helper.c)
target_link_libraries(device-helper PRIVATE oc_devices)
set_target_properties(device-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${output})

# Python loads this, so it can have no sanitizer. PyTorch's exceptions pass through it, and every
# tensor allocation does, so it is optimised in any build.
add_library(opconform-hooks MODULE programs/hooks.c ${sources})
target_compile_options(opconform-hooks PRIVATE -fno-sanitize=all -fexceptions -fvisibility=hidden -O2)
target_link_options(opconform-hooks PRIVATE -fno-sanitize=all)
target_link_libraries(opconform-hooks PRIVATE ${system_libraries})
set_target_properties(opconform-hooks PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${output})

install(TARGETS device-helper opconform-hooks DESTINATION lib/opconform)

if(OPCONFORM_TESTS)
  add_subdirectory(tests)
endif()
