find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Threads REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_program(FLATC flatc REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(SOUND REQUIRED IMPORTED_TARGET sndfile soxr)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/tflite_schema/schema_generated.h
    COMMAND ${FLATC} --cpp --scoped-enums --gen-object-api -o ${generated}/tflite_schema
            ${CMAKE_CURRENT_SOURCE_DIR}/import/tflite/schema.fbs
    DEPENDS import/tflite/schema.fbs)

add_custom_command(OUTPUT ${generated}/side_file_schema/calibration_generated.h
    COMMAND ${FLATC} --cpp --gen-object-api -o ${generated}/side_file_schema
            ${CMAKE_CURRENT_SOURCE_DIR}/side_file/calibration.fbs
    DEPENDS side_file/calibration.fbs)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(binpoint_model STATIC ${sources} ${generated}/tflite_schema/schema_generated.h
    ${generated}/side_file_schema/calibration_generated.h)
binpoint_compile_by_folder(binpoint_model ${sources})
target_include_directories(binpoint_model SYSTEM PUBLIC ${generated} PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_include_directories(binpoint_model PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(binpoint_model PUBLIC BINPOINT_VERSION="${PROJECT_VERSION}" PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
target_link_libraries(binpoint_model
    PUBLIC fmt::fmt Qt6::Core
    PRIVATE Qt6::Gui Eigen3::Eigen Threads::Threads onnx_proto protobuf::libprotobuf HDF5::HDF5 PkgConfig::LIBZIP
            PkgConfig::SOUND)

# The simulators' inner loops rely on the vectoriser.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS sim/*.cpp)
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O3>)
