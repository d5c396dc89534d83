# The Proxy-Wasm filter. Only abi/ needs WebAssembly, so the rest is also tested natively, against a host of our own.

if(NOT EMSCRIPTEN)
  if(TARGET keyroute-core-tests)
    add_library(keyroute-filter-logic STATIC EXCLUDE_FROM_ALL)
    keyroute_sources(keyroute-filter-logic . EXCLUDE "^wasm/abi/")
    target_link_libraries(keyroute-filter-logic PUBLIC keyroute::core)
    keyroute_link(keyroute-filter-logic fmt)
    keyroute_sources(keyroute-core-tests "${PROJECT_SOURCE_DIR}/tests/filter")
    foreach(user keyroute-core-tests fuzz-filter_headers)
      target_link_libraries(${user} PRIVATE keyroute-filter-logic)
    endforeach()
  endif()
  return()
endif()

# Every proxy downloads and compiles the module, so it has its own build of the core's folders that it uses: for size,
# and with only those on a request's path built for speed too.
set(request_path clients/hash clients/partition hosts/proxy routing/groupid routing/proxy routing/explain.cpp
                 routing/segment_range.cpp routing/table.cpp routing/tally.cpp)
set(loading base clients/keyless clients/keys routing/config routing/consumers routing/mapping routing/policy
            routing/producer)
list(TRANSFORM request_path PREPEND "${PROJECT_SOURCE_DIR}/core/keyroute/")
list(TRANSFORM loading PREPEND "${PROJECT_SOURCE_DIR}/core/keyroute/")

keyroute_require(fmt)
get_target_property(fmt_sources keyroute-fmt SOURCES)

add_library(keyroute-filter-loading STATIC ${fmt_sources})
keyroute_sources(keyroute-filter-loading ${loading})
target_compile_options(keyroute-filter-loading PRIVATE -Oz)

add_executable(keyroute-filter)
keyroute_sources(keyroute-filter . ${request_path})
target_compile_options(keyroute-filter PRIVATE -Os)
target_link_libraries(keyroute-filter PRIVATE keyroute-filter-loading)

foreach(target keyroute-filter keyroute-filter-loading)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti)
  target_compile_definitions(${target} PRIVATE FMT_USE_INT128=0 FMT_USE_LONG_DOUBLE=0 FMT_USE_FLOAT=0)
  keyroute_link(${target} json expected utfcpp xxhash fmt)
endforeach()

# Every worker has its own memory, so it starts small. The stack comes first, where an overflow traps.
target_link_options(keyroute-filter PRIVATE --no-entry -sSTANDALONE_WASM -sFILESYSTEM=0 -sEXPORTED_FUNCTIONS=_malloc
                    -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=1MB -sSTACK_SIZE=256KB -Wl,--stack-first)
set_target_properties(keyroute-filter PROPERTIES SUFFIX .wasm)
install(FILES $<TARGET_FILE:keyroute-filter> DESTINATION "${CMAKE_INSTALL_DATADIR}/keyroute")
