file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(binpoint_codegen STATIC ${sources})
target_link_libraries(binpoint_codegen PUBLIC binpoint_model)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE fragments CONFIGURE_DEPENDS ${resources}/c/* ${resources}/boards/*)
qt_add_resources(binpoint_codegen fragments PREFIX / BASE ${resources} FILES ${fragments})
