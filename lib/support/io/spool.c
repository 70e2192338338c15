#include "profkit/support/io/spool.h"

#include "profkit/support/io/file.h"
#include "profkit/support/io/folder.h"
#include "profkit/support/io/signal_block.h"

#include <fcntl.h>
#include <unistd.h>

enum { MEMORY_LIMIT = 2 << 20 };

// The first `file_size` bytes are in the file, and the rest in `tail`.
struct pk_spool {
  int fd;
  uint64_t file_size;
  struct pk_buffer tail;
};

struct pk_spool *pk_spool_new(void) {
  struct pk_spool *spool = PK_NEW(struct pk_spool, 1);
  spool->fd = -1;
  return spool;
}

void pk_spool_free(struct pk_spool *spool) {
  if (!spool)
    return;
  if (spool->fd >= 0)
    close(spool->fd);
  pk_buffer_cleanup(&spool->tail);
  free(spool);
}

static struct pk_error *within_temporary_file(struct pk_error *error) {
  return pk_error_within(error, "temporary file in %s (set TMPDIR to use another folder)",
                         pk_temporary_folder());
}

static struct pk_error *move_tail_to_file(struct pk_spool *spool) {
  if (spool->fd < 0) {
    PK_AUTO(pk_buffer) path = {0};
    pk_put_format(&path, "%s/profkit-XXXXXX", pk_temporary_folder());
    PK_AUTO(pk_signal_block) block = pk_block_signals();
    spool->fd = mkostemp(path.data, O_CLOEXEC);
    if (spool->fd < 0)
      return pk_error_from_errno("cannot create");
    unlink(path.data);
  }
  PK_TRY(pk_file_write(spool->fd, pk_buffer_str(&spool->tail)));
  spool->file_size += spool->tail.size;
  spool->tail.size = 0;
  return NULL;
}

struct pk_error *pk_spool_append(struct pk_spool *spool, struct pk_str bytes) {
  if (spool->tail.size + bytes.size > MEMORY_LIMIT)
    PK_TRY(within_temporary_file(move_tail_to_file(spool)));
  pk_put_str(&spool->tail, bytes);
  return NULL;
}

uint64_t pk_spool_size(const struct pk_spool *spool) { return spool->file_size + spool->tail.size; }

struct pk_error *pk_spool_read(const struct pk_spool *spool, uint64_t offset, void *into,
                               size_t size) {
  size_t from_file = offset < spool->file_size ? PK_MIN(size, spool->file_size - offset) : 0;
  PK_TRY(within_temporary_file(pk_file_read_at(spool->fd, offset, into, from_file)));
  if (size > from_file)
    memcpy((char *)into + from_file, spool->tail.data + (offset + from_file - spool->file_size),
           size - from_file);
  return NULL;
}
