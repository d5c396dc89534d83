# keyroute::core, one self-contained static library.

keyroute_require(json expected utfcpp xxhash fmt pugixml yaml zlib)
add_library(keyroute-core STATIC)
add_library(keyroute::core ALIAS keyroute-core)
if(EMSCRIPTEN AND PROJECT_IS_TOP_LEVEL AND CMAKE_BUILD_TYPE STREQUAL "Release")
  include("${CMAKE_CURRENT_LIST_DIR}/page_core.cmake")
else()
  keyroute_sources(keyroute-core core)
endif()
if(EMSCRIPTEN)
  # Only the batch kernels use SIMD. Some proxies cannot run it, and the filter calls nothing in that folder.
  keyroute_glob(batch_sources core/keyroute/clients/batch)
  set_source_files_properties(${batch_sources} PROPERTIES COMPILE_OPTIONS -msimd128)
endif()
target_compile_features(keyroute-core PUBLIC cxx_std_20)
target_compile_options(keyroute-core PRIVATE -fno-exceptions)
target_link_libraries(keyroute-core PUBLIC "$<BUILD_INTERFACE:keyroute-json;keyroute-expected>"
                                    PRIVATE "$<BUILD_INTERFACE:keyroute-utfcpp;keyroute-xxhash>")
foreach(name fmt pugixml yaml zlib)
  target_link_libraries(keyroute-core PRIVATE "$<BUILD_INTERFACE:keyroute-${name}>")
  target_sources(keyroute-core PRIVATE $<TARGET_OBJECTS:keyroute-${name}>)
endforeach()
keyroute_require(codecs)
target_sources(keyroute-core PRIVATE $<TARGET_OBJECTS:keyroute-codecs>)
keyroute_use_codecs(core/keyroute/clients/wire/codecs.cpp)

if(NOT PROJECT_IS_TOP_LEVEL)
  # A project that embeds keyroute sees the same headers as one that finds it installed.
  include("${CMAKE_CURRENT_LIST_DIR}/headers.cmake")
  keyroute_write_headers("${PROJECT_BINARY_DIR}/include")
  target_include_directories(keyroute-core INTERFACE "${PROJECT_BINARY_DIR}/include")
endif()
