# libFuzzer's programs. Without it they are still compiled, so that they keep up with the code.

foreach(name files operands words)
  if(TAMIS_FUZZ)
    add_executable(tamis_fuzz_${name} ${name}.cpp)
    target_link_options(tamis_fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(tamis_fuzz_${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(tamis_fuzz_${name} PRIVATE tamis::io tamis_text)
endforeach()
target_include_directories(tamis_fuzz_words PRIVATE ${PROJECT_SOURCE_DIR}/cli)

if(TAMIS_FUZZ)
  target_sources(tamis_fuzz_words PRIVATE ${PROJECT_SOURCE_DIR}/cli/settings.cpp ${PROJECT_SOURCE_DIR}/cli/chain_file.cpp)
  foreach(target tamis_io tamis_text tamis_fuzz_words)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()
