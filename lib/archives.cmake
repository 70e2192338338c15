# Sets `archives` to the flags that link a tool's libraries statically, for binaries that are copied
# to machines without those libraries. It stays empty unless PROFKIT_STATIC asks for that.
set(archives "")
if(NOT PROFKIT_STATIC OR PROFKIT_SANITIZE)
  return()
endif()

# yajl names its archive otherwise than its shared library.
set(wanted ${ELFUTILS_STATIC_LIBRARIES} ${YAML_STATIC_LIBRARIES} ${SQLITE_STATIC_LIBRARIES}
           ${COMPRESSION_STATIC_LIBRARIES} ${PCRE_STATIC_LIBRARIES} yajl_s z resolv)
list(REMOVE_ITEM wanted dl m pthread)
list(TRANSFORM wanted REPLACE "(.+)" "-l:lib\\1.a")
list(APPEND wanted -static-libstdc++ -static-libgcc)

# Whichever parts of elfutils a tool uses must find what they need.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES -Wl,-u,dwarf_begin,-u,dwfl_begin,-u,dwelf_elf_begin,-u,sqlite3_open
                             ${wanted} Threads::Threads ${CMAKE_DL_LIBS})
check_cxx_source_compiles("int main() {}" PROFKIT_HAS_ARCHIVES)
unset(CMAKE_REQUIRED_LIBRARIES)
if(NOT PROFKIT_HAS_ARCHIVES)
  unset(PROFKIT_HAS_ARCHIVES CACHE)
  message(FATAL_ERROR "PROFKIT_STATIC needs these as archives, and they do not link: ${wanted}")
endif()
set(archives ${wanted})
