# What all of keyroute's own targets have in common.

set(KEYROUTE_WARNINGS -Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough
                      -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # The optimiser's warnings misfire inside std::string and std::optional (GCC bugs 105329 and 80635), and the last
  # one takes every type in an anonymous namespace of a unity unit for a mistake in a header.
  list(APPEND KEYROUTE_WARNINGS -Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overflow -Wno-stringop-overread
       -Wno-array-bounds -Wno-dangling-reference -Wno-subobject-linkage)
endif()
if(KEYROUTE_WARNINGS_AS_ERRORS)
  list(APPEND KEYROUTE_WARNINGS -Werror)
endif()

# Sets `result` to every .cpp file under the given folders. A file may stand in place of a folder.
function(keyroute_glob result)
  set(sources "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    if(path MATCHES "\\.cpp$")
      list(APPEND sources "${path}")
    else()
      file(GLOB_RECURSE found CONFIGURE_DEPENDS "${path}/*.cpp")
      list(APPEND sources ${found})
    endif()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# keyroute_sources(<target> <folder or file>... [EXCLUDE <regex>])
#
# Gives the target its sources, the project's warnings, its include paths and its unity units. A room is one of the
# core's top folders, its tests, or the command: large units instantiate the libraries' templates only a few times.
function(keyroute_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "")
  keyroute_glob(sources ${arg_UNPARSED_ARGUMENTS})
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE relative)
    if(arg_EXCLUDE AND relative MATCHES "${arg_EXCLUDE}")
      continue()
    endif()
    cmake_path(GET relative PARENT_PATH folder)
    if(KEYROUTE_UNITY STREQUAL "ROOMS")
      string(REGEX REPLACE "^(cli|(core/keyroute|tests/core)/[^/]+).*" "\\1" folder "${folder}")
    endif()
    string(MAKE_C_IDENTIFIER "${folder}" group)
    target_sources(${target} PRIVATE "${source}")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  if(KEYROUTE_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  endif()

  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/core" "${PROJECT_SOURCE_DIR}")
  # Fused multiply-add would make native results differ from WebAssembly's.
  target_compile_options(${target} PRIVATE ${KEYROUTE_WARNINGS} -ffp-contract=off)
  # Every target sees the same nlohmann/json, since the linker keeps one copy of each inline function.
  target_compile_definitions(${target} PRIVATE JSON_NOEXCEPTION JSON_NO_IO "KEYROUTE_VERSION=\"${PROJECT_VERSION}\"")
endfunction()

# keyroute_link(<target> <library>...)
#
# Links third-party libraries privately, by their names in libraries.cmake, fetching each on first use.
function(keyroute_link target)
  foreach(name IN LISTS ARGN)
    keyroute_require(${name})
    target_link_libraries(${target} PRIVATE keyroute-${name})
  endforeach()
endfunction()
