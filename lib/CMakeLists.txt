file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/api/profkit.c)
add_library(profkit STATIC ${sources})
target_include_directories(profkit PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_include_directories(profkit SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${XXHASH_INCLUDE_DIR})
target_compile_definitions(profkit PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64
                                   PRIVATE PK_VERSION="${PROJECT_VERSION}")
# The ROCprofiler plugin links it too. Hidden symbols keep calls as direct as in an executable.
set_target_properties(profkit PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
# The decoder looks for libLLVM at run time, and this is one of the places.
set_property(SOURCE object/amdgpu/llvm_library.c PROPERTY COMPILE_DEFINITIONS
             PK_LLVM_FOLDER="${LLVM_LIBRARY_DIR}")
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(profkit PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

include(archives.cmake)
# The static libSupport starts in 1 ms, where libLLVM.so takes 18. It is named by file because its
# target would also require z3, which profkit does not use.
target_link_libraries(
  profkit PRIVATE $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>
                  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${archives}>"
                  $<TARGET_NAME_IF_EXISTS:Terminfo::terminfo> ZLIB::ZLIB PkgConfig::ELFUTILS
                  PkgConfig::YAML PkgConfig::SQLITE PkgConfig::COMPRESSION PkgConfig::PCRE
                  PkgConfig::JSON Threads::Threads ${CMAKE_DL_LIBS} m resolv)

# The installed library. It is shared, so that its users need neither LLVM nor a C++ linker.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
add_library(profkit_api SHARED api/profkit.c)
add_library(ProfKit::profkit ALIAS profkit_api)
target_link_libraries(profkit_api PRIVATE profkit)
target_link_options(profkit_api PRIVATE LINKER:--version-script=${exports})
target_compile_definitions(profkit_api PRIVATE PK_VERSION="${PROJECT_VERSION}")
target_include_directories(profkit_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:include>)
set_target_properties(
  profkit_api PROPERTIES OUTPUT_NAME profkit EXPORT_NAME profkit LINK_DEPENDS ${exports}
                         VERSION ${PROJECT_VERSION}
                         SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Defines a string of export/web.h as a file of export/web, after the modules that it imports.
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS export/web/*)
function(embed_web name file)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${CMAKE_CURRENT_SOURCE_DIR}/export/web/${file}
            -DOUTPUT=${output} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${web_files} embed.cmake
    VERBATIM)
  target_sources(profkit PRIVATE ${output})
endfunction()
embed_web(pk_web_page page.html)
embed_web(pk_web_style page.css)
embed_web(pk_web_script main.js)
embed_web(pk_web_svg_script svg/picture.js)
