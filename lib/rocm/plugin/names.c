#include "names.h"

#include "profkit/llvm/bridge.h"
#include "profkit/rocm/trace/kernel_name.h"
#include "profkit/support/base/escape.h"

#include <dlfcn.h>
#include <inttypes.h>

// The words of a variable such as `pmc: A B`.
static struct pk_str read_list(struct pk_record_names *names, const char *variable,
                               struct pk_str label) {
  const char *value = getenv(variable);
  struct pk_str line = pk_str_trim(pk_str_of(value ? value : ""));
  if (pk_str_starts_with(line, label)) {
    struct pk_str rest = pk_str_trim(pk_str_skip(line, label.size));
    line = pk_str_starts_with(rest, PK_STR(":")) ? pk_str_skip(rest, 1) : line;
  }
  return pk_arena_copy(&names->strings, pk_str_trim(line));
}

// Empty at the end. `rest` must end in a NUL.
static struct pk_str take_word(struct pk_str *rest) {
  static const char separators[] = " \t\r\n,";
  const char *begin = rest->data + strspn(rest->data, separators);
  struct pk_str word = {begin, strcspn(begin, separators)};
  *rest = pk_str_between(pk_str_end(word), pk_str_end(*rest));
  return word;
}

void pk_record_names_start(struct pk_record_names *names) {
  names->query_kernel = dlsym(RTLD_DEFAULT, "rocprofiler_query_kernel_info");
  names->query_operation = dlsym(RTLD_DEFAULT, "rocprofiler_query_tracer_operation_name");
  names->query_counter = dlsym(RTLD_DEFAULT, "rocprofiler_query_counter_info");
  names->kernel_filter = read_list(names, "ROCPROFILER_KERNEL_FILTER", PK_STR("kernel"));
  names->requested_counters = read_list(names, "ROCPROFILER_COUNTERS", PK_STR("pmc"));
  names->truncates_kernels = getenv("ROCPROFILER_TRUNCATE_KERNEL_PATH");
  names->symbols = pk_strpool_new();
}

static void field_cache_cleanup(struct pk_field_cache *cache) {
  pk_idmap_cleanup(&cache->keys);
  free(cache->fields.data);
}

void pk_record_names_cleanup(struct pk_record_names *names) {
  pk_strpool_free(names->symbols);
  free(names->kernels.data);
  field_cache_cleanup(&names->operations);
  field_cache_cleanup(&names->counters);
  pk_arena_cleanup(&names->strings);
}

static struct pk_str make_field(struct pk_record_names *names, struct pk_str text) {
  PK_AUTO(pk_buffer) field = {0};
  pk_put_csv_field(&field, text);
  return pk_arena_copy(&names->strings, pk_buffer_str(&field));
}

static bool passes_filter(struct pk_str filter, struct pk_str symbol, struct pk_str name) {
  if (!filter.size)
    return true;
  for (struct pk_str word; (word = take_word(&filter)).size;)
    if (pk_str_contains(name, word) || pk_str_contains(symbol, word))
      return true;
  return false;
}

struct pk_kernel_name pk_name_kernel_symbol(struct pk_record_names *names, const char *raw) {
  struct pk_str symbol = pk_str_of(raw);
  if (symbol.size >= 3 && strcmp(pk_str_end(symbol) - 3, ".kd") == 0)
    symbol.size -= 3;
  uint32_t id = pk_strpool_intern(names->symbols, symbol);
  if (id == names->kernels.size) {
    PK_AUTO_FREE char *demangled = pk_cxx_demangle(pk_strpool_get(names->symbols, id).data);
    struct pk_str name = demangled ? pk_str_of(demangled) : symbol;
    struct pk_str field =
        make_field(names, names->truncates_kernels ? pk_roc_truncate_kernel(name) : name);
    PK_PUSH(names->kernels, (struct pk_kernel_name){
                                field, id + 1, passes_filter(names->kernel_filter, symbol, name)});
  }
  return names->kernels.data[id];
}

// A call to the host, which reports some failures by throwing.
struct query {
  const struct pk_record_names *names;
  uint64_t scope, id; // the scope is a domain or a session
  const char *answer;
  int status;
};

static void ask_kernel(void *context) {
  struct query *query = context;
  if (query->names->query_kernel)
    query->status = query->names->query_kernel(0, query->id, &query->answer);
}

static void ask_operation(void *context) {
  struct query *query = context;
  if (query->names->query_operation)
    query->status =
        query->names->query_operation((uint32_t)query->scope, (uint32_t)query->id, &query->answer);
}

static void ask_counter(void *context) {
  struct query *query = context;
  if (query->names->query_counter)
    query->status = query->names->query_counter(query->scope, 0, query->id, &query->answer);
}

static const char *ask_host(void (*ask)(void *), struct query query) {
  return pk_cxx_try(ask, &query) && query.status == 0 ? query.answer : NULL;
}

struct pk_kernel_name pk_name_kernel(struct pk_record_names *names, uint64_t kernel) {
  PK_AUTO_FREE const char *symbol = ask_host(ask_kernel, (struct query){names, .id = kernel});
  return pk_name_kernel_symbol(names, symbol ? symbol : "unknown kernel");
}

static struct pk_str remember(struct pk_record_names *names, struct pk_field_cache *cache,
                              uint64_t key, const char *name, const char *noun, uint64_t number) {
  PK_AUTO(pk_buffer) fallback = {0};
  pk_put_format(&fallback, "%s %" PRIu64, noun, number);
  struct pk_str field = make_field(names, pk_str_of(name ? name : fallback.data));
  PK_PUSH(cache->fields, field);
  pk_idmap_add(&cache->keys, key);
  return field;
}

struct pk_str pk_name_operation(struct pk_record_names *names, uint32_t domain,
                                uint32_t operation) {
  uint64_t key = pk_pair(domain, operation);
  uint32_t id = pk_idmap_find(&names->operations.keys, key);
  if (id != PK_NO_ID)
    return names->operations.fields.data[id];
  const char *name = ask_host(ask_operation, (struct query){names, domain, operation});
  return remember(names, &names->operations, key, name, "operation", operation);
}

struct pk_str pk_name_counter(struct pk_record_names *names, uint64_t session, uint64_t counter) {
  uint32_t id = pk_idmap_find(&names->counters.keys, counter);
  if (id != PK_NO_ID)
    return names->counters.fields.data[id];
  const char *name = ask_host(ask_counter, (struct query){names, session, counter});
  return remember(names, &names->counters, counter, name, "counter", counter);
}

// `TCC_HIT` is also answered by an instance of it, `TCC_HIT[3]`.
static bool has_counter(const struct pk_record_names *names, struct pk_str counter) {
  PK_FOR_EACH (field, names->counters.fields) {
    struct pk_str name = pk_str_skip(*field, 1);
    if (pk_str_starts_with(name, counter) && strchr("\"[", name.data[counter.size]))
      return true;
  }
  return false;
}

void pk_list_absent_counters(const struct pk_record_names *names, struct pk_buffer *out) {
  struct pk_str rest = names->requested_counters;
  for (struct pk_str counter; (counter = take_word(&rest)).size;)
    if (!has_counter(names, counter))
      pk_put_format(out, " %.*s", PK_EXCERPT(counter));
}
