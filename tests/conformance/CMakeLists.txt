# The plain loops that the devices are held to. Unlike the assertions, they need optimising.
file(GLOB references CONFIGURE_DEPENDS reference/*.cpp)
add_library(conformance_reference STATIC ${references})
target_compile_options(conformance_reference PRIVATE -O2 -ffp-contract=off)
target_link_libraries(conformance_reference PUBLIC texelscope_core PRIVATE texelscope_opencv)

texelscope_tests(conformance conformance_reference texelscope_cuda texelscope_engine)
add_dependencies(conformance_tests cuda_on_host)

# One program, in parts that can run side by side. The first takes whatever the others do not.
set(part_gl_filters "Every/Filter.*/gl_whole*")
set(part_gl_tiled "*/gl_tiled*")
set(part_gl "*/gl_whole*-${part_gl_filters}")
set(part_cuda "*/cuda_*")
set_tests_properties(conformance PROPERTIES ENVIRONMENT "GTEST_FILTER=-*/gl_*:*/cuda_*")
foreach(part cuda gl gl_filters gl_tiled)
  texelscope_suite(conformance_${part}
    COMMAND conformance_tests --gtest_brief=1 --gtest_filter=${part_${part}} NEEDS conformance_tests)
endforeach()
# The longest start first, so that no core waits at the end.
set_tests_properties(conformance_gl_tiled conformance_gl_filters PROPERTIES COST 200)
