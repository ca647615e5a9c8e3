file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(binpoint_test_support STATIC ${support})
binpoint_compile_by_folder(binpoint_test_support ${support})
target_link_libraries(binpoint_test_support PUBLIC binpoint_model Qt6::Test)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# For tests that write or read models with ONNX's own classes and text parser.
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
add_library(binpoint_test_onnx INTERFACE)
target_link_libraries(binpoint_test_onnx INTERFACE onnx onnx_proto protobuf::libprotobuf)
target_compile_definitions(binpoint_test_onnx INTERFACE ONNX_ML=1 ONNX_NAMESPACE=onnx)

# Each test_*.cpp below FOLDER is a Qt Test program, linked with the remaining arguments.
function(binpoint_add_tests folder)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/test_*.cpp)
    foreach(file IN LISTS files)
        get_filename_component(name ${file} NAME_WE)
        add_executable(${name} ${file})
        set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
        target_link_libraries(${name} PRIVATE binpoint_test_support ${ARGN})
        # Tests spend their time in the libraries, so optimising their own code only slows the build.
        target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen TIMEOUT 1200)
    endforeach()
endfunction()

foreach(folder model codegen widgets app cli bench fuzz)
    add_subdirectory(${folder})
endforeach()
