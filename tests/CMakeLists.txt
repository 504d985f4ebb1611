# Each folder of *_test.cpp files becomes one program, tamis_<folder>_tests.

if(TAMIS_GTEST_SOURCE)
  set(BUILD_GMOCK OFF CACHE BOOL "")
  set(INSTALL_GTEST OFF CACHE BOOL "")
  add_subdirectory(${TAMIS_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

# Under a sanitizer, optimising takes longer than it saves.
if(NOT TAMIS_SANITIZE)
  set(test_optimisation -O1)
endif()

# The float64 reference, and what the suites share: random cases, guarded arrays and comparisons.
# Its objects are linked whole, since the definitions of the operations register themselves.
file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS reference/*.cpp support/*.cpp)
add_library(tamis_test_support OBJECT ${support_sources})
target_include_directories(tamis_test_support PUBLIC .)
target_link_libraries(tamis_test_support PUBLIC tamis_text GTest::gtest)
target_compile_options(tamis_test_support PRIVATE ${test_optimisation})
set_source_files_properties(reference/sums.cpp reference/fourier/fourier.cpp reference/rank/windows.cpp reference/rank/median.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
tamis_group_by_layer(tamis_test_support)

function(tamis_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(tamis_${folder}_tests ${sources})
  target_include_directories(tamis_${folder}_tests PRIVATE .)
  target_compile_options(tamis_${folder}_tests PRIVATE ${test_optimisation})
  target_link_libraries(tamis_${folder}_tests PRIVATE tamis_internal GTest::gtest_main ${ARGN})
  add_test(NAME ${folder} COMMAND tamis_${folder}_tests)
endfunction()

tamis_add_tests(core)
tamis_add_tests(plan tamis_test_support)
tamis_add_tests(operations tamis_test_support)
tamis_add_tests(cpu)
tamis_add_tests(fourier tamis_test_support)

# These link only the shared libraries.
add_subdirectory(capi)
add_subdirectory(compat)
tamis_add_tests(stream tamis_test_support)

# The suites above use the best instruction set that the machine has. These cap it at each poorer one.
set(poorer_targets ${TAMIS_SIMD_TARGETS})
list(POP_BACK poorer_targets)
foreach(target IN LISTS poorer_targets)
  foreach(folder cpu operations)
    add_test(NAME ${folder}_${target} COMMAND tamis_${folder}_tests)
    set_tests_properties(${folder}_${target} PROPERTIES ENVIRONMENT TAMIS_SIMD=${target})
  endforeach()
endforeach()

if(TAMIS_IO)
  tamis_add_tests(io tamis::io tamis_test_support)
  add_subdirectory(fuzz)
endif()
