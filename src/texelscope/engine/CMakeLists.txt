list(TRANSFORM texelscope_devices PREPEND texelscope_ OUTPUT_VARIABLE device_libraries)
texelscope_module(engine PUBLIC ${device_libraries} texelscope_filters texelscope_finders
                  texelscope_io texelscope_measures)

list(TRANSFORM texelscope_devices REPLACE ".+" "DEVICE(\\0)" OUTPUT_VARIABLE device_list)
list(JOIN device_list " " device_list)
file(CONFIGURE OUTPUT device_list.inc CONTENT "${device_list}\n")
target_include_directories(texelscope_engine PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
