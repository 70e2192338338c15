// Reads instrumentation profiles: raw versions 5 and 7 to 11, indexed 7 to 13, and text.
#ifndef PROFKIT_IPROF_READ_H
#define PROFKIT_IPROF_READ_H

#include "profkit/iprof/profile.h"
#include "profkit/support/io/input.h"

// The tables of the binaries whose raw profiles were read last, so that a further run of one is
// only compared with them. Threads may share it, but it serves one sum.
// Memory: 32 MB, and four times the largest file.
struct pk_iprof_cache;

struct pk_iprof_cache *pk_iprof_cache_new(void);
void pk_iprof_cache_cleanup(struct pk_iprof_cache **cache);

// By the first bytes of a file: whether it is a raw or indexed profile, and whether it starts as
// one in text does.
bool pk_iprof_has_magic(struct pk_str head);
bool pk_iprof_is_text(struct pk_str head);

// Replaces the content of `profile`. `cache` may be null.
struct pk_error *pk_iprof_read(struct pk_input *input, struct pk_iprof_cache *cache,
                               struct pk_iprof *profile);
// The same for a path, and it warns of what --recover has left out.
struct pk_error *pk_iprof_load(const char *path, bool recover, struct pk_iprof *profile);

// Whether the error says that only LLVM's own tool reads the input: it is a MemProf profile, or has
// a version or a flag that we do not know. Accepts null.
bool pk_iprof_needs_llvm(const struct pk_error *error);

#endif
