# Each fuzz_*.cpp is a libFuzzer program. The `fuzz` preset builds them.
file(GLOB files CONFIGURE_DEPENDS fuzz_*.cpp)
if(NOT BINPOINT_FUZZ)
    # Other builds only compile them, so that they are linted and cannot rot.
    add_library(fuzz_sources OBJECT ${files})
    target_link_libraries(fuzz_sources PRIVATE binpoint_codegen)
    return()
endif()

foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE binpoint_codegen)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    list(APPEND fuzzers ${name})
endforeach()
add_custom_target(fuzzers DEPENDS ${fuzzers})
