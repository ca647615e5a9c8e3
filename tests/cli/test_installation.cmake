# Installs Binpoint, and with that copy builds an example firmware and runs it on the emulated Cortex-M4.
set(scratch "${BUILD}/tests/installed for ${EXAMPLE}")
file(REMOVE_RECURSE "${scratch}")

find_program(compiler arm-none-eabi-gcc)
find_program(emulator qemu-system-arm)
if(NOT compiler OR NOT emulator)
    message("Skipped: needs arm-none-eabi-gcc and qemu-system-arm")
    return()
endif()

set(example "${scratch}/share/doc/binpoint/examples/${EXAMPLE}")
if(EXAMPLE STREQUAL "firmware")
    set(model ${SOURCE}/resources/example/lenet.onnx --calib ${SOURCE}/resources/example/calib.npz --method mse)
else()
    set(model ${example}/model.keras --front-end ${example}/front-end.json --calib ${example}/recordings)
endif()

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch})
run(${scratch}/bin/binpoint-cli quantize ${model} -o ${scratch}/model.binpoint)
run(${CMAKE_COMMAND} -G Ninja -S ${example} -B ${scratch}/build
    -DCMAKE_PREFIX_PATH=${scratch} -DMODEL=${scratch}/model.binpoint)
run(${CMAKE_COMMAND} --build ${scratch}/build --target run)
