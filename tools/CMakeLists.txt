set(tools prof-convert prof-diff prof-report
          gprof-report roc-csv sprof-merge sprof-overlap sprof-show xray-account xray-convert
          xray-extract xray-fdr-dump xray-graph xray-graph-diff xray-stack)
foreach(tool IN LISTS tools)
  file(GLOB sources CONFIGURE_DEPENDS ${tool}/*.c)
  add_executable(${tool} ${sources})
  target_link_libraries(${tool} PRIVATE profkit)
  install(TARGETS ${tool} DESTINATION bin)
endforeach()

# LLVM's package has targets of the same names.
foreach(name llvm-profdata llvm-xray)
  add_executable(drop-in-${name} ${name}/main.c)
  target_link_libraries(drop-in-${name} PRIVATE profkit)
  set_target_properties(drop-in-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/profkit)
  install(TARGETS drop-in-${name} DESTINATION libexec/profkit)
  list(APPEND tools drop-in-${name})
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/profkit)
file(CREATE_LINK ../../bin/gprof-report ${PROJECT_BINARY_DIR}/libexec/profkit/gprof SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/libexec/profkit/gprof DESTINATION libexec/profkit)

set(PROFKIT_TOOLS ${tools} PARENT_SCOPE)
