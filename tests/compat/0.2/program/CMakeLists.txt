cmake_minimum_required(VERSION 3.22)
project(program LANGUAGES CXX)

find_package(keyroute 0.2 REQUIRED)
add_executable(program main.cpp)
target_link_libraries(program PRIVATE keyroute::core)
