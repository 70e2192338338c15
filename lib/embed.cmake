# Writes OUTPUT, a C file that defines the pk_str NAME as the contents of the files INPUTS.
set(bytes "")
foreach(input IN LISTS INPUTS)
  file(READ ${input} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," hex "${hex}")
  string(APPEND bytes "${hex}\n")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"profkit/support/base/str.h\"\n"
     "static const unsigned char bytes[] = {\n${bytes}};\n"
     "const struct pk_str ${NAME} = {(const char *)bytes, sizeof bytes};\n")
