#include "profkit/llvm/bridge.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Signals.h"

#include <csignal>

void pk_llvm_remove_on_signal(const char *path) {
  // LLVM also takes over signals that are being ignored, as under nohup: it would remove the file
  // and then let the program run on.
  sigset_t ignored;
  sigemptyset(&ignored);
  for (int number = 1; number < SIGRTMIN; number++) {
    struct sigaction action;
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      sigaddset(&ignored, number);
  }
  llvm::sys::RemoveFileOnSignal(path);
  for (int number = 1; number < SIGRTMIN; number++)
    if (sigismember(&ignored, number) == 1)
      signal(number, SIG_IGN);
}

void pk_llvm_keep_on_signal(const char *path) { llvm::sys::DontRemoveFileOnSignal(path); }

void pk_llvm_remove_pending_files(void) { llvm::sys::RunInterruptHandlers(); }
