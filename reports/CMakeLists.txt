opconform_library(reports oc_oracles PkgConfig::SQLITE ${CSV_LIBRARY})

# The Python text of repro scripts is compiled in, so that writing one reads no file.
set(repro_parts "")
foreach(part helpers lanes checks)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/repro/${part}.py.in)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} bytes HEX)
  string(APPEND repro_parts ${bytes})
endforeach()
string(REGEX REPLACE "(..)" "0x\\1," repro_parts "${repro_parts}")
file(CONFIGURE OUTPUT repro_parts.c CONTENT "const char oc_repro_parts[] = {${repro_parts}0};\n")
target_sources(oc_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/repro_parts.c)
opconform_data(formats/page)
