# The CPU back end.

# Highway is used with static dispatch, which needs only its headers.
find_path(TAMIS_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

# The instruction sets, poorest first, as in simd.hpp. The baseline is whatever the compiler assumes: NEON on Arm.
set(simd_targets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND simd_targets avx2 avx512)
endif()
set(TAMIS_SIMD_TARGETS ${simd_targets} CACHE INTERNAL "The instruction sets that kernels are compiled for")
set(simd_flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mf16c)
set(simd_flags_avx512 ${simd_flags_avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)

# Each file in simd/ is compiled once per instruction set, with TAMIS_SIMD_NAMESPACE as its name.
file(GLOB simd_sources CONFIGURE_DEPENDS simd/*.cpp)
# GCC's vectoriser would carry weights from one iteration to the next, in registers that the sums need.
foreach(target IN LISTS simd_targets)
  add_library(tamis_${target} OBJECT ${simd_sources})
  set_target_properties(tamis_${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(tamis_${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(tamis_${target} SYSTEM PRIVATE ${TAMIS_HIGHWAY_INCLUDE_DIR})
  target_compile_options(tamis_${target} PRIVATE ${simd_flags_${target}} -fno-tree-vectorize)
  target_compile_definitions(tamis_${target} PRIVATE TAMIS_SIMD_NAMESPACE=${target})
  if(TAMIS_SANITIZE)
    # With a check at each access, unrolled loops and emulated vectors would take many minutes to compile.
    target_compile_definitions(tamis_${target} PRIVATE TAMIS_UNROLL= HWY_BROKEN_EMU128=1)
  endif()
  target_sources(tamis PRIVATE $<TARGET_OBJECTS:tamis_${target}>)
endforeach()
if(TAMIS_SANITIZE)
  # Most tests spend their time here, and would crawl unoptimised. UBSan's checks would take minutes to compile.
  set_source_files_properties(simd/row_kernels.cpp simd/convolution.cpp
                              PROPERTIES COMPILE_OPTIONS "-O1;-fno-sanitize=undefined")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cpu/(simd|fourier)/[^/]*$")
target_sources(tamis PRIVATE ${sources})
# It leaves its loops to the vectoriser, which takes none that might trap on a branch not taken. No result changes.
set_source_files_properties(deconvolution/deconvolution.cpp TARGET_DIRECTORY tamis
                            PROPERTIES COMPILE_OPTIONS "-ftree-vectorize;-fno-trapping-math")

add_subdirectory(fourier)
