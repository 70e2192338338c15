if(CMAKE_VERSION VERSION_LESS 3.20)
  set(ProfKit_FOUND FALSE)
  set(ProfKit_NOT_FOUND_MESSAGE "ProfKit needs CMake 3.20 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/ProfKitTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ProfKitFunctions.cmake")
get_filename_component(ProfKit_LIT_CONFIG
                       "${CMAKE_CURRENT_LIST_DIR}/../../../share/profkit/lit/profkit.cfg.py" ABSOLUTE)
