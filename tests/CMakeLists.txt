file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(binpoint_test_support STATIC ${support})
binpoint_compile_by_folder(binpoint_test_support ${support})
target_link_libraries(binpoint_test_support PUBLIC binpoint_model Qt6::Test)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# For tests that write or read models with ONNX's own classes and text parser.
add_library(binpoint_test_onnx INTERFACE)
target_link_libraries(binpoint_test_onnx INTERFACE onnx onnx_proto protobuf::libprotobuf)
target_compile_definitions(binpoint_test_onnx INTERFACE ONNX_ML=1 ONNX_NAMESPACE=onnx)

# One program holds the suites of all test_*.cpp below the FOLDERS, and each suite is a test of its own.
function(binpoint_add_tests program)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" MAIN "FOLDERS;LIBRARIES")
    list(TRANSFORM arg_FOLDERS APPEND /test_*.cpp)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${arg_FOLDERS})
    add_executable(${program} ${arg_MAIN} ${files})
    binpoint_compile_by_folder(${program} ${files})
    set_target_properties(${program} PROPERTIES AUTOMOC ON)
    target_link_libraries(${program} PRIVATE binpoint_test_support ${arg_LIBRARIES})
    # Tests spend their time in the libraries, so optimising their own code only slows the build.
    target_compile_options(${program} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM suite)
        add_test(NAME ${suite} COMMAND ${program} ${suite})
        set_tests_properties(${suite} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 1200)
    endforeach()
endfunction()

foreach(folder app cli bench fuzz)
    add_subdirectory(${folder})
endforeach()

binpoint_add_tests(model_tests MAIN core_main.cpp FOLDERS model LIBRARIES binpoint_test_onnx Qt6::Gui)
binpoint_add_tests(export_tests MAIN core_main.cpp FOLDERS codegen cli LIBRARIES binpoint_codegen binpoint_test_onnx)
binpoint_add_tests(window_tests MAIN window_main.cpp FOLDERS widgets app LIBRARIES binpoint_window_driver)
add_dependencies(export_tests binpoint-cli)

add_test(NAME test_modules COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/test_modules.cmake)
