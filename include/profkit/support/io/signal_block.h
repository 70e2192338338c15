// `PK_AUTO(pk_signal_block) block = pk_block_signals()` makes signals wait until the scope ends.
#ifndef PROFKIT_SUPPORT_IO_SIGNAL_BLOCK_H
#define PROFKIT_SUPPORT_IO_SIGNAL_BLOCK_H

#include <signal.h>

struct pk_signal_block {
  sigset_t previous;
};

static inline struct pk_signal_block pk_block_signals(void) {
  struct pk_signal_block block;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &block.previous);
  return block;
}

static inline void pk_signal_block_cleanup(struct pk_signal_block *block) {
  pthread_sigmask(SIG_SETMASK, &block->previous, NULL);
}

#endif
