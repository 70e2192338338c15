#ifndef PROFKIT_LIB_SUPPORT_CLI_PROCESS_H
#define PROFKIT_LIB_SUPPORT_CLI_PROCESS_H

// Makes closed standard streams, a limit on file size and C++'s want of memory ordinary errors.
// This is for tools only: a library leaves its host's process as it is.
void pk_process_prepare(void);

#endif
