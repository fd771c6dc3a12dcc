# Gives the target ingot::ingot: static, or shared with BUILD_SHARED_LIBS. Cargo compiles Ingot to
# one object, and CMake makes the library from it, so an installed package needs no Rust.
# docs/embedding.md describes the options.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(ingot VERSION ${version} LANGUAGES C
        DESCRIPTION "An entity component system that borrows its host's threads and allocator")

set(INGOT_RUST_TARGET "" CACHE STRING "The Rust target triple, where it does not follow from the C compiler")
set(INGOT_SANITIZE "" CACHE STRING "address or thread, for a host that is built with that sanitizer")
option(INGOT_C_RUNTIME "Use malloc for a world that is given no allocator" ON)
option(INGOT_INSTALL "Install the library, its headers and its package files" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/object.cmake)

add_library(ingot cmake/anchor.c "${ingot_object}")
add_library(ingot::ingot ALIAS ingot)
add_dependencies(ingot ingot_cargo)
if(ingot_architecture)
    target_compile_definitions(ingot PRIVATE INGOT_EXPECTS_${ingot_architecture})
endif()
target_include_directories(ingot PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
# The ABI only grows, so the name of the shared library never changes.
set_target_properties(ingot PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# The library starts no threads, but executors/threads.h does.
find_package(Threads QUIET)
target_link_libraries(ingot INTERFACE ${CMAKE_THREAD_LIBS_INIT})

if(WIN32 AND BUILD_SHARED_LIBS)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ffi/exports.txt)
    file(READ ffi/exports.txt exports)
    file(CONFIGURE OUTPUT ingot.def CONTENT "EXPORTS\n${exports}")
    target_sources(ingot PRIVATE "${PROJECT_BINARY_DIR}/ingot.def")
endif()

if(INGOT_INSTALL)
    include(cmake/install.cmake)
endif()
