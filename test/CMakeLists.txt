set(PROFKIT_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared
    CACHE PATH "The folder that holds corpus/ and fixtures/; tests that need it are skipped without")

# The system's Python comes first, because a version manager's shim adds to every test's time.
find_program(PROFKIT_PYTHON python3 HINTS /usr/bin)
# The tests need the lit of LLVM 16 or later. Debian has it in bin/ from 22 on, and under build/ before.
find_program(PROFKIT_LIT NAMES lit lit.py llvm-lit NAMES_PER_DIR
             HINTS /usr/lib/llvm-22/bin ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/build/utils/lit)
# What a test needs to link a program of its own with libprofkit.a.
string(JOIN " " profkit_libraries -L${LLVM_LIBRARY_DIR} -lLLVMSupport -lLLVMDemangle
       ${Terminfo_LIBRARIES} ${ZLIB_LIBRARIES} ${ELFUTILS_LDFLAGS} ${YAML_LDFLAGS} ${SQLITE_LDFLAGS}
       ${COMPRESSION_LDFLAGS} ${PCRE_LDFLAGS} ${JSON_LDFLAGS} -pthread -ldl -lm -lresolv)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Built here, because a program that loads the plugin needs the same sanitizers as the plugin.
add_executable(scripted-host Plugin/Inputs/scripted_host.cpp)
target_link_libraries(scripted-host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(scripted-host PROPERTIES ENABLE_EXPORTS ON
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(api-client Package/Inputs/api_client.c)
target_link_libraries(api-client PRIVATE ProfKit::profkit)
set_target_properties(api-client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(symbolize Symbolize/Inputs/symbolize.c)
target_link_libraries(symbolize PRIVATE profkit)
set_target_properties(symbolize PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(record-branches SampleGen/Inputs/record_branches.c)
set_target_properties(record-branches PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(Fuzz/Inputs)

if(PROFKIT_PYTHON AND PROFKIT_LIT)
  set(lit ${PROFKIT_PYTHON} ${PROFKIT_LIT} -sv -o ${CMAKE_CURRENT_BINARY_DIR}/results.json
          ${CMAKE_CURRENT_BINARY_DIR})
else()
  set(lit sh -c "echo The tests need python3 and lit, which utils/check installs. && false")
endif()
add_custom_target(check COMMAND ${lit} DEPENDS ${PROFKIT_TOOLS} scripted-host api-client
                  symbolize record-branches fuzz-cut fuzz-replay USES_TERMINAL VERBATIM)
add_test(NAME lit COMMAND ${lit})
