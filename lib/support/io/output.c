#include "profkit/support/io/output.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/io/file.h"
#include "profkit/support/io/signal_block.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { MAX_LINKS = 40 };

static size_t folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (size_t)(slash + 1 - path) : 0;
}

// A link stays a link: what it points to is replaced, or created.
static char *follow_links(const char *path) {
  struct pk_buffer current = {0};
  pk_put_format(&current, "%s", path);
  char target[PATH_MAX];
  ssize_t size;
  for (int links = 0;
       links < MAX_LINKS && (size = readlink(current.data, target, sizeof target)) > 0; links++) {
    current.size = target[0] == '/' ? 0 : folder_length(current.data);
    pk_put_format(&current, "%.*s", (int)size, target);
  }
  return current.data;
}

static void forget_temporary(struct pk_output *output) {
  free(output->temporary_path);
  output->temporary_path = NULL;
}

// The name is chosen first, so that its removal is arranged before the file exists. That is never
// called off, which could fail after a commit: the name will not be used again.
static struct pk_error *create_temporary(struct pk_output *output, mode_t mode) {
  uint64_t random;
  if (getentropy(&random, sizeof random) != 0)
    return pk_error_from_errno("%s: cannot choose a temporary name", output->name);
  struct pk_buffer path = {0};
  pk_put_format(&path, "%.*s.profkit-%016" PRIx64, (int)folder_length(output->final_path),
                output->final_path, random);
  output->temporary_path = path.data;
  if (pk_current_caller()->watch_temporary)
    pk_current_caller()->watch_temporary(path.data);
  output->fd = open(path.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (output->fd >= 0)
    return NULL;
  struct pk_error *error = pk_error_from_errno("%s", output->name);
  forget_temporary(output);
  return error;
}

static struct pk_error *open_temporary(struct pk_output *output, const struct stat *old) {
  output->final_path = follow_links(output->name);
  if (!old)
    return create_temporary(output, 0666);
  if (access(output->final_path, W_OK) != 0)
    return pk_error_from_errno("%s", output->name);
  PK_TRY(create_temporary(output, 0600));
  // Where the old group cannot be kept, its rights must not pass to ours.
  mode_t mode = old->st_mode & 0777;
  if (fchown(output->fd, old->st_uid, old->st_gid) != 0 &&
      fchown(output->fd, (uid_t)-1, old->st_gid) != 0)
    mode &= ~(mode_t)S_IRWXG;
  fchmod(output->fd, mode);
  return NULL;
}

static bool is_standard_output(const struct stat *file) {
  struct stat standard;
  return fstat(STDOUT_FILENO, &standard) == 0 && pk_is_same_file(&standard, file);
}

static struct pk_error *open_destination(struct pk_output *output, const char *path) {
  struct stat old;
  bool is_dash = strcmp(path, "-") == 0;
  output->name = pk_strdup(is_dash ? "<stdout>" : path);
  if (!is_dash && stat(path, &old) != 0)
    return errno == ENOENT ? open_temporary(output, NULL) : pk_error_from_errno("%s", path);
  if (is_dash || is_standard_output(&old))
    output->fd = dup(STDOUT_FILENO);
  else if (S_ISREG(old.st_mode))
    return open_temporary(output, &old);
  else
    output->fd = open(path, O_WRONLY | O_CLOEXEC);
  return output->fd < 0 ? pk_error_from_errno("%s", output->name) : NULL;
}

static enum pk_screen_use find_screen_use(int fd) {
  if (isatty(fd))
    return PK_SCREEN_IN_USE;
  bool is_pipe = lseek(fd, 0, SEEK_CUR) < 0;
  return is_pipe ? PK_SCREEN_PERHAPS_IN_USE : PK_SCREEN_UNUSED;
}

struct pk_output *pk_output_new_counter(void) {
  struct pk_output *output = PK_NEW(struct pk_output, 1);
  output->fd = -1;
  return output;
}

struct pk_error *pk_output_open(const char *path, enum pk_output_kind kind,
                                struct pk_output **result) {
  struct pk_output *output = *result = pk_output_new_counter();
  PK_TRY(open_destination(output, path));
  output->screen_use = find_screen_use(output->fd);
  if (output->screen_use == PK_SCREEN_IN_USE && kind == PK_OUTPUT_BINARY)
    return pk_error_new("binary output is not written to a terminal; name a file with -o, or "
                        "choose a text format");
  return NULL;
}

void pk_output_compress(struct pk_output *output) {
  enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
  if (output->deflater)
    return;
  output->deflater = PK_NEW(z_stream, 1);
  if (deflateInit2(output->deflater, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    pk_out_of_memory();
}

struct pk_error *pk_output_open_as_named(const char *path, enum pk_output_kind kind,
                                         struct pk_output **output) {
  static const char *const others[] = {".zst", ".xz", ".bz2", ".lz4", ".zip", ".tgz"};
  for (size_t i = 0; i < PK_COUNT(others); i++)
    if (pk_str_ends_with(pk_str_of(path), others[i]))
      return pk_error_new("%s: %s files are not written; end the name in .gz, or pipe the output "
                          "to a compressor",
                          path, others[i]);
  PK_TRY(pk_output_open(path, kind, output));
  if (pk_str_ends_with(pk_str_of(path), ".gz"))
    pk_output_compress(*output);
  return NULL;
}

struct pk_error *pk_output_check_spares(const char *path, const char *input) {
  struct stat written, read;
  if (!input || strcmp(path, "-") == 0 || stat(path, &written) != 0 || !S_ISREG(written.st_mode) ||
      !pk_stat_or_stream(input, STDIN_FILENO, &read) || !pk_is_same_file(&written, &read))
    return NULL;
  return pk_error_new("%s is an input, and the output would replace it; choose another name", path);
}

static void release(struct pk_output *output) {
  if (output->deflater)
    deflateEnd(output->deflater);
  free(output->deflater);
  if (output->fd >= 0)
    close(output->fd);
  if (output->temporary_path)
    unlink(output->temporary_path);
  free(output->temporary_path);
  pk_buffer_cleanup(&output->pending);
  free(output->final_path);
  free(output->name);
  free(output);
}

void pk_output_close(struct pk_output *output) {
  while (output) {
    struct pk_output *next = output->joined;
    release(output);
    output = next;
  }
}

static struct pk_error *write_compressed(struct pk_output *output, struct pk_str bytes, int flush) {
  enum { LARGEST_STEP = 1 << 30 };
  z_stream *deflater = output->deflater;
  char block[1 << 16];
  do {
    size_t step = PK_MIN(bytes.size, LARGEST_STEP);
    deflater->next_in = (const Bytef *)bytes.data;
    deflater->avail_in = (uInt)step;
    deflater->next_out = (Bytef *)block;
    deflater->avail_out = sizeof block;
    deflate(deflater, flush);
    bytes = pk_str_skip(bytes, step - deflater->avail_in);
    struct pk_str packed = {block, sizeof block - deflater->avail_out};
    PK_TRY(pk_error_within(pk_file_write(output->fd, packed), "%s", output->name));
  } while (bytes.size || !deflater->avail_out);
  return NULL;
}

static struct pk_error *write_bytes(struct pk_output *output, struct pk_str bytes) {
  output->written += bytes.size;
  if (output->fd < 0)
    return NULL;
  if (output->screen_use != PK_SCREEN_UNUSED)
    pk_yield_screen(output->screen_use);
  if (output->deflater)
    return write_compressed(output, bytes, Z_NO_FLUSH);
  PK_AUTO(pk_buffer) printable = {0};
  if (output->screen_use == PK_SCREEN_IN_USE) {
    pk_put_printable(&printable, bytes, "\n\t\f");
    bytes = pk_buffer_str(&printable);
  }
  return pk_error_within(pk_file_write(output->fd, bytes), "%s", output->name);
}

struct pk_error *pk_output_write(struct pk_output *output, struct pk_str bytes) {
  PK_TRY(write_bytes(output, pk_buffer_str(&output->pending)));
  output->pending.size = 0;
  return write_bytes(output, bytes);
}

static struct pk_error *finish_writing(struct pk_output *output) {
  PK_TRY(pk_output_write(output, PK_STR("")));
  if (output->deflater) {
    PK_TRY(write_compressed(output, PK_STR(""), Z_FINISH));
    deflateEnd(output->deflater);
  }
  pk_buffer_cleanup(&output->pending);
  output->pending = (struct pk_buffer){0};
  int fd = output->fd;
  output->fd = -1;
  return close(fd) == 0 ? NULL : pk_error_from_errno("%s: cannot write", output->name);
}

struct pk_error *pk_output_join(struct pk_output *output, struct pk_output **other) {
  PK_TRY(finish_writing(*other));
  if (output->joined) {
    struct pk_output *last = *other;
    while (last->joined)
      last = last->joined;
    last->joined = output->joined;
  }
  output->joined = *other;
  *other = NULL;
  return NULL;
}

struct pk_error *pk_output_commit(struct pk_output *output) {
  PK_TRY(finish_writing(output));
  // An interrupt must not leave some files new and the others old.
  PK_AUTO(pk_signal_block) block = pk_block_signals();
  for (struct pk_output *file = output; file; file = file->joined) {
    if (!file->temporary_path)
      continue;
    if (rename(file->temporary_path, file->final_path) != 0)
      return pk_error_from_errno("%s", file->name);
    forget_temporary(file);
  }
  return NULL;
}
