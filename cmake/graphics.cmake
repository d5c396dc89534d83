# The explorer's libraries and fonts. Nothing here is fetched or looked for unless the explorer is built.

# The desktop uses the system's SDL. For the browser it is compiled against its ready-made Emscripten configuration,
# which takes seconds where SDL's own feature probes take minutes.
function(keyroute_define_sdl2)
  if(NOT EMSCRIPTEN)
    find_package(SDL2 CONFIG QUIET)
    if(NOT SDL2_FOUND)
      message(FATAL_ERROR "The explorer needs SDL2 (libsdl2-dev). -DKEYROUTE_BUILD_GUI=OFF builds the command alone.")
    endif()
    add_library(keyroute-sdl2 INTERFACE)
    target_include_directories(keyroute-sdl2 SYSTEM INTERFACE ${SDL2_INCLUDE_DIRS})
    target_link_libraries(keyroute-sdl2 INTERFACE ${SDL2_LIBRARIES})
    return()
  endif()

  keyroute_fetch(sdl2 root)
  set(folders . atomic audio audio/disk audio/dummy audio/emscripten cpuinfo events file filesystem/emscripten haptic
              haptic/dummy hidapi joystick joystick/emscripten loadso/dlopen locale locale/emscripten power
              power/emscripten render render/opengles2 render/software sensor sensor/dummy stdlib thread thread/generic
              timer timer/unix video video/dummy video/emscripten video/yuv2rgb)
  list(TRANSFORM folders REPLACE ".+" "${root}/src/\\0/*.c")
  file(GLOB sources RELATIVE "${root}" ${folders})
  keyroute_compiled_library(sdl2 include ${sources})
  target_compile_options(keyroute-sdl2 PRIVATE -Os)
endfunction()

# Dear ImGui with its SDL2 and OpenGL back ends (WebGL in the browser) and its std::string text fields.
function(keyroute_define_imgui)
  keyroute_require(sdl2)
  keyroute_fetch(imgui root)
  keyroute_compiled_library(imgui . imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp
                            misc/cpp/imgui_stdlib.cpp backends/imgui_impl_sdl2.cpp backends/imgui_impl_opengl3.cpp)
  target_include_directories(keyroute-imgui SYSTEM PUBLIC "${root}/backends" "${root}/misc/cpp")
  target_compile_definitions(keyroute-imgui PUBLIC IMGUI_DISABLE_OBSOLETE_FUNCTIONS IMGUI_DISABLE_DEMO_WINDOWS
                                                   IMGUI_DISABLE_DEBUG_TOOLS IMGUI_DEFINE_MATH_OPERATORS
                                                   IMGUI_USE_WCHAR32)
  target_compile_options(keyroute-imgui PRIVATE -fno-exceptions $<$<CONFIG:Release>:-Os>)
  target_link_libraries(keyroute-imgui PUBLIC keyroute-sdl2)
  if(EMSCRIPTEN)
    target_compile_definitions(keyroute-imgui PUBLIC IMGUI_DISABLE_FILE_FUNCTIONS)
  else()
    target_link_libraries(keyroute-imgui PRIVATE ${CMAKE_DL_LIBS})
  endif()
endfunction()

# keyroute_font(<result> <family, as pinned> <file name>)
function(keyroute_font result family file)
  keyroute_fetch(${family} root)
  set(${result} "${root}/${file}" PARENT_SCOPE)
endfunction()

# Sets `result` to a Python that has fontTools: the one that ./dev set up, or else the system's.
function(keyroute_font_python result)
  find_program(KEYROUTE_PYTHON python3 HINTS "${KEYROUTE_CACHE}/venv/bin" REQUIRED)
  execute_process(COMMAND "${KEYROUTE_PYTHON}" -c "import fontTools" RESULT_VARIABLE missing ERROR_QUIET)
  if(missing)
    message(FATAL_ERROR "The explorer's fonts need fontTools (python3-fonttools) in ${KEYROUTE_PYTHON}.")
  endif()
  set(${result} "${KEYROUTE_PYTHON}" PARENT_SCOPE)
endfunction()
