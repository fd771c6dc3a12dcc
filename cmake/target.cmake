# Chooses the Rust target that matches what the C compiler builds for.

# As triples spell them. anchor.c can tell each.
set(ingot_known_architectures x86_64 aarch64 i686 arm64ec)

# Sets `result` to the architecture that the C compiler builds for, or to "" for an unknown one. It
# follows CMAKE_C_FLAGS, the build type's flags, the generator's platform, CMAKE_OSX_ARCHITECTURES
# and add_compile_options.
function(ingot_compiler_architecture result)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
    get_directory_property(options COMPILE_OPTIONS)
    string(GENEX_STRIP "${options}" options)
    list(FILTER options INCLUDE REGEX "^(-m32|-m64|-mx32|--target=.*|[-/]arm64EC)$")
    foreach(architecture IN LISTS ingot_known_architectures)
        try_compile(ingot_matches "${PROJECT_BINARY_DIR}/architecture" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/anchor.c"
                    COMPILE_DEFINITIONS -DINGOT_EXPECTS_${architecture} ${options})
        if(ingot_matches)
            set(${result} ${architecture} PARENT_SCOPE)
            return()
        endif()
    endforeach()
    set(${result} "" PARENT_SCOPE)
endfunction()

# Sets `result` to a triple's architecture, or to "" for an unknown one.
function(ingot_triple_architecture result triple)
    string(REGEX MATCH "^[^-]*" architecture "${triple}")
    if(NOT architecture IN_LIST ingot_known_architectures)
        set(architecture "")
    endif()
    set(${result} "${architecture}" PARENT_SCOPE)
endfunction()

function(ingot_ask_for_target reason)
    message(FATAL_ERROR "${reason} Set INGOT_RUST_TARGET to the Rust target triple that matches the C compiler, such as "
                        "aarch64-unknown-linux-gnu; `rustc --print target-list` lists them.")
endfunction()

# Sets `result` to the triple for the C compiler's `architecture`.
function(ingot_derive_target result architecture)
    if(architecture AND CMAKE_SYSTEM_NAME STREQUAL "Darwin")
        set(target ${architecture}-apple-darwin)
    elseif(architecture AND CMAKE_SYSTEM_NAME STREQUAL "Windows" AND MSVC)
        set(target ${architecture}-pc-windows-msvc)
    elseif(CMAKE_CROSSCOMPILING)
        ingot_ask_for_target("This is a cross-compilation for ${CMAKE_SYSTEM_NAME}.")
    else()
        execute_process(COMMAND "${INGOT_CARGO}" --version --verbose OUTPUT_VARIABLE version
                        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
        if(NOT version MATCHES "host: ([^-]+)(-[^\r\n]+)")
            ingot_ask_for_target("${INGOT_CARGO} does not say what machine it runs on.")
        endif()
        set(target ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
        ingot_triple_architecture(native ${target})
        if(architecture)
            set(target ${architecture}${CMAKE_MATCH_2})
        elseif(native)
            ingot_ask_for_target("The C compiler builds for an architecture that Ingot cannot name by itself.")
        endif()
    endif()
    set(${result} ${target} PARENT_SCOPE)
endfunction()

# Sets `target_result` to the triple to build Ingot for, and `architecture_result` to its
# architecture, or to "" for an unknown one.
function(ingot_choose_target target_result architecture_result)
    list(LENGTH CMAKE_OSX_ARCHITECTURES count)
    if(APPLE AND count GREATER 1)
        message(FATAL_ERROR "Ingot is built for one architecture at a time. Set CMAKE_OSX_ARCHITECTURES to one, "
                            "build each, and join the libraries with lipo.")
    endif()
    set(target "${INGOT_RUST_TARGET}")
    if(NOT target)
        ingot_compiler_architecture(architecture)
        ingot_derive_target(target "${architecture}")
    endif()
    ingot_triple_architecture(architecture "${target}")
    set(${target_result} "${target}" PARENT_SCOPE)
    set(${architecture_result} "${architecture}" PARENT_SCOPE)
endfunction()
