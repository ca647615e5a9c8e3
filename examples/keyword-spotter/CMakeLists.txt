# A keyword spotter for an emulated Cortex-M4. See README.md.
cmake_minimum_required(VERSION 3.20)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb -mfloat-abi=soft -O2")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(KeywordSpotter C)

set(MODEL "${PROJECT_SOURCE_DIR}/kws.binpoint" CACHE FILEPATH "A Binpoint project with a front end and class names")
set(SOUND "${PROJECT_SOURCE_DIR}/said.wav" CACHE FILEPATH "What the microphone hears: 16 bits, mono, at the model's rate")
set(HOP 160 CACHE STRING "The samples in a push")
find_package(Binpoint REQUIRED)

set(board "${PROJECT_SOURCE_DIR}/../firmware")
add_executable(spotter main.c microphone.c "${board}/startup.c")
binpoint_add_model(spotter "${MODEL}" NAME kws CORE cortex-m4 OPTIONS --stream ${HOP})
target_link_options(spotter PRIVATE -nostartfiles "-T${board}/board.ld")

configure_file("${SOUND}" sound.wav COPYONLY)
set_source_files_properties(microphone.c PROPERTIES OBJECT_DEPENDS "${PROJECT_BINARY_DIR}/sound.wav")

add_custom_target(run qemu-system-arm -M mps2-an386 -display none -nic none -semihosting -kernel $<TARGET_FILE:spotter>
                  VERBATIM)
