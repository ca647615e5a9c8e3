# Installs Binpoint, and with that copy builds the example firmware and runs it on the emulated Cortex-M4.
set(scratch "${BUILD}/tests/installed here")
file(REMOVE_RECURSE "${scratch}")

find_program(compiler arm-none-eabi-gcc)
find_program(emulator qemu-system-arm)
if(NOT compiler OR NOT emulator)
    message("Skipped: needs arm-none-eabi-gcc and qemu-system-arm")
    return()
endif()

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch})
run(${scratch}/bin/binpoint-cli quantize ${SOURCE}/resources/example/lenet.onnx
    --calib ${SOURCE}/resources/example/calib.npz --method mse -o ${scratch}/lenet.binpoint)
run(${CMAKE_COMMAND} -G Ninja -S ${scratch}/share/doc/binpoint/examples/firmware -B ${scratch}/build
    -DCMAKE_PREFIX_PATH=${scratch} -DMODEL=${scratch}/lenet.binpoint)
run(${CMAKE_COMMAND} --build ${scratch}/build --target run)
