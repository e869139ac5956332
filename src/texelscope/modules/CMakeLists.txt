add_subdirectory(archive)
add_subdirectory(blosc)
add_subdirectory(exr)

# FFmpeg's packages bring X11's with them, so a wheel may go without.
pkg_check_modules(texelscope_video QUIET libavformat libavcodec libswscale libswresample)
if(texelscope_video_FOUND OR NOT SKBUILD)
  add_subdirectory(video)
else()
  message(STATUS "texelscope: no video, which needs FFmpeg's libraries")
endif()

# So do OpenSlide's.
pkg_check_modules(texelscope_slide QUIET openslide)
if(texelscope_slide_FOUND OR NOT SKBUILD)
  add_subdirectory(slide)
else()
  message(STATUS "texelscope: no slides but Aperio's and OME's, as the rest need OpenSlide")
endif()
