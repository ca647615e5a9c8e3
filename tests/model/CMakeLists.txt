binpoint_add_tests(.)

# These write their models with ONNX's own classes and text parser.
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
foreach(test test_onnx_conformance)
    target_link_libraries(${test} PRIVATE onnx onnx_proto protobuf::libprotobuf)
    target_compile_definitions(${test} PRIVATE ONNX_ML=1 ONNX_NAMESPACE=onnx)
endforeach()
