# The build step of profkit_merge_profiles. Its inputs may not exist before the build, so their kind
# is found out only here. FILES are the inputs, and SPROF_MERGE and IPROF_MERGE the start of the call
# for each kind; one that cannot write the FORMAT is empty. ARGUMENTS are the rest of the call.
cmake_policy(VERSION 3.20)

# Sets RESULT to SPROF_MERGE or IPROF_MERGE if the file's start or its name tells.
function(find_merger file result)
  file(READ "${file}" magic LIMIT 8 HEX)
  file(STRINGS "${file}" lines LIMIT_INPUT 4096)
  # In text, a line is a flag or only a number, as none of a sample profile is.
  if(magic MATCHES "^(81[57]2666f72706cff|ff6c70726f66([57]2|69)81)$"
     OR (magic MATCHES "^(0[9ad]|[2-7].)+$" AND ";${lines};" MATCHES ";(:ir|:csir|:fe|[0-9]+);")
     OR file MATCHES "\\.prof(raw|text)(\\.[a-z]+)?$")
    set(${result} IPROF_MERGE PARENT_SCOPE)
  elseif(file MATCHES "\\.(prof|afdo|gcov)$")
    set(${result} SPROF_MERGE PARENT_SCOPE)
  endif()
endfunction()

set(merger "")
if(NOT SPROF_MERGE)
  set(merger IPROF_MERGE)
endif()
foreach(files IN LISTS FILES)
  if(IS_DIRECTORY "${files}")
    file(GLOB_RECURSE files "${files}/*")
  endif()
  foreach(file IN LISTS files)
    if(NOT merger AND EXISTS "${file}")
      find_merger("${file}" merger)
    endif()
  endforeach()
endforeach()
if(NOT merger)
  set(merger SPROF_MERGE)
elseif(NOT ${merger})
  message(FATAL_ERROR "profkit_merge_profiles: for instrumentation profiles, FORMAT is indexed or text")
endif()
execute_process(COMMAND ${${merger}} ${ARGUMENTS} COMMAND_ERROR_IS_FATAL ANY)
