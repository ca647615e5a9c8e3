cmake_minimum_required(VERSION 3.25)

set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Flags of the Release build")
project(Binpoint VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(BINPOINT_FUZZ "Build the libFuzzer programs, which needs Clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
    # Fused multiply-adds would make folded weights depend on the machine.
    add_compile_options(-ffp-contract=off)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 raises these falsely inside std::string, std::vector and std::optional (GCC bugs 105329 and 80635).
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
        # Later ones raise these falsely: for temporaries in a call or a conditional, and for an int as an index.
        add_compile_options(-Wno-dangling-reference -Wno-dangling-pointer -Wno-array-bounds)
    endif()
    # It takes a source file that is compiled with its folder for a header.
    add_compile_options(-Wno-subobject-linkage)
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui Widgets Charts Svg Concurrent Test)
find_package(fmt REQUIRED)
# A current protobuf must be found by its own package file, and Debian 12's has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
    find_package(Protobuf REQUIRED)
endif()
find_package(ONNX REQUIRED)

# Compiles each folder of a target as one unit. Parsing Qt and the standard library once per folder, instead of once
# per file, more than halves the build and clang-tidy. The price: a file's private names must be unique in its folder.
function(binpoint_compile_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(file IN LISTS ARGN)
        cmake_path(GET file PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

add_subdirectory(model)
add_subdirectory(codegen)
add_subdirectory(widgets)
add_subdirectory(app)
add_subdirectory(packaging)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
elseif(BINPOINT_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
