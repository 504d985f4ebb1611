# Languages, flags and the search for CUDA.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(CMAKE_UNITY_BUILD "Compile the files of a layer as one, which takes a third of the time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# The kernels are vectorised by hand, so -O3 would only cost build time.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Results must not depend on which loop a sample falls in, so the compiler may not fuse on its own.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-ffp-contract=off>")

if(TAMIS_SANITIZE)
  add_compile_options(-fsanitize=${TAMIS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TAMIS_SANITIZE})
endif()

find_program(TAMIS_CCACHE ccache)
if(TAMIS_CCACHE)
  foreach(language C CXX CUDA)
    if(NOT CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${TAMIS_CCACHE})
    endif()
  endforeach()
endif()

set(TAMIS_HAS_CUDA OFF)
if(TAMIS_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(TAMIS_HAS_CUDA ON)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
      # Machine code runs on later minor versions, and PTX on everything after.
      set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
      execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_architectures)
      if(known_architectures MATCHES "sm_120") # Since CUDA 12.8.
        set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120)
      endif()
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    set(CMAKE_CUDA_STANDARD 20)
    if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION) # CMake learned this flag in 3.25.2.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--fmad=false;-Xfatbin=-compress-all>")
  else()
    message(STATUS "nvcc was not found: building for the CPU only")
  endif()
endif()

find_package(Threads REQUIRED)

# With CMAKE_UNITY_BUILD, has the files under each subfolder of the current one, such as src/ops, compiled as one.
# If further arguments name subfolders, all others go together. Private names that are compiled together must differ.
function(tamis_group_by_layer target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.]cpp$")
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${source})
    string(REGEX MATCH "^[a-z0-9_]+/" group ${path})
    if(ARGN AND NOT group IN_LIST ARGN)
      set(group rest)
    endif()
    string(MAKE_C_IDENTIFIER "${target}_${group}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
