// Names are demangled on several threads, and added in order.
#include "functions.h"

#include "profkit/support/base/demangle.h"
#include "profkit/support/io/pipeline.h"

enum { SYMBOLS_PER_JOB = 512, USEFUL_THREADS = 4, PREFETCH_DISTANCE = 4 };

struct namer {
  const struct pk_gmon_symbols *symbols;
  struct pk_module *module;
  const struct pk_functions *functions;
  struct pk_ids used;
  uint32_t *ids;
};

struct job {
  struct pk_ids symbols;
  struct pk_buffer names;
  size_t starts[SYMBOLS_PER_JOB + 1];
};

static void release_job(void *job) { pk_buffer_cleanup(&((struct job *)job)->names); }

static struct pk_str source_name(const struct namer *namer, uint32_t symbol) {
  return pk_str_of(
      pk_object_source_name(namer->symbols->object, namer->symbols->data[symbol].name));
}

static struct pk_str demangled_name(const struct job *job, size_t index) {
  return (struct pk_str){pk_buffer_str(&job->names).data + job->starts[index],
                         job->starts[index + 1] - job->starts[index]};
}

static struct pk_error *demangle_names(void *context, struct pk_job *pipeline_job) {
  const struct namer *namer = context;
  struct job *job = pipeline_job->scratch;
  size_t first = pipeline_job->index * SYMBOLS_PER_JOB;
  job->symbols =
      (struct pk_ids){namer->used.data + first, PK_MIN(namer->used.size - first, SYMBOLS_PER_JOB)};
  job->names.size = 0;
  for (size_t i = 0; i < job->symbols.size && !namer->functions->keeps_mangled; i++) {
    pk_put_demangled(&job->names, source_name(namer, job->symbols.data[i]));
    job->starts[i + 1] = job->names.size;
  }
  return NULL;
}

static struct pk_error *add_names(void *context, struct pk_job *pipeline_job) {
  const struct namer *namer = context;
  const struct job *job = pipeline_job->scratch;
  for (size_t i = 0; i < job->symbols.size; i++) {
    size_t ahead = PK_MIN(i + PREFETCH_DISTANCE, job->symbols.size - 1);
    pk_strpool_prefetch(namer->functions->texts, demangled_name(job, ahead));
    pk_strpool_prefetch(namer->functions->texts, source_name(namer, job->symbols.data[ahead]));
    const struct pk_gmon_symbol *row = &namer->symbols->data[job->symbols.data[i]];
    struct pk_symbol symbol = {.name = row->name, .address = row->address, .section = row->section};
    namer->ids[job->symbols.data[i]] =
        pk_module_add_demangled(namer->module, &symbol, demangled_name(job, i));
  }
  return NULL;
}

static struct pk_id_vector list_used(const struct pk_gmon_analysis *analysis) {
  PK_AUTO_FREE bool *has_arcs = PK_NEW(bool, analysis->symbols.size);
  PK_FOR_EACH (arc, analysis->graph.arcs)
    has_arcs[arc->caller] = has_arcs[arc->callee] = true;
  struct pk_id_vector used = {0};
  for (uint32_t symbol = 0; symbol < analysis->symbols.sorted_count; symbol++)
    if (has_arcs[symbol] || analysis->nodes.data[symbol].time != 0)
      PK_PUSH(used, symbol);
  return used;
}

uint32_t *pk_gmon_add_functions(const struct pk_gmon_analysis *analysis, struct pk_module *module,
                                const struct pk_functions *functions, unsigned threads) {
  PK_AUTO(pk_id_vector) used = list_used(analysis);
  struct namer namer = {.symbols = &analysis->symbols,
                        .module = module,
                        .functions = functions,
                        .used = {used.data, used.size},
                        .ids = PK_NEW(uint32_t, analysis->symbols.sorted_count)};
  // Neither stage can fail.
  pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{demangle_names, PK_IN_PARALLEL}, {add_names, PK_IN_ORDER}},
      .context = &namer,
      .job_count = (used.size + SYMBOLS_PER_JOB - 1) / SYMBOLS_PER_JOB,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = threads,
      .useful_threads = USEFUL_THREADS,
  });
  return namer.ids;
}
