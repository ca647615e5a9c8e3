include(GNUInstallDirs)

set(id org.binpoint.Binpoint)
set(share ${CMAKE_INSTALL_DATADIR})
set(docs ${share}/doc/binpoint)

install(TARGETS binpoint binpoint-cli)
install(FILES desktop/${id}.desktop DESTINATION ${share}/applications)
install(FILES desktop/${id}.metainfo.xml DESTINATION ${share}/metainfo)
install(FILES desktop/${id}.xml DESTINATION ${share}/mime/packages)
install(FILES ../resources/icons/binpoint.svg DESTINATION ${share}/icons/hicolor/scalable/apps RENAME ${id}.svg)
install(FILES binpoint-cli.bash DESTINATION ${share}/bash-completion/completions RENAME binpoint-cli)
install(FILES ../README.md debian/copyright ../resources/example/LICENSE-fashion-mnist DESTINATION ${docs})
install(DIRECTORY ../docs ../examples DESTINATION ${docs})

file(RELATIVE_PATH configToBin ${CMAKE_INSTALL_FULL_DATADIR}/cmake/Binpoint ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(BinpointConfig.cmake.in BinpointConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/BinpointConfig.cmake DESTINATION ${share}/cmake/Binpoint)

# Debian wants these compressed, without a name or a time in the file.
find_program(GZIP gzip)
function(install_compressed file destination)
    get_filename_component(name ${file} NAME)
    configure_file(${file} ${name} @ONLY)
    execute_process(COMMAND ${GZIP} -9nf ${CMAKE_CURRENT_BINARY_DIR}/${name} COMMAND_ERROR_IS_FATAL ANY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz DESTINATION ${destination})
endfunction()

set(CPACK_PACKAGE_CONTACT "Binpoint maintainers <maintainers@binpoint.invalid>" CACHE STRING "Who answers for the package")
if(GZIP)
    install_compressed(man/binpoint.1 ${CMAKE_INSTALL_MANDIR}/man1)
    install_compressed(man/binpoint-cli.1 ${CMAKE_INSTALL_MANDIR}/man1)
    install_compressed(debian/changelog ${docs})
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME binpoint)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "turns neural networks into fixed-point C for microcontrollers")
set(CPACK_PACKAGE_DESCRIPTION "Binpoint opens an ONNX, Keras or TFLite model, picks power-of-two Q formats,
shows which layer loses accuracy, and exports a C header that computes exactly
what it simulated. It has a window and a command line.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "graphviz, qt6-qpa-plugins")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-inter, gcc, libc6-dev, gcc-arm-none-eabi, libnewlib-arm-none-eabi, qemu-system-arm")
include(CPack)
