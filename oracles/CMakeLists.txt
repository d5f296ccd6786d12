opconform_library(oracles oc_cases)

# The program looks for its data in share/opconform, beside itself or one level up.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/opconform)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/probe ${PROJECT_BINARY_DIR}/share/opconform/probe
     SYMBOLIC)
