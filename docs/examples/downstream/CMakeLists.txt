# A project that uses profkit: an installed one, or with -DPROFKIT_GIT_URL one that it builds itself.
cmake_minimum_required(VERSION 3.20)
project(search C)
enable_testing()

if(PROFKIT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(profkit GIT_REPOSITORY ${PROFKIT_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(profkit)
else()
  find_package(ProfKit 0.1 REQUIRED)
endif()

# Optimise with two days' sample profiles, of which the newer counts three times.
profkit_merge_profiles(OUTPUT search.afdo INPUTS profiles/monday.prof profiles/tuesday.prof
                       WEIGHTS 1 3)
add_executable(search search.c)
target_compile_options(search PRIVATE -O2)
profkit_use_sample_profile(search search.afdo)

# Fail a test when the search starts to compare more often.
add_executable(search-gprof search.c)
profkit_instrument(search-gprof GPROF)
profkit_add_budget_test(NAME gprof-budget TARGET search-gprof BUDGET search.budget ARGS 1000)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  add_executable(search-xray search.c)
  profkit_instrument(search-xray XRAY THRESHOLD 1)
  profkit_add_budget_test(NAME xray-budget TARGET search-xray BUDGET search.budget ARGS 1000)
endif()

add_executable(hottest hottest.c)
target_link_libraries(hottest PRIVATE ProfKit::profkit)

find_program(LIT lit)
find_program(FILECHECK FileCheck)
if(LIT AND FILECHECK)
  add_test(NAME lit
           COMMAND ${LIT} -v ${PROJECT_SOURCE_DIR}/test --param profkit=${ProfKit_LIT_CONFIG}
                   --param build=${PROJECT_BINARY_DIR} --param filecheck=${FILECHECK})
endif()
