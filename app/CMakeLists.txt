add_subdirectory(cli)

# The window is a library, so that tests can drive it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(binpoint_app STATIC ${sources})
binpoint_compile_by_folder(binpoint_app ${sources})
set_target_properties(binpoint_app PROPERTIES AUTOMOC ON)
target_link_libraries(binpoint_app PUBLIC binpoint_widgets)
target_compile_options(binpoint_app PRIVATE ${BINPOINT_WINDOW_OPTIONS})

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB example CONFIGURE_DEPENDS ${resources}/example/*)
qt_add_resources(binpoint_app example PREFIX / BASE ${resources} FILES ${example})

add_executable(binpoint WIN32 main.cpp)
target_link_libraries(binpoint PRIVATE binpoint_app)
