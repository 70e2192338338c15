# The functions that docs/downstream.md describes.
cmake_policy(VERSION 3.20)

# Checks the caller's arg_* variables: none unknown, and each of the given keywords has a value.
function(_profkit_require caller)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  foreach(keyword IN LISTS ARGN)
    if("${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "${caller}: ${keyword} is required")
    endif()
  endforeach()
endfunction()

# Sets RESULT to the version of GCC's format that the project's C or C++ compiler reads.
function(_profkit_find_gcc_version result)
  set(version 704)
  foreach(language CXX C)
    if(NOT CMAKE_${language}_COMPILER_ID)
      continue()
    elseif(NOT CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
      set(version 704)
    elseif(CMAKE_${language}_COMPILER_VERSION VERSION_LESS 12)
      set(version 1)
    elseif(CMAKE_${language}_COMPILER_VERSION VERSION_LESS 16)
      set(version 2)
    else()
      set(version 3)
    endif()
  endforeach()
  set(${result} ${version} PARENT_SCOPE)
endfunction()

# Checks the caller's arg_FORMAT, or sets it to the format that the project's compiler reads.
function(_profkit_choose_format caller)
  _profkit_find_gcc_version(gcc_version)
  if(NOT DEFINED arg_FORMAT AND gcc_version EQUAL 704)
    set(arg_FORMAT extbinary PARENT_SCOPE)
  elseif(NOT DEFINED arg_FORMAT)
    set(arg_FORMAT gcc PARENT_SCOPE)
  elseif(NOT arg_FORMAT MATCHES "^(extbinary|text|binary|gcc)$")
    message(FATAL_ERROR "${caller}: FORMAT is extbinary, text, binary or gcc")
  endif()
endfunction()

# One target owns a profile's rule, so that users in any folder can wait for it and none races another.
function(_profkit_add_profile_target prefix output)
  file(RELATIVE_PATH name "${CMAKE_BINARY_DIR}" "${output}")
  string(MAKE_C_IDENTIFIER "${prefix}_${name}" target)
  add_custom_target(${target} ALL DEPENDS "${output}")
  set_property(GLOBAL PROPERTY "PROFKIT_TARGET_OF_${output}" ${target})
endfunction()

# Sets RESULT to the call of iprof-merge that writes the caller's arg_FORMAT for the project's clang.
function(_profkit_choose_iprof_merge result)
  set(flag "")
  if(arg_FORMAT STREQUAL "text")
    set(flag --text)
  elseif(NOT ";${arg_OPTIONS}" MATCHES ";--?(for|text|write-prev-version)")
    # Apple's clang has numbers of its own, so there the inputs decide. Clang 22 opens every version,
    # and finds the functions in an older clang's profile only under that one's.
    foreach(language CXX C)
      set(release "${CMAKE_${language}_COMPILER_VERSION}")
      if(NOT CMAKE_${language}_COMPILER_ID STREQUAL "Clang" OR release VERSION_LESS 12)
        continue()
      elseif(release VERSION_LESS 22)
        set(flag --for=${release})
      else()
        set(flag --assume=${release})
      endif()
    endforeach()
  endif()
  set(${result} "$<TARGET_FILE:ProfKit::iprof-merge>" ${flag} PARENT_SCOPE)
endfunction()

# The same for sprof-merge.
function(_profkit_choose_sprof_merge result)
  _profkit_choose_format(profkit_merge_profiles)
  set(command "$<TARGET_FILE:ProfKit::sprof-merge>" --${arg_FORMAT})
  if(arg_FORMAT STREQUAL "gcc")
    _profkit_find_gcc_version(gcc_version)
    # A version among the OPTIONS comes later, and so wins.
    list(APPEND command --gcc-version=${gcc_version})
  endif()
  set(${result} ${command} PARENT_SCOPE)
endfunction()

function(profkit_merge_profiles)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUTPUT;FORMAT" "INPUTS;WEIGHTS;OPTIONS")
  _profkit_require(profkit_merge_profiles OUTPUT INPUTS)
  list(LENGTH arg_INPUTS input_count)
  list(LENGTH arg_WEIGHTS weight_count)
  if(weight_count AND NOT weight_count EQUAL input_count)
    message(FATAL_ERROR "profkit_merge_profiles: ${weight_count} WEIGHTS for ${input_count} INPUTS")
  endif()

  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(folder "${output}" DIRECTORY)
  set(inputs "")
  set(flags "")
  set(paths "")
  foreach(input weight IN ZIP_LISTS arg_INPUTS arg_WEIGHTS)
    _profkit_find_profile("${input}" path)
    if(NOT weight_count)
      set(weight 1)
    endif()
    set(files "${path}")
    if(IS_DIRECTORY "${path}")
      file(GLOB_RECURSE files CONFIGURE_DEPENDS "${path}/*")
      list(REMOVE_ITEM files "${output}")
    endif()
    list(APPEND paths "${path}")
    list(APPEND inputs "${path}" ${files} ${path_target})
    list(APPEND flags "--weighted-input=${weight},${path}")
  endforeach()
  set(sprof_merge "")
  set(iprof_merge "")
  if(NOT arg_FORMAT STREQUAL "indexed")
    _profkit_choose_sprof_merge(sprof_merge)
    list(APPEND inputs ProfKit::sprof-merge)
  endif()
  if(NOT arg_FORMAT STREQUAL "gcc" AND TARGET ProfKit::iprof-merge)
    _profkit_choose_iprof_merge(iprof_merge)
    list(APPEND inputs ProfKit::iprof-merge)
  endif()
  set(arguments ${arg_OPTIONS} ${flags} -o "${output}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" "-DSPROF_MERGE=${sprof_merge}" "-DIPROF_MERGE=${iprof_merge}"
            "-DFILES=${paths}" "-DARGUMENTS=${arguments}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/MergeProfiles.cmake"
    DEPENDS ${inputs}
    COMMENT "Merging profiles into ${arg_OUTPUT}"
    VERBATIM)
  _profkit_add_profile_target(profkit_merge "${output}")
endfunction()

# Adds a rule that records a run into OUTPUT, as the caller's arg_* variables describe it.
function(_profkit_record output)
  find_program(PROFKIT_PERF perf)
  if(NOT PROFKIT_PERF)
    message(FATAL_ERROR "profkit_generate_sample_profile: perf was not found; "
                        "set PROFKIT_PERF, or give RECORDINGS")
  endif()
  if(NOT DEFINED arg_PROGRAM)
    set(arg_PROGRAM ${arg_TARGET})
  endif()
  if(NOT DEFINED arg_PERF_OPTIONS)
    set(arg_PERF_OPTIONS -e cpu-clock:u -F 10000)
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  get_filename_component(folder "${output}" DIRECTORY)
  # perf also writes the recording of a run that fails, which the next build must not take as done.
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${PROFKIT_PERF}" record --no-buildid-cache ${arg_PERF_OPTIONS} -o "${output}.part"
            -- "$<TARGET_FILE:${arg_PROGRAM}>" ${arg_ARGS}
    COMMAND "${CMAKE_COMMAND}" -E rename "${output}.part" "${output}"
    DEPENDS ${arg_TARGET} ${arg_PROGRAM}
    WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
    COMMENT "Recording a run of ${arg_PROGRAM}"
    VERBATIM)
endfunction()

function(profkit_generate_sample_profile)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUTPUT;TARGET;FORMAT;PROGRAM;WORKING_DIRECTORY"
                        "RECORDINGS;ARGS;PERF_OPTIONS;OPTIONS")
  _profkit_require(profkit_generate_sample_profile OUTPUT TARGET)
  _profkit_choose_format(profkit_generate_sample_profile)
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(folder "${output}" DIRECTORY)

  set(recordings "")
  if(DEFINED arg_RECORDINGS OR "RECORDINGS" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    _profkit_require(profkit_generate_sample_profile RECORDINGS)
    foreach(keyword PROGRAM ARGS PERF_OPTIONS WORKING_DIRECTORY)
      if(DEFINED arg_${keyword})
        message(FATAL_ERROR "profkit_generate_sample_profile: ${keyword} describes a run to record, "
                            "and does not go with RECORDINGS")
      endif()
    endforeach()
    foreach(recording IN LISTS arg_RECORDINGS)
      get_filename_component(recording "${recording}" ABSOLUTE)
      list(APPEND recordings "${recording}")
    endforeach()
  else()
    set(recordings "${output}.perf.data")
    _profkit_record("${recordings}")
  endif()
  list(TRANSFORM recordings PREPEND --perfdata= OUTPUT_VARIABLE flags)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND ProfKit::sprof-gen "--binary=$<TARGET_FILE:${arg_TARGET}>" --format=${arg_FORMAT}
            ${arg_OPTIONS} ${flags} -o "${output}"
    DEPENDS ${recordings} ${arg_TARGET} ProfKit::sprof-gen
    COMMENT "Generating the sample profile ${arg_OUTPUT}"
    VERBATIM)
  _profkit_add_profile_target(profkit_generate "${output}")
endfunction()

# Sets RESULT to the full path, and RESULT_target to the target that makes it, if any.
function(_profkit_find_profile file result)
  foreach(base "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    get_filename_component(path "${file}" ABSOLUTE BASE_DIR "${base}")
    get_property(target GLOBAL PROPERTY "PROFKIT_TARGET_OF_${path}")
    if(target)
      break()
    endif()
  endforeach()
  set(${result} "${path}" PARENT_SCOPE)
  set(${result}_target "${target}" PARENT_SCOPE)
endfunction()

# Compiles the target with a profile, whose path follows the flag for each kind of compiler.
function(_profkit_use target file clang_flag gcc_flag)
  _profkit_find_profile("${file}" path)
  # Every source includes an empty header that is touched when the profile changes. OBJECT_DEPENDS
  # would miss sources that are added later, and recompile other targets that share one.
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/profkit_profile_of_${target}.h")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
                     DEPENDS "${path}" ${path_target} VERBATIM)
  add_custom_target(profkit_profile_of_${target} DEPENDS "${stamp}")
  add_dependencies(${target} profkit_profile_of_${target})
  foreach(language C CXX)
    target_compile_options(
      ${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:--include=${stamp}>"
      "$<$<COMPILE_LANG_AND_ID:${language},Clang,AppleClang>:${clang_flag}=${path}>"
      "$<$<COMPILE_LANG_AND_ID:${language},GNU>:${gcc_flag}=${path}>")
  endforeach()
endfunction()

function(_profkit_require_clang what)
  if(NOT "${CMAKE_C_COMPILER_ID} ${CMAKE_CXX_COMPILER_ID}" MATCHES "Clang")
    message(FATAL_ERROR "${what} needs clang")
  endif()
endfunction()

function(profkit_use_sample_profile target file)
  _profkit_use(${target} "${file}" -fprofile-sample-use -fauto-profile)
endfunction()

function(profkit_use_profile target file)
  _profkit_require_clang(profkit_use_profile)
  _profkit_use(${target} "${file}" -fprofile-use -fprofile-use)
endfunction()

# XRay traces a shared library from clang 20 on, and gprof never does.
function(_profkit_instrument_shared target kind)
  set(version "${CMAKE_C_COMPILER_VERSION}")
  if(NOT version)
    set(version "${CMAKE_CXX_COMPILER_VERSION}")
  endif()
  if(kind STREQUAL "XRAY" AND version VERSION_GREATER_EQUAL 20)
    target_compile_options(${target} PRIVATE -fxray-shared)
    target_link_options(${target} PRIVATE -fxray-shared)
  else()
    message(STATUS "${kind} cannot see into the shared library ${target} with this compiler; "
                   "budget tests of programs that link it count with callgrind")
    set_target_properties(${target} PROPERTIES PROFKIT_IS_UNSEEN TRUE)
  endif()
endfunction()

function(profkit_instrument target kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "THRESHOLD" "")
  _profkit_require(profkit_instrument)
  if(kind STREQUAL "XRAY")
    _profkit_require_clang("profkit_instrument: XRAY")
    set(flag -fxray-instrument)
    if(DEFINED arg_THRESHOLD)
      target_compile_options(${target} PRIVATE -fxray-instruction-threshold=${arg_THRESHOLD})
    endif()
  elseif(kind STREQUAL "GPROF" AND NOT DEFINED arg_THRESHOLD)
    set(flag -pg)
  elseif(kind STREQUAL "PGO" AND NOT DEFINED arg_THRESHOLD)
    _profkit_require_clang("profkit_instrument: PGO")
    set(flag -fprofile-generate)
  elseif(kind STREQUAL "COVERAGE" AND NOT DEFINED arg_THRESHOLD)
    _profkit_require_clang("profkit_instrument: COVERAGE")
    set(flag -fprofile-instr-generate -fcoverage-mapping)
  elseif(kind STREQUAL "SAMPLE" AND NOT DEFINED arg_THRESHOLD)
    foreach(language C CXX)
      target_compile_options(
        ${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:-g>"
        "$<$<COMPILE_LANG_AND_ID:${language},Clang>:-fdebug-info-for-profiling>")
    endforeach()
    # The build id lets sprof-gen refuse a recording of another build.
    target_link_options(${target} PUBLIC LINKER:--build-id)
    return()
  else()
    message(FATAL_ERROR "profkit_instrument: expected XRAY [THRESHOLD n], GPROF, SAMPLE, PGO or COVERAGE")
  endif()
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(SHARED|MODULE)_LIBRARY$" AND kind MATCHES "^(XRAY|GPROF)$")
    _profkit_instrument_shared(${target} ${kind})
  endif()
  target_compile_options(${target} PRIVATE ${flag})
  # Public, because the program that links an instrumented library needs the runtime.
  target_link_options(${target} PUBLIC ${flag})
endfunction()

# Sets RESULT to whether the target, or one that it links, has a true PROFKIT_IS_UNSEEN.
function(_profkit_links_unseen target result)
  set(${result} FALSE PARENT_SCOPE)
  set(seen "")
  set(pending ${target})
  while(pending)
    list(POP_FRONT pending next)
    if(NOT TARGET "${next}" OR "${next}" IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${next})
    get_target_property(is_unseen ${next} PROFKIT_IS_UNSEEN)
    get_target_property(libraries ${next} LINK_LIBRARIES)
    if(is_unseen)
      set(${result} TRUE PARENT_SCOPE)
    endif()
    if(libraries)
      list(APPEND pending ${libraries})
    endif()
  endwhile()
endfunction()

# Sets the caller's arg_WITH, unless it is given.
function(_profkit_choose_recorder)
  _profkit_links_unseen(${arg_TARGET} links_unseen)
  if(DEFINED arg_WITH)
    return()
  elseif(DEFINED arg_BASELINE OR links_unseen)
    set(arg_WITH callgrind PARENT_SCOPE)
  else()
    set(arg_WITH xray,gprof,callgrind PARENT_SCOPE)
  endif()
endfunction()

# Has the target profkit-update-baselines record the caller's run into `baseline`.
function(_profkit_add_baseline_target name baseline)
  get_filename_component(folder "${baseline}" DIRECTORY)
  set(runs "")
  if(DEFINED arg_RUNS)
    set(runs --runs=${arg_RUNS})
  elseif(NOT arg_WITH STREQUAL "callgrind")
    set(runs --runs=10)
  endif()
  # prof-check discards the program's output, and what a program does can depend on where that goes.
  set(words "$<TARGET_FILE:ProfKit::prof-record>" --with=${arg_WITH} ${runs} --quiet --format=pprof
            -o "${baseline}" -- "$<TARGET_FILE:${arg_TARGET}>" ${arg_ARGS})
  # A build rule would give an argument such as `>` to its shell, which the test does not.
  list(JOIN words "]==] [==[" command)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/profkit-profiles/update-${name}-$<CONFIG>.cmake")
  file(GENERATE OUTPUT "${script}"
       CONTENT "execute_process(COMMAND [==[${command}]==] COMMAND_ERROR_IS_FATAL ANY)\n")
  add_custom_target(
    profkit-update-${name}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${CMAKE_COMMAND}" -P "${script}"
    DEPENDS ${arg_TARGET} ProfKit::prof-record
    WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
    COMMENT "Recording the baseline ${arg_BASELINE}"
    VERBATIM)
  if(NOT TARGET profkit-update-baselines)
    add_custom_target(profkit-update-baselines)
  endif()
  add_dependencies(profkit-update-baselines profkit-update-${name})
endfunction()

function(profkit_add_budget_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;TARGET;BUDGET;BASELINE;WITH;RUNS;WORKING_DIRECTORY"
                        "ARGS;OPTIONS")
  _profkit_require(profkit_add_budget_test NAME TARGET)
  if(NOT DEFINED arg_BUDGET AND NOT DEFINED arg_BASELINE)
    message(FATAL_ERROR "profkit_add_budget_test: BUDGET or BASELINE is required")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  _profkit_choose_recorder()
  string(MAKE_C_IDENTIFIER "${arg_NAME}" name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/profkit-profiles")
  file(MAKE_DIRECTORY "${folder}")
  set(flags --with=${arg_WITH} "--save=${folder}/${name}.pprof")
  if(DEFINED arg_RUNS)
    list(APPEND flags --runs=${arg_RUNS})
  endif()
  if(DEFINED arg_BUDGET)
    get_filename_component(budget "${arg_BUDGET}" ABSOLUTE)
    list(APPEND flags "--budget=${budget}")
  endif()
  if(DEFINED arg_BASELINE)
    get_filename_component(baseline "${arg_BASELINE}" ABSOLUTE)
    list(APPEND flags "--baseline=${baseline}")
    _profkit_add_baseline_target(${name} "${baseline}")
  endif()
  # A subproject that is excluded from `all` would not build it otherwise.
  add_dependencies(${arg_TARGET} ProfKit::prof-check)
  add_test(NAME "${arg_NAME}"
           COMMAND ProfKit::prof-check --run ${flags} ${arg_OPTIONS} --
                   "$<TARGET_FILE:${arg_TARGET}>" ${arg_ARGS}
           WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
  # Other tests that run beside it would disturb its timings.
  if(NOT arg_WITH STREQUAL "callgrind")
    set_tests_properties("${arg_NAME}" PROPERTIES RUN_SERIAL TRUE)
  endif()
endfunction()
