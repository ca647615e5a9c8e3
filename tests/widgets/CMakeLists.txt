binpoint_add_tests(. binpoint_widgets)
