# Listed here too, so that clang-tidy reads them.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples EXCLUDE_FROM_ALL)

texelscope_suite(install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_SOURCE_DIR}
  ${PROJECT_BINARY_DIR} ${TEXELSCOPE_BUILD_VIEWER} NEEDS texelscope_command texelscope_library)
texelscope_suite(subproject COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/subproject.sh ${PROJECT_SOURCE_DIR})
set_tests_properties(install PROPERTIES ENVIRONMENT
  "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS} -Wall -Wextra -Wconversion -Werror")
set_tests_properties(subproject PROPERTIES COST 100)
