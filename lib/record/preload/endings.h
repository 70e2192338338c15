// What the preloaded library and the reader of its log agree on.
#ifndef PROFKIT_LIB_RECORD_PRELOAD_ENDINGS_H
#define PROFKIT_LIB_RECORD_PRELOAD_ENDINGS_H

// It holds the log's path.
#define PK_ENDINGS_VARIABLE "PROFKIT_PROCESS_LOG"

enum { PK_PROCESS_STARTED = 's', PK_PROCESS_FORKED = 'f', PK_PROCESS_EXITED = 'e' };

#endif
