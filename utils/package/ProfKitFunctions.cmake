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

function(profkit_merge_profiles)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUTPUT;FORMAT" "INPUTS;WEIGHTS;OPTIONS")
  _profkit_require(profkit_merge_profiles OUTPUT INPUTS)
  list(LENGTH arg_INPUTS input_count)
  list(LENGTH arg_WEIGHTS weight_count)
  if(weight_count AND NOT weight_count EQUAL input_count)
    message(FATAL_ERROR "profkit_merge_profiles: ${weight_count} WEIGHTS for ${input_count} INPUTS")
  endif()
  _profkit_find_gcc_version(gcc_version)
  if(NOT DEFINED arg_FORMAT AND gcc_version EQUAL 704)
    set(arg_FORMAT extbinary)
  elseif(NOT DEFINED arg_FORMAT)
    set(arg_FORMAT gcc)
  elseif(NOT arg_FORMAT MATCHES "^(extbinary|text|binary|gcc)$")
    message(FATAL_ERROR "profkit_merge_profiles: FORMAT is extbinary, text, binary or gcc")
  endif()
  if(arg_FORMAT STREQUAL "gcc")
    # A version among the OPTIONS comes later, and so wins.
    list(PREPEND arg_OPTIONS --gcc-version=${gcc_version})
  endif()

  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(folder "${output}" DIRECTORY)
  set(inputs "")
  set(flags "")
  foreach(input weight IN ZIP_LISTS arg_INPUTS arg_WEIGHTS)
    _profkit_find_profile("${input}" path)
    if(NOT weight_count)
      set(weight 1)
    endif()
    list(APPEND inputs "${path}" ${path_target})
    list(APPEND flags "--weighted-input=${weight},${path}")
  endforeach()
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND ProfKit::sprof-merge --${arg_FORMAT} ${arg_OPTIONS} ${flags} -o "${output}"
    DEPENDS ${inputs} ProfKit::sprof-merge
    COMMENT "Merging profiles into ${arg_OUTPUT}"
    VERBATIM)

  # One target owns the rule, so that users in any folder can wait for it and none races another.
  file(RELATIVE_PATH name "${CMAKE_BINARY_DIR}" "${output}")
  string(MAKE_C_IDENTIFIER "profkit_merge_${name}" target)
  add_custom_target(${target} ALL DEPENDS "${output}")
  set_property(GLOBAL PROPERTY "PROFKIT_TARGET_OF_${output}" ${target})
endfunction()

# Sets RESULT to the full path, and RESULT_target to the target that merges it, if any.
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

function(profkit_use_sample_profile target file)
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
      "$<$<COMPILE_LANG_AND_ID:${language},Clang,AppleClang>:-fprofile-sample-use=${path}>"
      "$<$<COMPILE_LANG_AND_ID:${language},GNU>:-fauto-profile=${path}>")
  endforeach()
endfunction()

function(profkit_instrument target kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "THRESHOLD" "")
  _profkit_require(profkit_instrument)
  if(kind STREQUAL "XRAY")
    if(NOT "${CMAKE_C_COMPILER_ID} ${CMAKE_CXX_COMPILER_ID}" MATCHES "Clang")
      message(FATAL_ERROR "profkit_instrument: XRAY needs clang")
    endif()
    set(flag -fxray-instrument)
    if(DEFINED arg_THRESHOLD)
      target_compile_options(${target} PRIVATE -fxray-instruction-threshold=${arg_THRESHOLD})
    endif()
  elseif(kind STREQUAL "GPROF" AND NOT DEFINED arg_THRESHOLD)
    set(flag -pg)
  else()
    message(FATAL_ERROR "profkit_instrument: expected XRAY [THRESHOLD n] or GPROF")
  endif()
  target_compile_options(${target} PRIVATE ${flag})
  # Public, because the program that links an instrumented library needs the runtime.
  target_link_options(${target} PUBLIC ${flag})
endfunction()

function(profkit_add_budget_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;TARGET;BUDGET;WORKING_DIRECTORY" "ARGS;OPTIONS")
  _profkit_require(profkit_add_budget_test NAME TARGET BUDGET)
  get_filename_component(budget "${arg_BUDGET}" ABSOLUTE)
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  # A subproject that is excluded from `all` would not build it otherwise.
  add_dependencies(${arg_TARGET} ProfKit::prof-check)
  string(MAKE_C_IDENTIFIER "${arg_NAME}" folder)
  add_test(
    NAME "${arg_NAME}"
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${arg_TARGET}>" "-DARGS=${arg_ARGS}"
            "-DPROF_CHECK=$<TARGET_FILE:ProfKit::prof-check>" "-DOPTIONS=${arg_OPTIONS}"
            "-DBUDGET=${budget}" "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/profkit-profiles/${folder}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RunBudgetTest.cmake"
    WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}")
endfunction()
