# What `cpack` makes of the install rules: a tarball that unpacks anywhere, and a .deb.

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Conformance tests for PyTorch operators")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds where fake tensors, symbolic shapes, decompositions and compiled code
differ from what an operator really does. It tests the PyTorch that you name.")
set(CPACK_PACKAGE_CONTACT "The opconform project" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_FILE_NAME opconform-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Any interpreter will do, and the one under test is seldom the system's.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3, g++")

include(CPack)
