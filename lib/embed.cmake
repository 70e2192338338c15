# Writes OUTPUT, a C file that defines the pk_str NAME as the contents of the file INPUT.
# A JavaScript module comes after those that it imports, and together they become one script. So the
# names at their top levels must differ, and their imports must not form a circle.
function(append_module path)
  get_property(seen GLOBAL PROPERTY seen)
  list(FIND seen "${path}" place)
  if(place GREATER -1)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY seen "${path}")
  file(READ "${path}" text)
  get_filename_component(folder "${path}" DIRECTORY)
  string(REGEX MATCHALL "\nimport {[^}]*} from '[^']*'" imports "${text}")
  foreach(import IN LISTS imports)
    string(REGEX REPLACE ".*'(.*)'" "\\1" name "${import}")
    get_filename_component(imported "${name}" ABSOLUTE BASE_DIR "${folder}")
    append_module("${imported}")
  endforeach()
  string(REGEX REPLACE "\nimport {[^}]*} from '[^']*';" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  file(APPEND "${OUTPUT}.text" "${text}")
endfunction()

if(INPUT MATCHES "\\.js$")
  file(WRITE "${OUTPUT}.text" "")
  append_module("${INPUT}")
  set(INPUT "${OUTPUT}.text")
endif()
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE "${OUTPUT}"
     "#include \"profkit/support/base/str.h\"\n"
     "static const unsigned char bytes[] = {\n${bytes}};\n"
     "const struct pk_str ${NAME} = {(const char *)bytes, sizeof bytes};\n")
