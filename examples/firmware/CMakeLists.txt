# Firmware for an emulated Cortex-M4 that runs a Binpoint project. See README.md.
cmake_minimum_required(VERSION 3.20)

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb -mfloat-abi=soft -O2")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(Firmware C)

set(MODEL "lenet.binpoint" CACHE FILEPATH "The Binpoint project to run")
find_package(Binpoint REQUIRED)

add_executable(firmware main.c startup.c)
binpoint_add_model(firmware "${MODEL}" NAME net CORE cortex-m4)
target_link_options(firmware PRIVATE -nostartfiles "-T${PROJECT_SOURCE_DIR}/board.ld")

add_custom_target(run qemu-system-arm -M mps2-an386 -display none -nic none -semihosting -kernel $<TARGET_FILE:firmware>
                  VERBATIM)
