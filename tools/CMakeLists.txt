set(tools prof-check prof-convert prof-diff prof-record prof-report
          gprof-report iprof-merge iprof-overlap iprof-show
          roc-csv sprof-gen sprof-merge sprof-overlap sprof-show xray-account
          xray-convert xray-extract xray-fdr-dump xray-graph xray-graph-diff xray-stack)
foreach(tool IN LISTS tools)
  file(GLOB sources CONFIGURE_DEPENDS ${tool}/*.c)
  add_executable(${tool} ${sources})
  target_link_libraries(${tool} PRIVATE profkit)
  add_executable(ProfKit::${tool} ALIAS ${tool})

  # The tool as a function such as xray_convert_main, for programs that hold several tools.
  string(MAKE_C_IDENTIFIER ${tool}_main main)
  add_library(${main} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${main} PRIVATE profkit)
  target_compile_definitions(${main} PRIVATE main=${main})
  target_compile_options(${main} PRIVATE -Wno-missing-prototypes)
  set_target_properties(${main} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
set(PROFKIT_PROGRAMS ${tools} PARENT_SCOPE)

# LLVM's package has targets of the same names.
foreach(name llvm-profdata llvm-xray)
  add_executable(drop-in-${name} ${name}/main.c)
  target_link_libraries(drop-in-${name} PRIVATE profkit)
  set_target_properties(drop-in-${name} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/profkit)
  add_executable(ProfKit::${name} ALIAS drop-in-${name})
  list(APPEND tools drop-in-${name})
endforeach()
# Starting a second program would take half as long again as a small job.
target_link_libraries(
  drop-in-llvm-profdata PRIVATE iprof_merge_main iprof_overlap_main iprof_show_main sprof_merge_main
                                sprof_overlap_main sprof_show_main)
target_link_libraries(
  drop-in-llvm-xray PRIVATE xray_account_main xray_convert_main xray_extract_main xray_fdr_dump_main
                            xray_graph_main xray_graph_diff_main xray_stack_main)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/profkit)
file(CREATE_LINK ../../bin/gprof-report ${PROJECT_BINARY_DIR}/libexec/profkit/gprof SYMBOLIC)
file(CREATE_LINK ../../bin/sprof-gen ${PROJECT_BINARY_DIR}/libexec/profkit/llvm-profgen SYMBOLIC)

# A plugin finds the host's functions among the program's dynamic symbols.
target_link_options(roc-csv PRIVATE
                    LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/lib/rocm/plugin_host/functions.list)

file(GLOB sources CONFIGURE_DEPENDS rocplugin/*.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/rocplugin/exports.map)
add_library(profkit_rocplugin MODULE ${sources})
target_link_libraries(profkit_rocplugin PRIVATE profkit)
# It stays loaded, because a host may close it while another thread still delivers records.
target_link_options(profkit_rocplugin PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(profkit_rocplugin PROPERTIES LINK_DEPENDS ${exports} EXPORT_NAME rocplugin)
add_library(ProfKit::rocplugin ALIAS profkit_rocplugin)
list(APPEND tools profkit_rocplugin)

set(PROFKIT_TOOLS ${tools} PARENT_SCOPE)
