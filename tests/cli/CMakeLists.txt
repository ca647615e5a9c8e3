function(binpoint_test_example test example expected)
    add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                                  -DEXAMPLE=${example} -P ${CMAKE_CURRENT_SOURCE_DIR}/test_installation.cmake)
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "The self-test passed.*${expected}"
                                            SKIP_REGULAR_EXPRESSION "Skipped: needs" RESOURCE_LOCK installation)
endfunction()

binpoint_test_example(test_installation firmware "Class [0-9]")
binpoint_test_example(test_keyword_spotter keyword-spotter "Heard yes.Heard no.Heard stop")
