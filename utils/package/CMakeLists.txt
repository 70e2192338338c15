# What other projects get: the CMake functions, the lit configuration, the install and its packages.
set(share ${PROJECT_BINARY_DIR}/share)
configure_file(profkit.cfg.py ${share}/profkit/lit/profkit.cfg.py COPYONLY)
set(ProfKit_LIT_CONFIG ${share}/profkit/lit/profkit.cfg.py CACHE INTERNAL "")
include(ProfKitFunctions.cmake)

if(NOT PROFKIT_INSTALL)
  return()
endif()

# The folders are fixed, because the links and the lit configuration find the tools by them.
install(TARGETS ${PROFKIT_PROGRAMS} EXPORT ProfKit DESTINATION bin)
install(TARGETS drop-in-llvm-profdata drop-in-llvm-xray EXPORT ProfKit DESTINATION libexec/profkit)
install(FILES ${PROJECT_BINARY_DIR}/libexec/profkit/gprof
              ${PROJECT_BINARY_DIR}/libexec/profkit/llvm-profgen DESTINATION libexec/profkit)
install(TARGETS profkit_api profkit_rocplugin EXPORT ProfKit DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/include/profkit/profkit.h DESTINATION include/profkit)
install(FILES profkit.cfg.py DESTINATION share/profkit/lit)

configure_file(profkit.pc.in profkit.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/profkit.pc DESTINATION lib/pkgconfig)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(ProfKitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT ProfKit NAMESPACE ProfKit:: FILE ProfKitTargets.cmake DESTINATION lib/cmake/ProfKit)
install(FILES MergeProfiles.cmake ProfKitConfig.cmake ProfKitFunctions.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/ProfKitConfigVersion.cmake DESTINATION lib/cmake/ProfKit)

# Has the tool describe itself in a file of share/, and installs that.
function(profkit_describe tool form folder name)
  file(MAKE_DIRECTORY ${share}/${folder})
  set(output ${share}/${folder}/${name})
  add_custom_command(OUTPUT ${output} COMMAND ${tool} --describe=${form} -o ${output}
                     DEPENDS ${tool} VERBATIM)
  install(FILES ${output} DESTINATION share/${folder})
  set(descriptions ${descriptions} ${output} PARENT_SCOPE)
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(descriptions "")
  foreach(tool IN LISTS PROFKIT_PROGRAMS)
    profkit_describe(${tool} man man/man1 ${tool}.1)
    profkit_describe(${tool} bash bash-completion/completions ${tool})
    profkit_describe(${tool} zsh zsh/site-functions _${tool})
    # Under /usr, Debian's zsh looks only here.
    install(FILES ${share}/zsh/site-functions/_${tool} DESTINATION share/zsh/vendor-completions)
  endforeach()
  # Their section keeps these apart from the pages of LLVM and binutils.
  foreach(name llvm-xray llvm-profdata llvm-profgen gprof)
    set(output ${share}/man/man1/${name}.1profkit)
    add_custom_command(OUTPUT ${output}
                       COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR}
                               ${PROJECT_BINARY_DIR}/libexec/profkit/${name} --describe=man > ${output}
                       DEPENDS drop-in-llvm-xray drop-in-llvm-profdata sprof-gen gprof-report VERBATIM)
    install(FILES ${output} DESTINATION share/man/man1)
    list(APPEND descriptions ${output})
  endforeach()
  add_custom_target(profkit_descriptions ALL DEPENDS ${descriptions})
endif()

if(is_top_level)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_VENDOR profkit)
  set(CPACK_PACKAGE_CONTACT "The profkit project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Tools for XRay, sample profiles, gprof and ROCm traces")
  set(CPACK_PACKAGE_DESCRIPTION "Converts, merges, reports on and compares profiles.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only the decoder loads it.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libllvm${LLVM_VERSION_MAJOR})
  include(CPack)
endif()
