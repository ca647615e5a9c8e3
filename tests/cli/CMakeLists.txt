binpoint_add_tests(.)
add_dependencies(test_command_line binpoint-cli)
