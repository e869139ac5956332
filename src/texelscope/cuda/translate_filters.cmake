# Makes C++ of the files in FOLDER, which shaders/filter/common.glsl describes, and lists their
# entries. A file in OUTPUT is written only if it changes, so that only its kernels are compiled.
#
#   NAME.hpp      struct NAME_glsl, and TXS_NAME_ENTRIES, the entries that are kernels of their own
#   NAME.cu       Those kernels
#   joining.hpp   TXS_JOINING_POINTS, which every kernel that makes pixels can run
#   tables.hpp    TXS_TABLE_POINTS, which share a file with a Count, and only ever come first
#   all.hpp       TXS_ALL_ENTRIES
#   point_names.hpp   Both lists of Points, without their code
function(write name text)
  file(WRITE ${OUTPUT}/${name}.new "${text}")
  file(COPY_FILE ${OUTPUT}/${name}.new ${OUTPUT}/${name} ONLY_IF_DIFFERENT)
  file(REMOVE ${OUTPUT}/${name}.new)
endfunction()

# Twice, since two matches may share the character between them.
function(replace pattern replacement)
  string(REGEX REPLACE "${pattern}" "${replacement}" text "${text}")
  string(REGEX REPLACE "${pattern}" "${replacement}" text "${text}")
  set(text "${text}" PARENT_SCOPE)
endfunction()

set(word "[A-Za-z0-9_]+")
set(end "([^A-Za-z0-9_])")
set(lane "([xyzwrgba])")
set(exponent "[eE][-+]?[0-9]+")
string(JOIN "$|" kernel_starts "Pixel\\(ivec2 ${word}" "Run\\(ivec2 ${word}, ivec2 ${word}"
       "Count\\(vec4 ${word}, ivec2 ${word}" "Table\\(int ${word}$")

foreach(name IN LISTS NAMES ITEMS common)
  file(READ ${FOLDER}/${name}.glsl text)
  set(text "\n${text}")
  replace("//[^\n]*" "")
  if(NOT name STREQUAL common AND text MATCHES "\n *#if")
    message(FATAL_ERROR "${FOLDER}/${name}.glsl: CUDA knows no format as it compiles; use `if`")
  endif()
  replace("([^A-Za-z0-9_.])([0-9]+\\.[0-9]*(${exponent})?|\\.[0-9]+|[0-9]+${exponent})${end}"
          "\\1\\2f\\4")
  replace("([0-9.])(lf|LF)${end}" "\\1\\3")
  replace("${end}(precise|highp|in) " "\\1")
  replace("${end}(inout|out) (${word} ${word}\\[)" "\\1\\3")
  replace("${end}(inout|out) (${word}) " "\\1\\3& ")
  replace("\nconst " "\nstatic constexpr ")
  replace("\\.${lane}${lane}${lane}${lane}${end}" ".pick<'\\1', '\\2', '\\3', '\\4'>()\\5")
  replace("\\.${lane}${lane}${lane}${end}" ".pick<'\\1', '\\2', '\\3'>()\\4")
  replace("\\.${lane}${lane}${end}" ".pick<'\\1', '\\2'>()\\3")
  replace("\\.r${end}" ".x\\1")
  replace("\\.g${end}" ".y\\1")
  replace("\\.b${end}" ".z\\1")
  replace("\\.a${end}" ".w\\1")
  string(REGEX MATCHALL "#define ${word}" macros "${text}")
  list(TRANSFORM macros REPLACE "#define (.*)" "#undef \\1\n")
  list(JOIN macros "" undone)

  set(entries "")
  set(points "")
  string(REGEX MATCHALL "\n(vec4 ${word}(Point|Pixel)|void ${word}(Run|Count|Table))\\([^)]*" found
         "${text}")
  foreach(start IN LISTS found)
    # A helper's name may end as an entry's does.
    if(start MATCHES "vec4 (${word}Point)\\(vec4 ${word}, ivec2 ${word}$")
      string(APPEND points " POINT(${name}, ${CMAKE_MATCH_1})")
    elseif(start MATCHES "${kernel_starts}")
      string(REGEX MATCH " (${word}(Pixel|Run|Count|Table))\\(" unused "${start}")
      string(APPEND entries " ENTRY(${name}, ${CMAKE_MATCH_1}, ${CMAKE_MATCH_2})")
    endif()
  endforeach()

  set(base common_glsl)
  set(header translated/common.hpp)
  if(name STREQUAL common)
    set(base Dialect)
    set(header cuda/kernels/dialect.hpp)
  endif()
  write(${name}.hpp "#pragma once
#pragma GCC system_header
#include \"${header}\"
#define TXS_${name}_ENTRIES(ENTRY)${entries}
namespace txs::cuda::glsl {
struct ${name}_glsl : ${base} {
#line 0 \"${FOLDER}/${name}.glsl\"${text}
${undone}};
}
")
  if(name STREQUAL common)
    continue()
  endif()
  set(include "#include \"translated/${name}.hpp\"\n")
  set(kernels "")
  if(entries)
    set(kernels "#define TXS_FILE \"translated/${name}.hpp\"
#define TXS_ENTRIES TXS_${name}_ENTRIES
#include \"cuda/kernels/filter_entries.cu\"
")
  endif()
  write(${name}.cu "${kernels}")
  string(APPEND all_includes "${include}")
  string(APPEND all_entries "${entries}")
  if(entries MATCHES "Count\\)")
    string(APPEND table_includes "${include}")
    string(APPEND table_points "${points}")
  elseif(points)
    string(APPEND joining_includes "${include}")
    string(APPEND joining_points "${points}")
  endif()
endforeach()

set(joining "#define TXS_JOINING_POINTS(POINT)${joining_points}\n")
set(tables "#define TXS_TABLE_POINTS(POINT)${table_points}\n")
write(joining.hpp "#pragma once\n${joining_includes}${joining}")
write(tables.hpp "#pragma once\n${table_includes}${tables}")
write(all.hpp "#pragma once\n${all_includes}#define TXS_ALL_ENTRIES(ENTRY)${all_entries}\n")
write(point_names.hpp "#pragma once\n${joining}${tables}")
