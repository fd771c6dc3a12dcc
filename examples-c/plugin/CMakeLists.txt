# A host and two plugins, one of which is replaced while its components live on:
#
#     cmake -S examples-c/plugin -B build/plugin && cmake --build build/plugin
#     build/plugin/host build/plugin
cmake_minimum_required(VERSION 3.21)
project(ingot_plugin C CXX)
set(CMAKE_CXX_STANDARD 17)

# One copy of the library serves every module, and each module keeps its own copy of the hooks.
set(BUILD_SHARED_LIBS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_subdirectory(../.. ingot)

add_executable(host host.cpp)
target_link_libraries(host PRIVATE ingot::ingot ${CMAKE_DL_LIBS})

function(add_plugin name source)
    add_library(${name} MODULE ${source})
    target_link_libraries(${name} PRIVATE ingot::ingot)
    target_compile_definitions(${name} PRIVATE ${ARGN})
    set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX .so)
endfunction()

# Two builds of one source stand in for an edit between them.
add_plugin(travel-1 travel.cpp SOUVENIR="a pebble")
add_plugin(travel-2 travel.cpp SOUVENIR="a shell")
add_plugin(journal journal.cpp)
