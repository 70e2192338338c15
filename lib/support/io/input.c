#include "profkit/support/io/input.h"

#include "input_bytes.h"
#include "profkit/support/io/decompress.h"
#include "profkit/support/io/file.h"
#include "stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_SIZE = 1 << 16 };

struct pk_error *pk_input_read_head(struct pk_input *input) {
  size_t size = PK_MIN(input->size, HEAD_SIZE);
  input->head.size = 0;
  PK_TRY(pk_input_read(input, 0, pk_buffer_reserve(&input->head, size), size));
  input->head.size = size;
  return NULL;
}

static void release_bytes(struct pk_input *input) {
  if (input->fd >= 0)
    close(input->fd);
  pk_spool_free(input->spool);
}

void pk_input_switch_to_spool(struct pk_input *input, struct pk_spool **spool) {
  release_bytes(input);
  input->fd = -1;
  input->spool = *spool;
  input->start = 0;
  input->size = pk_spool_size(*spool);
  *spool = NULL;
}

static struct pk_error *refuse_other_packing(const struct pk_input *input) {
  const struct pk_packing *packing = pk_find_other_packing(pk_buffer_str(&input->head));
  if (!packing)
    return NULL;
  PK_AUTO(pk_buffer) cause = {0};
  pk_put_format(&cause, "this is %s; of compressed data, gzip, zstd and xz are read",
                packing->description);
  struct pk_error *error = pk_input_unrecognized(input, cause.data);
  error->hint = packing->advice;
  return error;
}

static struct pk_error *spool_stream(struct pk_input *input) {
  PK_AUTO(pk_spool) *spool = pk_spool_new();
  PK_TRY(pk_stream_copy(input, spool));
  pk_input_switch_to_spool(input, &spool);
  PK_TRY(pk_input_read_head(input));
  return refuse_other_packing(input);
}

static struct pk_input *new_input(const char *name) {
  struct pk_input *input = PK_NEW(struct pk_input, 1);
  input->name = pk_strdup(name);
  input->newline = '\n';
  input->fd = -1;
  return input;
}

static struct pk_error *open_descriptor(const char *path, bool recover, struct pk_input **result) {
  bool is_stdin = strcmp(path, "-") == 0;
  struct pk_input *input = *result = new_input(is_stdin ? "<stdin>" : path);
  input->recover = recover;
  input->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  return input->fd < 0 ? pk_error_from_errno("%s", input->name) : NULL;
}

// The input has its stamp.
static struct pk_error *start_file(struct pk_input *input) {
  input->is_file = true;
  input->size = input->stamp.size;
  PK_TRY(pk_input_read_head(input));
  return pk_find_decompressor(pk_buffer_str(&input->head)) ? spool_stream(input)
                                                           : refuse_other_packing(input);
}

struct pk_error *pk_input_open(const char *path, bool recover, struct pk_input **result) {
  PK_TRY(open_descriptor(path, recover, result));
  struct pk_input *input = *result;
  struct stat status;
  if (fstat(input->fd, &status) != 0)
    return pk_error_from_errno("%s", input->name);
  // The files in /proc claim to be empty.
  if (!S_ISREG(status.st_mode) || !status.st_size || lseek(input->fd, 0, SEEK_CUR) != 0)
    return spool_stream(input);
  PK_TRY(pk_error_within(pk_stamp_take(input->fd, &status, &input->stamp), "%s", input->name));
  return start_file(input);
}

static void unpack_head(const struct pk_decompressor *decompressor, struct pk_str packed,
                        struct pk_buffer *out) {
  void *state = decompressor->start();
  pk_buffer_reserve(out, HEAD_SIZE);
  decompressor->unpack(state, &packed, out);
  decompressor->finish(state);
}

struct pk_error *pk_input_open_head(const char *path, struct pk_input **result) {
  PK_AUTO(pk_input) *file = NULL;
  PK_TRY(open_descriptor(path, false, &file));
  PK_AUTO(pk_buffer) stored = {0};
  ssize_t size = pread(file->fd, pk_buffer_reserve(&stored, HEAD_SIZE), HEAD_SIZE, 0);
  if (size < 0)
    return pk_error_from_errno("%s", file->name);
  struct pk_str head = {stored.data, (size_t)size};
  const struct pk_decompressor *decompressor = pk_find_decompressor(head);
  if (decompressor)
    unpack_head(decompressor, head, &file->head);
  return pk_input_from_bytes(path, decompressor ? pk_buffer_str(&file->head) : head, result);
}

struct pk_error *pk_input_take(struct pk_input **opened, const char *path, bool recover,
                               struct pk_input **input) {
  if (!opened || !*opened)
    return pk_input_open(path, recover, input);
  *input = *opened;
  *opened = NULL;
  return NULL;
}

struct pk_error *pk_input_reopen(const char *path, bool recover, const struct pk_stamp *stamp,
                                 struct pk_input **input) {
  PK_TRY(open_descriptor(path, recover, input));
  (*input)->stamp = *stamp;
  return start_file(*input);
}

struct pk_input *pk_input_from_spool(const char *name, struct pk_spool *spool) {
  struct pk_input *input = new_input(name);
  pk_input_switch_to_spool(input, &spool);
  return input;
}

void pk_input_close(struct pk_input *input) {
  if (!input)
    return;
  release_bytes(input);
  pk_buffer_cleanup(&input->head);
  pk_error_free(input->loss);
  free(input->name);
  free(input);
}

struct pk_error *pk_input_check(const struct pk_input *input) {
  return input->spool
             ? NULL
             : pk_error_within(pk_stamp_check(input->fd, &input->stamp), "%s", input->name);
}

struct pk_error *pk_input_blame_change(const struct pk_input *input, struct pk_error *error) {
  struct pk_error *change = error ? pk_input_check(input) : NULL;
  if (!change)
    return error;
  pk_error_free(error);
  return change;
}

struct pk_error *pk_input_read(const struct pk_input *input, uint64_t offset, void *into,
                               size_t size) {
  if (input->spool)
    return pk_spool_read(input->spool, input->start + offset, into, size);
  PK_TRY(pk_error_within(pk_file_read_at(input->fd, input->start + offset, into, size), "%s",
                         input->name));
  return pk_input_check(input);
}

struct pk_error *pk_input_read_all(const struct pk_input *input, struct pk_buffer *into) {
  into->size = 0;
  PK_TRY(pk_input_read(input, 0, pk_buffer_reserve(into, input->size), input->size));
  into->size = input->size;
  return NULL;
}

struct pk_error *pk_input_from_bytes(const char *name, struct pk_str bytes,
                                     struct pk_input **input) {
  struct pk_spool *spool = pk_spool_new();
  struct pk_error *error = pk_spool_append(spool, bytes);
  *input = pk_input_from_spool(name, spool);
  return error ? error : pk_input_read_head(*input);
}
