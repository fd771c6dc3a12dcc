# Defines the target ingot_cargo, which compiles Ingot to the file that ingot_object names.
# ingot_architecture is that file's, where anchor.c knows it.

find_program(INGOT_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin"
             NO_CMAKE_FIND_ROOT_PATH DOC "The cargo that compiles Ingot")
if(NOT INGOT_CARGO)
    message(FATAL_ERROR "Building Ingot from source needs Rust: install it, set INGOT_CARGO to the path "
                        "of cargo, or use find_package(ingot) with an installed package.")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")
ingot_choose_target(ingot_target ingot_architecture)
message(STATUS "Ingot's Rust target: ${ingot_target}")

set(ingot_object "${PROJECT_BINARY_DIR}/ingot${CMAKE_C_OUTPUT_EXTENSION}")
set(dist_args --object "${ingot_object}" --target "${ingot_target}")
if(INGOT_SANITIZE)
    list(APPEND dist_args --sanitize "${INGOT_SANITIZE}")
endif()
if(NOT INGOT_C_RUNTIME)
    list(APPEND dist_args --no-c-runtime)
endif()

# It runs in every build, since only cargo knows what is stale, and touches the object only when
# that changes. MAKEFLAGS would name a job server that make does not pass on, and
# CARGO_BUILD_TARGET would also apply to xtask, which has to run here.
add_custom_target(ingot_cargo
    COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=CARGO_BUILD_TARGET
            "CARGO_TARGET_DIR=${PROJECT_BINARY_DIR}/cargo" "${INGOT_CARGO}" xtask dist ${dist_args}
    BYPRODUCTS "${ingot_object}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Compiling Ingot with cargo"
    VERBATIM)
set_source_files_properties("${ingot_object}" PROPERTIES EXTERNAL_OBJECT TRUE GENERATED TRUE)
