#include "llvm_library.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

// LLVM ends the process when it is given a processor that it does not know, and its C API has no
// way to ask. This is llvm::AMDGPU::parseArchAMDGCN, whose StringRef is laid out as a pk_str.
#define FIND_PROCESSOR "_ZN4llvm6AMDGPU15parseArchAMDGCNENS_9StringRefE"

enum { LIBRARY_LIMIT = 16 };

// Of libraries with one version the first found is taken. ROCm's comes first, because it knows new
// GPUs before LLVM's release of that number does.
static const char *const folders[] = {
    "/opt/rocm*/{lib/,}llvm/lib", "/usr/lib64/rocm/llvm/lib", PK_LLVM_FOLDER,
    "/usr/{local/,}lib{,64}",     "/usr/lib/*-linux-gnu",     "/usr/lib{,64}/llvm*/lib{,64}",
    "/usr/lib/llvm/*/lib{,64}",
};

// Nothing that holds the lock may use pk_realloc, from which the plugin jumps away on failure.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pk_llvm_library loaded[LIBRARY_LIMIT]; // newest first
static size_t loaded_count;

static void search_folder(struct pk_str folder, const char *below, glob_t *found) {
  char pattern[PATH_MAX];
  int size = snprintf(pattern, sizeof pattern, "%.*s%s/libLLVM{-[0-9]*.so*,.so.[0-9]*}",
                      (int)folder.size, folder.data, below);
  if (folder.size && size < PATH_MAX)
    glob(pattern, GLOB_BRACE | (found->gl_pathv ? GLOB_APPEND : 0), NULL, found);
}

static struct pk_str variable(const char *name) {
  const char *value = secure_getenv(name);
  return pk_str_of(value ? value : "");
}

static void search(glob_t *found) {
  search_folder(variable("ROCM_PATH"), "/{lib/,}llvm/lib", found);
  for (struct pk_str rest = variable("LD_LIBRARY_PATH"); rest.size;)
    search_folder(pk_str_take_until(&rest, ':'), "", found);
  for (size_t i = 0; i < PK_COUNT(folders); i++)
    search_folder(pk_str_of(folders[i]), "", found);
}

// Names are such as libLLVM-14.so.1, libLLVM.so.22.1 and ROCm's libLLVM.so.19.0git.
static unsigned version_of(const char *path) {
  return (unsigned)strtoul(strpbrk(basename(path), "0123456789"), NULL, 10);
}

static bool find_function(void *handle, const char *name, void *function_pointer) {
  void *address = dlsym(handle, name);
  memcpy(function_pointer, (const void *)&address, sizeof address);
  return address;
}

static bool call_function(void *handle, const char *name) {
  void (*function)(void);
  if (!find_function(handle, name, (void *)&function))
    return false;
  function();
  return true;
}

// False for a library that is damaged, of another architecture, or built without AMDGPU.
static bool load(const char *path, struct pk_llvm_library *library) {
  void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  library->version = version_of(path);
  return handle && find_function(handle, FIND_PROCESSOR, (void *)&library->find_processor) &&
         find_function(handle, "LLVMCreateDisasmCPU", (void *)&library->create) &&
         find_function(handle, "LLVMDisasmInstruction", (void *)&library->decode) &&
         find_function(handle, "LLVMDisasmDispose", (void *)&library->dispose) &&
         call_function(handle, "LLVMInitializeAMDGPUTargetInfo") &&
         call_function(handle, "LLVMInitializeAMDGPUTargetMC") &&
         call_function(handle, "LLVMInitializeAMDGPUDisassembler");
}

// The highest version below `limit`, or 0.
static unsigned newest_below(const glob_t *found, unsigned limit) {
  unsigned newest = 0;
  for (size_t i = 0; i < found->gl_pathc; i++)
    if (version_of(found->gl_pathv[i]) < limit)
      newest = PK_MAX(newest, version_of(found->gl_pathv[i]));
  return newest;
}

// Loads the newest library that is older than all that are loaded. False if there is none.
static bool load_next(void) {
  glob_t found = {0};
  search(&found);
  unsigned version = loaded_count ? loaded[loaded_count - 1].version : UINT_MAX;
  bool has_loaded = false;
  while (!has_loaded && (version = newest_below(&found, version)))
    for (size_t i = 0; !has_loaded && i < found.gl_pathc; i++)
      has_loaded = version_of(found.gl_pathv[i]) == version &&
                   load(found.gl_pathv[i], &loaded[loaded_count]);
  globfree(&found);
  loaded_count += has_loaded;
  return has_loaded;
}

struct pk_error *pk_llvm_library_for(const char *processor,
                                     const struct pk_llvm_library **library) {
  *library = NULL;
  pthread_mutex_lock(&lock);
  for (size_t i = 0; !*library && i < LIBRARY_LIMIT && (i < loaded_count || load_next()); i++)
    if (loaded[i].find_processor(pk_str_of(processor)))
      *library = &loaded[i];
  unsigned newest = loaded_count ? loaded[0].version : 0;
  pthread_mutex_unlock(&lock);
  if (*library)
    return NULL;
  if (!newest)
    return pk_error_new("found no libLLVM with an AMDGPU disassembler; install one, or name its "
                        "folder in LD_LIBRARY_PATH");
  return pk_error_new("no libLLVM here knows %s, and the newest is %u; install one that does, or "
                      "set ROCM_PATH",
                      processor, newest);
}
