# Each bench_*.cpp is a program that prints a table of the manual. None is a test: they take long, and measure time.
file(GLOB benchmarks CONFIGURE_DEPENDS bench_*.cpp)
foreach(file IN LISTS benchmarks)
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE binpoint_test_support binpoint_codegen)
endforeach()
target_link_libraries(bench_window PRIVATE binpoint_window_driver)
