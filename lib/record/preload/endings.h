// What the preloaded library and the reader of its log agree on.
#ifndef PROFKIT_LIB_RECORD_PRELOAD_ENDINGS_H
#define PROFKIT_LIB_RECORD_PRELOAD_ENDINGS_H

// It holds the log's path.
#define PK_ENDINGS_VARIABLE "PROFKIT_PROCESS_LOG"

enum {
  PK_PROCESS_STARTED = 's',
  PK_PROCESS_FORKED = 'f',
  PK_PROCESS_EXITED = 'e',
  PK_PROCESS_LEFT_THREADS = 't', // running when it exited
  PK_PROCESS_ESCAPED = 'x',      // it is being started without the recorder's variables
};

#endif
