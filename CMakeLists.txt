cmake_minimum_required(VERSION 3.18)
project(opconform VERSION 0.1.0 LANGUAGES C)

option(OPCONFORM_TESTS "Build the Criterion suites" OFF)
option(OPCONFORM_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE OC_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -Werror)
if(OPCONFORM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(PkgConfig REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
find_library(CSV_LIBRARY csv REQUIRED)
if(OPCONFORM_TESTS)
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
  enable_testing()
endif()

# Makes the library oc_NAME from the current folder, and NAME_tests from its tests/ folder.
function(opconform_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
  list(FILTER sources EXCLUDE REGEX "/(main|tests/[^/]*)\\.c$")
  add_library(oc_${name} STATIC ${sources})
  target_link_libraries(oc_${name} PUBLIC ${ARGN})

  file(GLOB suites CONFIGURE_DEPENDS tests/*.c)
  if(OPCONFORM_TESTS AND suites)
    add_executable(${name}_tests ${suites})
    target_link_libraries(${name}_tests PRIVATE oc_${name} PkgConfig::CRITERION)
    target_compile_definitions(${name}_tests PRIVATE OC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_compile_options(${name}_tests PRIVATE -Wno-missing-prototypes)
    add_test(NAME ${name} COMMAND ${name}_tests)
    # Criterion ignores how a test's process exits once the test has passed.
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR: LeakSanitizer")
  endif()
endfunction()

# Ships a folder as share/opconform/NAME, which the program finds beside itself or one level up.
function(opconform_data name)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/opconform)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${PROJECT_BINARY_DIR}/share/opconform/${name}
       SYMBOLIC)
  install(DIRECTORY ${name} DESTINATION share/opconform PATTERN __pycache__ EXCLUDE)
endfunction()

add_subdirectory(cases)
add_subdirectory(devices)
add_subdirectory(oracles)
add_subdirectory(reports)
add_subdirectory(harness)

install(FILES README.md DESTINATION share/doc/opconform)
install(DIRECTORY docs DESTINATION share/doc/opconform PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ci/templates DESTINATION share/doc/opconform USE_SOURCE_PERMISSIONS)
include(ci/packaging.cmake)
