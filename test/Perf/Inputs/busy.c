// Works in two threads, in a child, after an exec, in a shared library and in the C library.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

unsigned in_library(unsigned value);

static volatile unsigned sink;

static inline __attribute__((always_inline)) void mix(unsigned value) {
  for (unsigned i = 0; i < 50; i++)
    sink = (sink ^ value) * 2654435761U;
}

static inline __attribute__((always_inline)) void mix_twice(unsigned value) {
  mix(value);
  mix(value + 1);
}

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

__attribute__((noinline)) static void *work(void *unused) {
  struct timespec used = {0};
  while (used.tv_sec == 0 && used.tv_nsec < 40000000) {
    int items[16];
    for (unsigned i = 0; i < 16; i++) {
      mix_twice(i);
      items[i] = (int)(in_library(sink) % 100);
    }
    qsort(items, 16, sizeof *items, compare);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  }
  return unused;
}

int main(int argc, char **argv) {
  pthread_t thread;
  if (argc == 1 && fork() == 0) {
    work(NULL);
    return execl(argv[0], argv[0], "again", NULL);
  }
  pthread_create(&thread, NULL, work, NULL);
  work(NULL);
  pthread_join(thread, NULL);
  wait(NULL);
}
