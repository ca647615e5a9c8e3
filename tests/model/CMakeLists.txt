binpoint_add_tests(.)
target_link_libraries(test_data PRIVATE Qt6::Gui)

# These write their models with ONNX's own classes and text parser.
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
foreach(test test_onnx_conformance test_onnx_import)
    target_link_libraries(${test} PRIVATE onnx onnx_proto protobuf::libprotobuf)
    target_compile_definitions(${test} PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
endforeach()
