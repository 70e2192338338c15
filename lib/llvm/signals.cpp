// What happens when the program ends abruptly: by a signal, or for want of memory.
#include "profkit/llvm/bridge.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <new>
#include <unistd.h>

namespace {

void (*tidy_up)();

void remove_files_and_end(int number) {
  pk_llvm_remove_pending_files();
  if (tidy_up)
    tidy_up();
  signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(number);
}

// A signal that is being ignored, as under nohup, stays so.
void catch_requests_to_end() {
  struct sigaction before = {}, ours = {};
  ours.sa_handler = remove_files_and_end;
  sigfillset(&ours.sa_mask);
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR2, SIGXCPU})
    if (sigaction(number, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
      sigaction(number, &ours, nullptr);
}

// LLVM installs its handlers with the first file. They do for a crash, but not for a request to
// end: they miss SIGPIPE, let a second signal cut the removal short, and take over signals that
// are being ignored.
void register_first_file(const char *path) {
  catch_requests_to_end();
  struct sigaction before[NSIG] = {};
  for (int number = 1; number < SIGRTMIN; number++)
    sigaction(number, nullptr, &before[number]);
  llvm::sys::RemoveFileOnSignal(path);
  for (int number = 1; number < SIGRTMIN; number++)
    if (before[number].sa_handler == SIG_IGN || before[number].sa_handler == remove_files_and_end)
      sigaction(number, &before[number], nullptr);
}

} // namespace

void pk_llvm_remove_on_signal(const char *path) {
  static std::once_flag once;
  bool is_first = false;
  std::call_once(once, [&] {
    register_first_file(path);
    is_first = true;
  });
  if (!is_first)
    llvm::sys::RemoveFileOnSignal(path);
}

void pk_llvm_on_request_to_end(void (*handler)(void)) {
  tidy_up = handler;
  catch_requests_to_end();
}

void pk_llvm_remove_pending_files(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  // A second thread that gets here waits for the first to end the program.
  static std::atomic_flag is_ending = ATOMIC_FLAG_INIT;
  if (is_ending.test_and_set())
    for (;;)
      pause();
  llvm::sys::RunInterruptHandlers();
}

void pk_llvm_on_out_of_memory(void (*handler)(void)) {
  std::set_new_handler(handler);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { std::get_new_handler()(); });
}
