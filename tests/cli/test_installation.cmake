# Installs Binpoint, and with that copy builds an example firmware and runs it on the emulated Cortex-M4.
set(scratch "${BUILD}/tests/installed for ${EXAMPLE}")
file(REMOVE_RECURSE "${scratch}")

find_program(compiler arm-none-eabi-gcc)
find_program(emulator qemu-system-arm)
if(NOT compiler OR NOT emulator)
    message("Skipped: needs arm-none-eabi-gcc and qemu-system-arm")
    return()
endif()

set(signals "${SOURCE}/../shared/corpus/signals")
if(DEFINED ENV{BINPOINT_CORPUS})
    set(signals "$ENV{BINPOINT_CORPUS}/signals")
endif()
if(EXAMPLE STREQUAL "firmware")
    set(model ${SOURCE}/resources/example/lenet.onnx --calib ${SOURCE}/resources/example/calib.npz)
elseif(EXISTS "${signals}")
    set(model ${signals}/digits-mel/model.keras --front-end ${signals}/digits-mel/front-end.json --calib ${signals}/digits/calib)
    set(sound -DSOUND=${signals}/digits/test/seven/7_jackson_0.wav)
else()
    message("Skipped: needs the model corpus in ../shared/corpus")
    return()
endif()

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch})
run(${scratch}/bin/binpoint-cli quantize ${model} --method mse -o ${scratch}/model.binpoint)
run(${CMAKE_COMMAND} -G Ninja -S ${scratch}/share/doc/binpoint/examples/${EXAMPLE} -B ${scratch}/build
    -DCMAKE_PREFIX_PATH=${scratch} -DMODEL=${scratch}/model.binpoint ${sound})
run(${CMAKE_COMMAND} --build ${scratch}/build --target run)
