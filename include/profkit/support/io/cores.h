// How many threads can run at once.
#ifndef PROFKIT_SUPPORT_IO_CORES_H
#define PROFKIT_SUPPORT_IO_CORES_H

#include <stddef.h>

// The cores that the process may run on, or fewer if its container has a CPU quota. At least 1.
size_t pk_count_cores(void);

#endif
