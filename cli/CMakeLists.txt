# The `tamis` command. It holds no mathematics: it opens, plans, creates and runs.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(tamis_command ${sources})
set_target_properties(tamis_command PROPERTIES OUTPUT_NAME tamis)
target_include_directories(tamis_command PRIVATE .)
target_link_libraries(tamis_command PRIVATE tamis_text tamis::io)
