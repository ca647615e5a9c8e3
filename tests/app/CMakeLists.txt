add_library(binpoint_window_driver STATIC window_driver.cpp made_models.cpp)
target_compile_options(binpoint_window_driver PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
target_link_libraries(binpoint_window_driver
    PUBLIC binpoint_app binpoint_test_support
    PRIVATE binpoint_test_onnx)

add_executable(take_screenshots take_screenshots.cpp)
target_link_libraries(take_screenshots PRIVATE binpoint_window_driver)
add_custom_target(screenshots
    COMMAND ${CMAKE_COMMAND} -E env QT_QPA_PLATFORM=offscreen $<TARGET_FILE:take_screenshots> ${PROJECT_SOURCE_DIR}/docs/images
    COMMENT "Regenerating the manual's pictures")
