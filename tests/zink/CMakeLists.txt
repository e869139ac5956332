# GL again, on a driver with queues. Most filters are left to scripts/prove-zink, as Zink is slow to
# compile them.
function(texelscope_zink_suite name filter)
  texelscope_suite(${name}_on_zink
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on_zink.sh $<TARGET_FILE:texelscope_command>
            $<TARGET_FILE:${name}_tests> --gtest_brief=1 --gtest_filter=${filter}
    NEEDS ${name}_tests texelscope_command)
endfunction()
texelscope_zink_suite(conformance "*/gl_whole*-Every/Filter.*:Every/Listed.*")
texelscope_zink_suite(gpu *)
set_tests_properties(conformance_on_zink PROPERTIES COST 150)
