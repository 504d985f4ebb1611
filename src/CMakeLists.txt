# The core library. Each folder uses only those before it: core, plan, then ops, cpu and cuda, then stream, api.
# ops, cpu and cuda never include each other.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp plan/*.cpp stream/*.cpp api/*.cpp)
add_library(tamis STATIC ${sources})
add_library(tamis::tamis ALIAS tamis)
target_compile_features(tamis PUBLIC cxx_std_20)
target_include_directories(tamis PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(tamis PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(api/context.cpp PROPERTIES COMPILE_DEFINITIONS TAMIS_VERSION="${PROJECT_VERSION}")

# For code of this project that reaches below the public headers.
add_library(tamis_internal INTERFACE)
target_include_directories(tamis_internal INTERFACE .)
target_link_libraries(tamis_internal INTERFACE tamis)

add_subdirectory(ops)
add_subdirectory(cpu)
add_subdirectory(cuda)
tamis_group_by_layer(tamis)
add_subdirectory(text)

if(TAMIS_IO)
  add_subdirectory(io)
endif()
