// What profkit takes from LLVM's libSupport. Returned strings are the caller's to free().
#ifndef PROFKIT_LLVM_BRIDGE_H
#define PROFKIT_LLVM_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pk_llvm_flag {
  const char *name;
  bool takes_value;
  int id;
};

enum { PK_LLVM_POSITIONAL = -1 };

// Called in command-line order. `value` is null for a bare switch and dies with the call.
typedef void pk_llvm_flag_handler(void *context, int id, const char *value);

// Splits a command line as LLVM's tools do. On failure the cause has been printed.
bool pk_llvm_parse_flags(const char *tool, int argc, char **argv, const struct pk_llvm_flag *flags,
                         size_t flag_count, pk_llvm_flag_handler *handler, void *context);

// Reports every argument as positional, with each `@file` replaced by the file's words.
void pk_llvm_expand_arguments(int argc, char **argv, pk_llvm_flag_handler *handler, void *context);

// LLVM's text for a C++, Rust or D symbol; a copy of any other name. Both demanglers take a name
// that is too long, nests too deeply or expands too far for such another.
char *pk_llvm_demangle(const char *symbol);

// GNU's text for a C++ symbol, from the C++ runtime; null for any other name.
char *pk_cxx_demangle(const char *symbol);

// The first eight bytes of the MD5 digest, little-endian.
uint64_t pk_llvm_md5(const char *data, size_t size);

// The length of the valid UTF-8 character at `data`, or 0.
size_t pk_llvm_utf8_length(const char *data, size_t size);

// Terminal columns that UTF-8 text takes; negative if it is not printable.
int pk_llvm_column_width(const char *data, size_t size);

// UTF-8 text as a scalar of a YAML flow collection, quoted and escaped as LLVM does.
char *pk_llvm_yaml_scalar(const char *data, size_t size);

// Calls foreign code. False if that threw a C++ exception.
bool pk_cxx_try(void (*call)(void *context), void *context);

void pk_llvm_remove_on_signal(const char *path);
// Removes those files now. The caller must then end the program; any later caller just waits.
void pk_llvm_remove_pending_files(void);
// Catches signals such as SIGINT, and calls the handler just before one ends the program. The
// handler must be async-signal-safe, and must not block.
void pk_llvm_on_request_to_end(void (*handler)(void));

// For `new` and for LLVM's containers. The handler must not return.
void pk_llvm_on_out_of_memory(void (*handler)(void));

#ifdef __cplusplus
}
#endif

#endif
