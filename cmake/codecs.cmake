# Snappy, LZ4 and Zstandard, to decompress Kafka's record batches. They end up inside the core library, so their symbols
# are renamed: a program that links the core may have its own copies, and librdkafka does.

set(KEYROUTE_CODEC_HEADERS "${PROJECT_BINARY_DIR}/codecs")

# Neither C library has a setting for a prefix, so every function that these files name gets a pragma.
function(keyroute_write_renames header)
  set(names "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" text)
    string(REGEX MATCHALL "(LZ4|LZ4F|LZ4HC|ZSTD|HUF|FSE|ERR)_[A-Z]*[a-z][A-Za-z0-9_]*" found "${text}")
    list(APPEND names ${found})
  endforeach()
  list(REMOVE_DUPLICATES names)
  list(TRANSFORM names REPLACE ".+" "#pragma redefine_extname \\0 keyroute_\\0\n")
  # GCC's pragma misses a function that is defined without being declared first.
  foreach(name LZ4_loadDict_internal LZ4F_compressBegin_internal LZ4F_compressBegin_usingDictOnce LZ4HC_searchExtDict)
    list(APPEND names "#define ${name} keyroute_${name}\n")
  endforeach()
  list(JOIN names "" text)
  file(CONFIGURE OUTPUT "${header}" CONTENT "${text}")
endfunction()

function(keyroute_define_codecs)
  keyroute_fetch(snappy snappy)
  keyroute_fetch(lz4 lz4)
  keyroute_fetch(zstd zstd)
  set(c_sources "")
  foreach(name lz4 lz4frame lz4hc xxhash)
    list(APPEND c_sources "${lz4}/lib/${name}.c")
  endforeach()
  foreach(name common/entropy_common common/error_private common/fse_decompress common/xxhash common/zstd_common
               decompress/huf_decompress decompress/zstd_ddict decompress/zstd_decompress
               decompress/zstd_decompress_block)
    list(APPEND c_sources "${zstd}/lib/${name}.c")
  endforeach()

  set(folder "${KEYROUTE_CODEC_HEADERS}")
  keyroute_write_renames("${folder}/renames.h" ${c_sources})
  set(HAVE_SYS_UIO_H_01 0)
  configure_file("${snappy}/snappy-stubs-public.h.in" "${folder}/snappy-stubs-public.h")
  file(CONFIGURE OUTPUT "${folder}/keyroute_codecs.h" @ONLY CONTENT [[
#include "renames.h"
#define snappy keyroute_snappy
#include "@snappy@/snappy.h"
#include "@lz4@/lib/lz4frame.h"
#include "@zstd@/lib/zstd.h"
]])

  add_library(keyroute-codecs STATIC EXCLUDE_FROM_ALL ${c_sources} "${snappy}/snappy.cc" "${snappy}/snappy-sinksource.cc")
  target_include_directories(keyroute-codecs PRIVATE "${folder}")
  target_compile_definitions(keyroute-codecs PRIVATE snappy=keyroute_snappy HAVE_BUILTIN_EXPECT=1 HAVE_BUILTIN_CTZ=1
                             XXH_NAMESPACE=keyroute_zstd_ ZSTD_DISABLE_ASM ZSTD_TRACE=0 DYNAMIC_BMI2=0)
  target_compile_options(keyroute-codecs PRIVATE -w $<$<CONFIG:Release>:-O2>
                         "$<IF:$<COMPILE_LANGUAGE:C>,-include${folder}/renames.h,-fno-exceptions>")
  # Each has its own xxHash. LZ4's frame decoder shares a file with its compressors, which never run.
  set_source_files_properties("${lz4}/lib/lz4frame.c" "${lz4}/lib/xxhash.c"
                              PROPERTIES COMPILE_OPTIONS "-UXXH_NAMESPACE;-DXXH_NAMESPACE=keyroute_lz4_")
  set_source_files_properties("${lz4}/lib/lz4hc.c" PROPERTIES COMPILE_OPTIONS "-O0;-DLZ4_FORCE_INLINE=static")
endfunction()

# Lets one source file include <keyroute_codecs.h>.
function(keyroute_use_codecs source)
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS "-isystem${KEYROUTE_CODEC_HEADERS}")
endfunction()
