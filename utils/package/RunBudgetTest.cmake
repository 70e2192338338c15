# Runs PROGRAM with ARGS, collects its profile in FOLDER, and has PROF_CHECK hold that to BUDGET.
cmake_minimum_required(VERSION 3.20)

file(REMOVE_RECURSE "${FOLDER}")
file(MAKE_DIRECTORY "${FOLDER}")

# Each runtime ignores the other's variables. XRay takes the last value of an option, and by default
# would drop calls shorter than 5 us or deeper than 64 frames.
set(ENV{GMON_OUT_PREFIX} "${FOLDER}/gmon")
set(ENV{XRAY_OPTIONS}
    "patch_premain=true xray_mode=xray-basic $ENV{XRAY_OPTIONS} xray_logfile_base=\"${FOLDER}/xray.\"")
set(ENV{XRAY_BASIC_OPTIONS} "func_duration_threshold_us=0 max_stack_depth=100000 $ENV{XRAY_BASIC_OPTIONS}")
execute_process(COMMAND "${PROGRAM}" ${ARGS} RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The program failed (${status}): ${PROGRAM}")
endif()

file(GLOB profiles "${FOLDER}/*")
if(NOT profiles)
  message(FATAL_ERROR "No profile was written; call profkit_instrument for ${PROGRAM}")
endif()
execute_process(COMMAND "${PROF_CHECK}" "--exe=${PROGRAM}" "--budget=${BUDGET}" ${OPTIONS} ${profiles}
                RESULT_VARIABLE status)
if(status EQUAL 1)
  message(FATAL_ERROR "Over budget: ${BUDGET}")
elseif(NOT status EQUAL 0)
  message(FATAL_ERROR "The budget could not be checked: ${BUDGET}")
endif()
