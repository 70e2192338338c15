// Every event as a row of one CSV file, for programs: names stay exact, and what an event lacks is
// an empty field.
#include "report.h"

#include "profkit/support/base/escape.h"

struct export {
  struct pk_roc_trace *trace;
  struct pk_output *output;
  size_t rows_left;
  const struct pk_str *hosts;
};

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
    "value,source,stall_reason\n";

static void put_owner(const struct export *export, const struct pk_roc_event *event) {
  struct pk_buffer *out = &export->output->pending;
  const struct pk_roc_process *process = pk_roc_process(export->trace, event->process);
  pk_put_char(out, ',');
  pk_put_csv_field(out, export->hosts[process->host]);
  put_number(out, event->process);
  put_number(out, process->pid);
  put_number(out, event->thread);
  put_number(out, event->correlation);
  put_device(export, event->device);
  put_device(export, event->source_device);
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
  pk_put_char(out, '\n');
  return pk_output_drain(export->output);
}

static struct pk_error *ignore_event(void *context, const struct pk_roc_event *event) {
  (void)context;
  (void)event;
  return NULL;
}

struct pk_error *pk_roc_report_export(struct pk_roc_trace *trace,
                                      const struct pk_roc_report_options *options,
                                      struct pk_output *output) {
  // A first scan finds all hosts, on which their short names depend, and bad rows before any
  // output.
  struct pk_roc_query query = {PK_ROC_ALL_KINDS, PK_ROC_PLACES, PK_ROC_ALL_FILTERS, ignore_event};
  PK_TRY(pk_roc_scan(trace, &query));
  PK_AUTO_VECTOR(struct pk_str) hosts = {0};
  for (uint32_t host = 0; host < trace->topology.hosts.size; host++)
    PK_PUSH(hosts, pk_roc_host_name(trace, host));
  pk_put(&output->pending, header);
  struct export export = {trace, output, options->top, hosts.data};
  return pk_roc_scan(
      trace, &(struct pk_roc_query){PK_ROC_ALL_KINDS, PK_ROC_EVERYTHING, 0, put_event, &export});
}
