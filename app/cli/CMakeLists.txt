find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(binpoint-cli ${sources})
binpoint_compile_by_folder(binpoint-cli ${sources})
target_link_libraries(binpoint-cli PRIVATE binpoint_codegen binpoint_model CLI11::CLI11)

# Parsing a few flags needs no speed, and CLI11 takes long to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
