# A cooker in C++, linked once with the shared library and once with the static one; and a loader that makes
# permutations, as a game would.
#
#     cmake -S tools/cook/cmake -B build && cmake --build build
#     build/cooker corpora/samples cooked
cmake_minimum_required(VERSION 3.20)
project(cooker CXX)

set(SHADERKILN_PROFILE release CACHE STRING "Cargo's profile: release or dev")
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../../..")
string(REPLACE dev debug folder "${SHADERKILN_PROFILE}")
set(stem "${root}/target/${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}shaderkiln")
set(static "${stem}${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${stem}${CMAKE_SHARED_LIBRARY_SUFFIX}")
find_package(Threads REQUIRED)
if(WIN32)
    set(import "${shared}.lib")
    set(system ntdll userenv ws2_32 dbghelp)
else()
    set(system m ${CMAKE_DL_LIBS})
endif()

add_custom_target(shaderkiln
    COMMAND cargo rustc --lib --no-default-features --crate-type cdylib,staticlib
            --profile ${SHADERKILN_PROFILE} --target-dir target
    WORKING_DIRECTORY "${root}"
    BYPRODUCTS "${static}" "${shared}" ${import}
    USES_TERMINAL)

add_library(shaderkiln::shared SHARED IMPORTED)
set_target_properties(shaderkiln::shared PROPERTIES
    IMPORTED_LOCATION "${shared}" IMPORTED_IMPLIB "${import}" IMPORTED_NO_SONAME ON)
add_library(shaderkiln::static STATIC IMPORTED)
set_target_properties(shaderkiln::static PROPERTIES IMPORTED_LOCATION "${static}" INTERFACE_LINK_LIBRARIES "${system}")

function(add_example name source library)
    add_executable(${name} ${source})
    add_dependencies(${name} shaderkiln)
    target_compile_features(${name} PRIVATE cxx_std_17)
    target_include_directories(${name} PRIVATE "${root}/include")
    target_link_libraries(${name} PRIVATE ${library} Threads::Threads)
endfunction()

add_example(cooker cooker.cpp shaderkiln::static)
add_example(cooker-shared cooker.cpp shaderkiln::shared)
add_example(loader loader.cpp shaderkiln::shared)

# The game that reads what was cooked and packed.
add_subdirectory(../../pack game EXCLUDE_FROM_ALL)
