file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(binpoint_widgets STATIC ${sources})
binpoint_compile_by_folder(binpoint_widgets ${sources})
set_target_properties(binpoint_widgets PROPERTIES AUTOMOC ON)
target_link_libraries(binpoint_widgets PUBLIC binpoint_codegen binpoint_model Qt6::Widgets Qt6::Charts PRIVATE Qt6::Svg)

# The window's time goes to Qt and to the model library, so optimising its own code further only slows the build.
set(BINPOINT_WINDOW_OPTIONS "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>" CACHE INTERNAL "")
target_compile_options(binpoint_widgets PRIVATE ${BINPOINT_WINDOW_OPTIONS})

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB icons CONFIGURE_DEPENDS ${resources}/icons/*.svg)
qt_add_resources(binpoint_widgets look PREFIX / BASE ${resources} FILES ${icons} ${resources}/window.qss)

set(docs ${PROJECT_SOURCE_DIR}/docs)
file(GLOB pages CONFIGURE_DEPENDS ${docs}/*.md ${docs}/images/*.png)
qt_add_resources(binpoint_widgets manual PREFIX /manual BASE ${docs} FILES ${pages})
