# The file formats. They use the core library's types and threads, and know no operation.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tamis_io STATIC ${sources})
add_library(tamis::io ALIAS tamis_io)
set_target_properties(tamis_io PROPERTIES EXPORT_NAME io)
tamis_group_by_folder(tamis_io)
target_include_directories(tamis_io PRIVATE ..)
target_link_libraries(tamis_io PUBLIC tamis)

# 4.5 is the first libtiff with error handlers for each open file.
find_package(TIFF 4.5 REQUIRED)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
target_link_libraries(tamis_io PRIVATE TIFF::TIFF PNG::PNG JPEG::JPEG ZLIB::ZLIB pugixml::pugixml
                                       $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# By name, since Blosc and ISA-L come without a CMake package, and that of DCMTK links far more than is needed.
foreach(name isal blosc zstd lzma bz2 dcmdata dcmjpeg dcmjpls oflog ofstd)
  find_library(TAMIS_${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(tamis_io PRIVATE ${TAMIS_${name}_LIBRARY})
endforeach()
# libcurl is loaded when a URL is met.
target_link_libraries(tamis_io PRIVATE ${CMAKE_DL_LIBS})
foreach(header isa-l/igzip_lib.h blosc.h zstd.h lzma.h bzlib.h curl/curl.h dcmtk/dcmdata/dcfilefo.h)
  string(MAKE_C_IDENTIFIER TAMIS_${header}_FOLDER folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(tamis_io SYSTEM PRIVATE ${${folder}})
endforeach()
