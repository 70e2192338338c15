// Preloaded, it shows a program 64 cores and the cgroup files below $ROOT, and prints a line for
// each thread that the program starts.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cores) {
  (void)pid;
  memset(cores, 0, size);
  memset(cores, 0xff, 64 / 8);
  return 0;
}

FILE *fopen64(const char *path, const char *mode) {
  FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen64");
  char moved[4096];
  snprintf(moved, sizeof moved, "%s%s", getenv("ROOT"), path);
  return next(strstr(path, "/cgroup") ? moved : path, mode);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
  int (*next)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) =
      dlsym(RTLD_NEXT, "pthread_create");
  fputs("started a thread\n", stderr);
  return next(thread, attributes, run, argument);
}
