# A host's project. .ci/packaging copies it out of the checkout and gives it Ingot in each way.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C CXX)

if(HOST_INGOT_DIR)
    add_subdirectory("${HOST_INGOT_DIR}" ingot)
elseif(HOST_INGOT_GIT)
    include(FetchContent)
    FetchContent_Declare(ingot GIT_REPOSITORY "${HOST_INGOT_GIT}" GIT_TAG "${HOST_INGOT_COMMIT}")
    FetchContent_MakeAvailable(ingot)
else()
    find_package(ingot 0.1 REQUIRED)
endif()

add_executable(host_c host.c)
target_link_libraries(host_c PRIVATE ingot::ingot)

add_executable(host_cpp host.cpp)
target_link_libraries(host_cpp PRIVATE ingot::ingot)
target_compile_features(host_cpp PRIVATE cxx_std_17)
