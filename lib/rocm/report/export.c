// Every event as a row of one CSV file, for programs: names stay exact, and what an event lacks is
// an empty field.
#include "report.h"

#include "profkit/support/base/escape.h"

struct export {
  struct pk_roc_trace *trace;
  struct pk_output *output;
  size_t rows_left;
  struct pk_str_vector hosts; // their names, once needed
};

static void export_cleanup(struct export *export) { pk_str_vector_cleanup(&export->hosts); }

static void put_number(struct pk_buffer *out, uint64_t number) {
  pk_put_char(out, ',');
  if (number != PK_ROC_NONE)
    pk_put_u64(out, number);
}

static void put_text(const struct export *export, uint32_t text) {
  pk_put_char(&export->output->pending, ',');
  if (text != PK_NO_ID)
    pk_put_csv_field(&export->output->pending, pk_roc_text(export->trace, text));
}

static void put_device(const struct export *export, uint32_t device) {
  put_text(export, device == PK_NO_ID ? PK_NO_ID : pk_roc_device(export->trace, device)->name);
}

static const char header[] =
    "kind,name,start_ns,end_ns,duration_ns,host,process,pid,thread,correlation,device,"
    "source_device,queue,stream,dispatch,grid_size,workgroup_size,workgroups,bytes,address,counter,"
    "value,source,stall_reason,grid,workgroup,vgprs,accum_vgprs,sgprs,lds_bytes,scratch_bytes,"
    "input_shapes\n";

static void put_owner(struct export *export, const struct pk_roc_event *event) {
  struct pk_buffer *out = &export->output->pending;
  const struct pk_roc_process *process = pk_roc_process(export->trace, event->process);
  PK_GROW_TO(export->hosts, process->host);
  if (!export->hosts.data[process->host].data)
    export->hosts.data[process->host] = pk_roc_host_name(export->trace, process->host);
  pk_put_char(out, ',');
  pk_put_csv_field(out, export->hosts.data[process->host]);
  put_number(out, event->process);
  put_number(out, process->pid);
  put_number(out, event->thread);
  put_number(out, event->correlation);
  put_device(export, event->device);
  put_device(export, event->source_device);
}

static void put_shape(const struct export *export, const struct pk_roc_event *event) {
  struct pk_buffer *out = &export->output->pending;
  pk_put_char(out, ',');
  pk_roc_put_sizes(out, event->grid);
  pk_put_char(out, ',');
  pk_roc_put_sizes(out, event->workgroup);
  put_number(out, event->vgprs);
  put_number(out, event->accum_vgprs);
  put_number(out, event->sgprs);
  put_number(out, event->lds_bytes);
  put_number(out, event->scratch_bytes);
  put_text(export, event->shapes);
}

static struct pk_error *put_event(void *context, const struct pk_roc_event *event) {
  struct export *export = context;
  struct pk_buffer *out = &export->output->pending;
  if (!export->rows_left)
    return NULL;
  export->rows_left--;
  pk_put(out, pk_roc_kinds[event->kind].name);
  put_text(export, event->name);
  put_number(out, event->start);
  put_number(out, event->end);
  // A counter's row has its kernel's times, which must not be added up again.
  put_number(out, PK_ROC_ONLY(event->kind) & PK_ROC_TIMED_KINDS ? event->end - event->start
                                                                : PK_ROC_NONE);
  put_owner(export, event);
  put_number(out, event->queue);
  put_number(out, event->stream);
  put_number(out, event->dispatch);
  put_number(out, pk_roc_work_items(event->grid));
  put_number(out, pk_roc_work_items(event->workgroup));
  put_number(out, pk_roc_workgroups(event));
  put_number(out, event->bytes);
  put_number(out, event->address);
  put_text(export, event->counter);
  pk_put_char(out, ',');
  if (event->counter != PK_NO_ID)
    pk_put_shortest(out, event->value);
  put_text(export, event->source_line);
  put_text(export, event->stall_reason);
  put_shape(export, event);
  pk_put_char(out, '\n');
  return pk_output_drain(export->output);
}

struct pk_error *pk_roc_report_export(struct pk_roc_trace *trace,
                                      const struct pk_roc_report_options *options,
                                      struct pk_output *output) {
  // The short name of a host depends on the others, which the scan may not have reached yet.
  PK_FOR_EACH (recording, trace->recordings.all)
    pk_roc_expect_processes(&trace->topology, *recording);
  pk_put(&output->pending, header);
  PK_AUTO(export) export = {trace, output, options->top};
  return pk_roc_scan(
      trace, &(struct pk_roc_query){PK_ROC_ALL_KINDS, PK_ROC_EVERYTHING, 0, put_event, &export});
}
