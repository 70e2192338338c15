add_library(fuzz-target STATIC target.c)
target_link_libraries(fuzz-target PUBLIC profkit)

# Every tool is compiled once more, with a `main` of its own name.
set(tool_list "")
foreach(tool IN LISTS PROFKIT_PROGRAMS)
  string(MAKE_C_IDENTIFIER ${tool}_main main)
  get_target_property(sources ${tool} SOURCES)
  target_sources(fuzz-target PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES COMPILE_DEFINITIONS main=${main}
                              COMPILE_OPTIONS -Wno-missing-prototypes)
  string(APPEND tool_list "TOOL(\"${tool}\", ${main})\n")
endforeach()
file(CONFIGURE OUTPUT tools.def CONTENT "${tool_list}")
target_include_directories(fuzz-target PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The linters see each tool once.
set_target_properties(fuzz-target PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
foreach(name cut replay)
  add_executable(fuzz-${name} ${name}.c)
  target_link_libraries(fuzz-${name} PRIVATE fuzz-target)
endforeach()

if(PROFKIT_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzzer fuzzer.c)
  target_link_libraries(fuzzer PRIVATE fuzz-target)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
