# A game that links the archive reader alone, and the benchmark of decoding if zstd is installed.
#
#     cmake -S tools/pack -B build && cmake --build build
#     build/game dxil/blur.dxil corpora/archives/version-1.kiln > blur.dxil
cmake_minimum_required(VERSION 3.20)
project(game C)

set(SHADERKILN_PROFILE release CACHE STRING "Cargo's profile: release or dev")
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
string(REPLACE dev debug folder "${SHADERKILN_PROFILE}")
# A folder of its own keeps this library apart from one that has the optimizer.
set(reader "${root}/target/reader/${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}shaderkiln${CMAKE_STATIC_LIBRARY_SUFFIX}")
add_custom_target(shaderkiln_reader
    COMMAND cargo rustc --lib --no-default-features --features reader --crate-type staticlib
            --profile ${SHADERKILN_PROFILE} --target-dir target/reader
    WORKING_DIRECTORY "${root}"
    BYPRODUCTS "${reader}"
    USES_TERMINAL)

add_library(shaderkiln::reader STATIC IMPORTED)
add_dependencies(shaderkiln::reader shaderkiln_reader)
set_target_properties(shaderkiln::reader PROPERTIES
    IMPORTED_LOCATION "${reader}" INTERFACE_INCLUDE_DIRECTORIES "${root}/include")
if(WIN32)
    target_link_libraries(shaderkiln::reader INTERFACE ntdll userenv ws2_32 dbghelp)
else()
    find_package(Threads REQUIRED)
    target_link_libraries(shaderkiln::reader INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
    target_link_options(shaderkiln::reader INTERFACE $<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip,LINKER:--gc-sections>)
endif()

add_executable(game game.c)
target_link_libraries(game PRIVATE shaderkiln::reader)
add_executable(unpack unpack.c)
target_link_libraries(unpack PRIVATE shaderkiln::reader)

find_library(zstd zstd)
find_path(zstd_headers zdict.h)
if(UNIX AND zstd AND zstd_headers)
    add_executable(time_reader EXCLUDE_FROM_ALL time_reader.c)
    target_include_directories(time_reader PRIVATE "${zstd_headers}")
    target_link_libraries(time_reader PRIVATE shaderkiln::reader "${zstd}")
endif()
