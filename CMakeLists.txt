cmake_minimum_required(VERSION 3.20)
project(profkit VERSION 0.1.0 LANGUAGES C CXX)

option(PROFKIT_WERROR "Treat compiler warnings as errors" OFF)
set(PROFKIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# LLVM's package accepts only its own version, so ask for none and look at the newest first.
foreach(version RANGE 14 22)
  list(PREPEND llvm_hints /usr/lib/llvm-${version})
endforeach()
find_package(LLVM REQUIRED CONFIG HINTS ${llvm_hints})
if(LLVM_VERSION_MAJOR LESS 14)
  message(FATAL_ERROR "profkit needs LLVM 14 or later; found ${LLVM_VERSION} in ${LLVM_DIR}")
endif()
message(STATUS "Using LLVM ${LLVM_VERSION} from ${LLVM_DIR}")

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Reports must match the references' floating-point results digit for digit.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections)
add_compile_options(-Wall -Wextra -Wformat=2 -Wno-missing-field-initializers
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wconversion;-Wmissing-prototypes>")
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(PROFKIT_WERROR)
  add_compile_options(-Werror)
endif()
if(PROFKIT_SANITIZE)
  add_compile_options(-fsanitize=${PROFKIT_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${PROFKIT_SANITIZE})
endif()

add_subdirectory(lib)
add_subdirectory(tools)
enable_testing()
add_subdirectory(test)
