add_test(NAME test_installation COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                                        -P ${CMAKE_CURRENT_SOURCE_DIR}/test_installation.cmake)
set_tests_properties(test_installation PROPERTIES PASS_REGULAR_EXPRESSION "The self-test passed.*Class [0-9]"
                                                  SKIP_REGULAR_EXPRESSION "Skipped: needs")
