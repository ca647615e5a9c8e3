file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(binpoint_codegen STATIC ${sources})
binpoint_compile_by_folder(binpoint_codegen ${sources})
target_link_libraries(binpoint_codegen PUBLIC binpoint_model)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE fragments CONFIGURE_DEPENDS ${resources}/c/* ${resources}/boards/*)
qt_add_resources(binpoint_codegen fragments PREFIX / BASE ${resources} FILES ${fragments})

target_link_libraries(binpoint_codegen PRIVATE onnx_proto protobuf::libprotobuf)
set_source_files_properties(onnx/export_onnx.cpp PROPERTIES COMPILE_DEFINITIONS "ONNX_ML=1;ONNX_NAMESPACE=onnx")
