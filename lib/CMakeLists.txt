file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/api/profkit.c
                         ${CMAKE_CURRENT_SOURCE_DIR}/record/preload/endings.c)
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

# Defines the string `name` as the contents of a file. Further arguments are what that depends on.
function(profkit_embed name file)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${ARGN} embed.cmake
    VERBATIM)
  target_sources(profkit PRIVATE ${output})
endfunction()

set(web ${CMAKE_CURRENT_SOURCE_DIR}/export/web)
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS export/web/*)
profkit_embed(pk_web_page ${web}/page.html ${web_files})
profkit_embed(pk_web_style ${web}/page.css ${web_files})
profkit_embed(pk_web_script ${web}/main.js ${web_files})
profkit_embed(pk_web_svg_script ${web}/svg/picture.js ${web_files})

# It is loaded into other people's programs, so it must not need a sanitizer's runtime.
add_library(profkit_endings MODULE record/preload/endings.c)
target_compile_definitions(profkit_endings PRIVATE _GNU_SOURCE)
target_link_libraries(profkit_endings PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(profkit_endings PRIVATE -fno-sanitize=all)
target_link_options(profkit_endings PRIVATE -fno-sanitize=all -s)
profkit_embed(pk_endings_library $<TARGET_FILE:profkit_endings> profkit_endings)
