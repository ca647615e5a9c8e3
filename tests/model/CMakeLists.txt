binpoint_add_tests(.)
