binpoint_add_tests(. binpoint_codegen)
