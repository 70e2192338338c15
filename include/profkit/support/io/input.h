// An input as bytes that any thread can read at any offset. A plain file is read in place; a pipe,
// compressed data and UTF-16 text are first copied to a spool.
#ifndef PROFKIT_SUPPORT_IO_INPUT_H
#define PROFKIT_SUPPORT_IO_INPUT_H

#include "profkit/support/io/spool.h"
#include "profkit/support/io/stamp.h"

struct pk_input {
  char *name; // for messages
  uint64_t size;
  struct pk_buffer head; // the first bytes, by which a format is recognised
  char newline;          // '\r' in text whose lines end in that alone

  int fd; // -1 when the bytes are in `spool`
  struct pk_spool *spool;
  uint64_t start;
  bool is_file; // the bytes come from a regular file, which has this stamp
  struct pk_stamp stamp;

  bool recover;
  struct pk_error *loss; // what --recover left out
};

// "-" is standard input. `recover` is the tool's --recover flag. An archive, or data that is
// compressed otherwise than by gzip, zstd or xz, gives an error as from pk_input_unrecognized.
struct pk_error *pk_input_open(const char *path, bool recover, struct pk_input **input);
// An input with only the first bytes of a regular file, unpacked if need be, for a quick look.
struct pk_error *pk_input_open_head(const char *path, struct pk_input **input);
// Opens a file for another pass. It gives the bytes that it had when it was stamped, or fails.
struct pk_error *pk_input_reopen(const char *path, bool recover, const struct pk_stamp *stamp,
                                 struct pk_input **input);
// A pipe can be read only once, so a caller that has looked at an input hands it on. This takes
// `*opened`, or opens the path if that, or `opened`, is null.
struct pk_error *pk_input_take(struct pk_input **opened, const char *path, bool recover,
                               struct pk_input **input);
// Takes the spool.
struct pk_input *pk_input_from_spool(const char *name, struct pk_spool *spool);
// An input with a copy of the bytes. It is set even if this fails.
struct pk_error *pk_input_from_bytes(const char *name, struct pk_str bytes,
                                     struct pk_input **input);
void pk_input_close(struct pk_input *input);
static inline void pk_input_cleanup(struct pk_input **input) { pk_input_close(*input); }

// Readers of text call this first. From then on the input is UTF-8 with no byte-order mark.
struct pk_error *pk_input_decode_text(struct pk_input *input);
// Does so if it has a byte-order mark, for a look at an input of any kind.
struct pk_error *pk_input_decode_if_marked(struct pk_input *input);

// Fails if the file has changed since it was opened. For code that reads `fd` by itself.
struct pk_error *pk_input_check(const struct pk_input *input);
// If the file has changed, gives that as the cause in place of `error`. Passes null through.
struct pk_error *pk_input_blame_change(const struct pk_input *input, struct pk_error *error);

// The range must lie within the input. Bytes that have changed since it was opened are an error,
// so a second pass may rely on what the first one checked.
struct pk_error *pk_input_read(const struct pk_input *input, uint64_t offset, void *into,
                               size_t size);
struct pk_error *pk_input_read_all(const struct pk_input *input, struct pk_buffer *into);

// The line, from 1, on which an offset lies.
struct pk_error *pk_input_find_line(const struct pk_input *input, uint64_t offset, uint64_t *line);

// These put "FILE: offset N: " or "FILE:LINE: " before an error, and pass null through. Lines are
// counted only now, so readers need not keep track of them.
struct pk_error *pk_input_at_offset(const struct pk_input *input, uint64_t offset,
                                    struct pk_error *error);
struct pk_error *pk_input_on_line(const struct pk_input *input, uint64_t offset,
                                  struct pk_error *error);

// "FILE: CAUSE" for content of another kind than the reader's.
struct pk_error *pk_input_unrecognized(const struct pk_input *input, const char *cause);

// Reports that the input ends too early, as `error` describes, which loses the last `lost` bytes.
// With --recover the result is null, and the reader goes on with what is complete.
struct pk_error *pk_input_cut_short(struct pk_input *input, uint64_t lost, struct pk_error *error);

// Warns of what --recover left out, if anything. Call it when reading is done.
void pk_input_report_loss(const struct pk_input *input);

#endif
