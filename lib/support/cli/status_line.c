#include "profkit/support/cli/status_line.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/cli/console.h"
#include "profkit/support/io/signal_block.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { SECOND_NS = 1000000000, INTERVAL_NS = SECOND_NS / 10 };

static struct {
  pthread_mutex_t lock;
  pthread_cond_t stopped;
  pthread_t ticker;
  bool is_running;
  _Atomic bool is_visible, is_ending; // shared with a signal handler
  enum pk_screen_use screen;
  uint64_t start_ns, next_draw_ns;
  struct pk_progress latest; // all zeros while no work reports its progress
} line = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void erase(void) {
  if (!line.is_visible)
    return;
  fputs(ERASE_LINE, stderr);
  line.is_visible = false;
  line.next_draw_ns = 0;
}

// This must not wait: the interrupted thread may hold the lock, and Ctrl-S may have stopped the
// terminal. The program ends next, which closes the descriptor.
static void erase_within_signal(void) {
  line.is_ending = true;
  if (!line.is_visible)
    return;
  int terminal = open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY);
  if (terminal >= 0)
    (void)!write(terminal, ERASE_LINE, strlen(ERASE_LINE));
}

static bool is_in_background(void) {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

static void draw_if_due(void) {
  uint64_t now = pk_now_ns();
  if (now < line.next_draw_ns || is_in_background() || line.is_ending)
    return;
  line.next_draw_ns = now + INTERVAL_NS;
  line.is_visible = true;
  const struct pk_progress *work = &line.latest;
  char amount[32] = "";
  if (work->total)
    snprintf(amount, sizeof amount, " %.0f%%", 100 * (double)work->done / (double)work->total);
  else if (work->activity)
    snprintf(amount, sizeof amount, " %.0f MB", (double)work->done / 1e6);
  // The cursor returns to the margin, so that the message of a sudden end overwrites the line.
  fprintf(stderr, ERASE_LINE "%s: %s%s, %" PRIu64 " s\r", pk_tool_name(),
          work->activity ? work->activity : "working", amount, (now - line.start_ns) / SECOND_NS);
}

static void *tick(void *unused) {
  pthread_mutex_lock(&line.lock);
  while (line.is_running) {
    // A stream that stands still may come from a program that is asking for a password.
    bool waits_for_stream = line.latest.activity && !line.latest.total;
    if (line.screen == PK_SCREEN_UNUSED && !waits_for_stream)
      draw_if_due();
    uint64_t wake = pk_now_ns() + INTERVAL_NS;
    pthread_cond_clockwait(
        &line.stopped, &line.lock, CLOCK_MONOTONIC,
        &(struct timespec){(time_t)(wake / SECOND_NS), (long)(wake % SECOND_NS)});
  }
  pthread_mutex_unlock(&line.lock);
  return unused;
}

void pk_status_line_start(void) {
  if (line.is_running || !pk_has_terminal())
    return;
  if (!line.start_ns) {
    atexit(pk_status_line_stop);
    pk_llvm_on_request_to_end(erase_within_signal);
  }
  // Signals are for the threads that do the work, which hold them back at times.
  PK_AUTO(pk_signal_block) block = pk_block_signals();
  pthread_mutex_lock(&line.lock);
  line.start_ns = pk_now_ns();
  line.next_draw_ns = line.start_ns + SECOND_NS;
  line.is_running = pthread_create(&line.ticker, NULL, tick, NULL) == 0;
  pthread_mutex_unlock(&line.lock);
}

void pk_status_line_stop(void) {
  if (!line.is_running)
    return;
  pthread_mutex_lock(&line.lock);
  erase();
  line.is_running = false;
  pthread_cond_signal(&line.stopped);
  pthread_mutex_unlock(&line.lock);
  pthread_join(line.ticker, NULL);
}

void pk_status_line_show_message(void *context, enum pk_severity severity, struct pk_str message) {
  pthread_mutex_lock(&line.lock);
  erase();
  pk_print_message(context, severity, message);
  pthread_mutex_unlock(&line.lock);
}

void pk_status_line_show_progress(const struct pk_progress *progress, bool is_over) {
  pthread_mutex_lock(&line.lock);
  line.latest = is_over ? (struct pk_progress){0} : *progress;
  if (is_over && line.screen != PK_SCREEN_UNUSED)
    erase();
  else if (!is_over && line.is_running && line.screen != PK_SCREEN_IN_USE)
    draw_if_due();
  pthread_mutex_unlock(&line.lock);
}

void pk_status_line_yield_screen(enum pk_screen_use use) {
  pthread_mutex_lock(&line.lock);
  if (use != line.screen)
    erase();
  // The last line that others wrote may be unfinished, so it is left for a while.
  if (use == PK_SCREEN_UNUSED)
    line.next_draw_ns = pk_now_ns() + SECOND_NS;
  line.screen = use;
  pthread_mutex_unlock(&line.lock);
}
