# The file formats. They use the core library's types and threads, and know no operation.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tamis_io STATIC ${sources})
add_library(tamis::io ALIAS tamis_io)
set_target_properties(tamis_io PROPERTIES EXPORT_NAME io)
# These have a namespace of their own, or the headers of a library that does not mix with others.
tamis_group_by_layer(tamis_io codecs/ czi/ dicom/ hdf5/ lif/ n5/ nd2/ picture/ remote/ tiff/ zarr/)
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

find_package(PkgConfig REQUIRED)
pkg_check_modules(TAMIS_CODECS REQUIRED libopenjp2>=2.5 libjxr)
target_include_directories(tamis_io SYSTEM PRIVATE ${TAMIS_CODECS_INCLUDE_DIRS})
target_link_libraries(tamis_io PRIVATE ${TAMIS_CODECS_LINK_LIBRARIES})

# HDF5 brings some thirty libraries with it, so it is loaded when a file needs it, by the name that it has here.
pkg_search_module(TAMIS_HDF5 REQUIRED hdf5-serial>=1.10.3 hdf5>=1.10.3)
list(FILTER TAMIS_HDF5_LINK_LIBRARIES INCLUDE REGEX "hdf5[^/]*$")
list(GET TAMIS_HDF5_LINK_LIBRARIES 0 hdf5_library)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${hdf5_library} OUTPUT_VARIABLE hdf5_headers COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "SONAME +([^\n]+)" hdf5_headers "${hdf5_headers}")
file(CONFIGURE OUTPUT hdf5_name.hpp CONTENT "#define TAMIS_HDF5_NAME \"${CMAKE_MATCH_1}\"\n")
target_include_directories(tamis_io SYSTEM PRIVATE ${TAMIS_HDF5_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})

# By name, since Blosc and ISA-L come without a CMake package, and that of DCMTK links far more than is needed.
foreach(name isal deflate blosc lz4 zstd lzma bz2 dcmdata dcmjpeg dcmjpls oflog ofstd)
  find_library(TAMIS_${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(tamis_io PRIVATE ${TAMIS_${name}_LIBRARY})
endforeach()
# libcurl is loaded when a URL is met.
target_link_libraries(tamis_io PRIVATE ${CMAKE_DL_LIBS})
foreach(header isa-l/igzip_lib.h libdeflate.h blosc.h lz4.h zstd.h lzma.h bzlib.h curl/curl.h dcmtk/dcmdata/dcfilefo.h)
  string(MAKE_C_IDENTIFIER TAMIS_${header}_FOLDER folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(tamis_io SYSTEM PRIVATE ${${folder}})
endforeach()
