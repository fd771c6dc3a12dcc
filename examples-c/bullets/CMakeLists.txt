# A bullet-hell game. It needs SDL2 and oneTBB (on Debian, libsdl2-dev and libtbb-dev):
#
#     cmake -S examples-c/bullets -B build/bullets && cmake --build build/bullets
#     build/bullets/bullets
cmake_minimum_required(VERSION 3.21)
project(ingot_bullets C CXX)
set(CMAKE_CXX_STANDARD 17)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

find_package(SDL2 REQUIRED)
find_package(TBB REQUIRED)
add_subdirectory(../.. ingot)

add_executable(bullets main.cpp game.cpp)
target_link_libraries(bullets PRIVATE ingot::ingot SDL2::SDL2 TBB::tbb)
