# The Python package. In a development build it is importable from <build>/python, and in a wheel it is installed.

find_package(Python 3.11 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs nanobind and the headers of Python 3.11 or later")
  endif()
  message(STATUS "nanobind or Python's headers were not found: leaving the Python package out")
  return()
endif()

# Tools made from Clang do not know this flag of GCC, and so could not use the compile commands.
set(NB_HAS_MTLS_GNU2 OFF)

set(package ${CMAKE_CURRENT_BINARY_DIR}/tamis)

# Both modules share one copy of the library, and with it one set of threads and one CUDA runtime.
# It binds to its own symbols, whatever else the process has loaded.
add_library(tamis_python_core SHARED ${PROJECT_SOURCE_DIR}/src/io/metadata/overrides.cpp
            ${PROJECT_SOURCE_DIR}/src/io/metadata/bare_time.cpp ${PROJECT_SOURCE_DIR}/src/io/samples/region.cpp)
target_link_libraries(tamis_python_core PRIVATE -Wl,--whole-archive tamis -Wl,--no-whole-archive tamis_internal)
target_link_options(tamis_python_core PRIVATE LINKER:-Bsymbolic-functions,--no-undefined)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
list(FILTER sources EXCLUDE REGEX "formats.cpp$")
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE tamis_python_core tamis_text)
set(nanobind_library nanobind-static)
if(TARGET nanobind-static-abi3)
  set(nanobind_library nanobind-static-abi3)
  set(stable_abi USE_SABI 3.12)
endif()
target_compile_options(${nanobind_library} PRIVATE -w)
set_target_properties(${nanobind_library} tamis_python_core PROPERTIES UNITY_BUILD OFF)
set(modules _native)

if(TAMIS_IO)
  Python_add_library(_formats MODULE WITH_SOABI ${stable_abi} native/formats.cpp)
  target_link_libraries(_formats PRIVATE tamis_python_core tamis::io tamis_internal)
  # Otherwise the linker drops the shared copy before it has seen a use for it, and takes the static one.
  target_link_options(_formats PRIVATE LINKER:--no-as-needed)
  list(APPEND modules _formats)
endif()

set_target_properties(tamis_python_core ${modules} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

set(functions ${package}/_operations.py)
add_custom_command(OUTPUT ${functions} COMMAND tamis_generate python ${functions} DEPENDS tamis_generate)
add_custom_target(tamis_python_functions ALL DEPENDS ${functions})
add_custom_target(tamis_python DEPENDS ${modules} tamis_python_functions)

# A link whose file has gone would still be imported, or written through.
file(GLOB_RECURSE old_files ${package}/*.py)
foreach(file ${old_files})
  if(IS_SYMLINK ${file} AND NOT EXISTS ${file})
    file(REMOVE ${file})
  endif()
endforeach()
file(GLOB_RECURSE python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tamis tamis/*.py tamis/*.pyi tamis/py.typed tamis/*.yaml)
foreach(file ${python_files})
  get_filename_component(folder ${package}/${file} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tamis/${file} ${package}/${file} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(${modules} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS tamis_python_core ${modules} LIBRARY DESTINATION tamis COMPONENT python)
  install(FILES ${functions} DESTINATION tamis COMPONENT python)

  # The library looks for the cuFFT of tamis[cuda] beside its own folder. A command in bin/ has to be shown the way.
  foreach(minor RANGE 11 24)
    set_property(TARGET tamis_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib/python3.${minor}/site-packages/nvidia/cu13/lib)
  endforeach()
  install(TARGETS tamis_command RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
