#include "unsymbolized.h"

#include <inttypes.h>

uint64_t pk_unsymbolized_base(const struct pk_code *code,
                              const struct pk_profgen_options *options) {
  const struct pk_code_facts *facts = pk_code_facts(code);
  if (!options->uses_offsets)
    return 0;
  return options->counts_from_first_segment
             ? facts->program->segments.data->address & ~UINT64_C(0xfff)
             : facts->base;
}

struct table {
  const struct pk_tally *tally;
  const struct pk_tally_group *group;
};

static int compare_spans(uint32_t a, uint32_t b, const void *context) {
  const struct table *table = context;
  const struct pk_span *first = pk_span_of(table->tally, &table->group->data[a]);
  const struct pk_span *second = pk_span_of(table->tally, &table->group->data[b]);
  return first->from != second->from ? PK_COMPARE(first->from, second->from)
                                     : PK_COMPARE(first->to, second->to);
}

static void put_table(struct pk_buffer *out, const struct table *table, bool of_branches,
                      const char *indent, uint64_t base) {
  PK_AUTO(pk_id_vector) rows = {0};
  for (uint32_t i = 0; i < table->group->size; i++)
    if (pk_span_of(table->tally, &table->group->data[i])->is_branch == of_branches)
      PK_PUSH(rows, i);
  pk_sort_ids(rows.data, rows.size, compare_spans, table);
  pk_put_format(out, "%s%zu\n", indent, rows.size);
  PK_FOR_EACH (row, rows) {
    const struct pk_keyed *count = &table->group->data[*row];
    const struct pk_span *span = pk_span_of(table->tally, count);
    pk_put_format(out, "%s%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", indent, span->from - base,
                  of_branches ? "->" : "-", span->to - base, count->value);
  }
}

static const char *label_of(uint32_t id, const void *labels) {
  return ((const struct pk_str *)labels)[id].data;
}

struct pk_error *pk_write_unsymbolized(struct pk_context_counters *counters, bool has_contexts,
                                       uint64_t base, struct pk_output *output) {
  PK_AUTO_VECTOR(struct pk_tally_group) groups = {0};
  PK_AUTO(pk_str_vector) labels = {0};
  PK_AUTO(pk_id_vector) order = {0};
  PK_AUTO(pk_arena) texts = {0};
  PK_AUTO(pk_buffer) label = {0};
  for (struct pk_tally_group group = {0}; pk_tally_next_group(&counters->tally, &group);) {
    label.size = 0;
    pk_put_context_label(&label, counters, group.context, base);
    PK_PUSH(order, (uint32_t)groups.size);
    PK_PUSH(groups, group);
    PK_PUSH(labels, pk_arena_copy(&texts, pk_buffer_str(&label)));
  }
  pk_sort_ids_by_text(order.data, order.size, label_of, labels.data);
  const char *indent = has_contexts ? "  " : "";
  PK_FOR_EACH (id, order) {
    struct table table = {&counters->tally, &groups.data[*id]};
    if (has_contexts)
      pk_put_format(&output->pending, "[%s]\n", labels.data[*id].data);
    put_table(&output->pending, &table, false, indent, base);
    put_table(&output->pending, &table, true, indent, base);
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

struct pk_error *pk_write_sampled_addresses(const struct pk_counts *hits, uint64_t base,
                                            struct pk_output *output) {
  PK_AUTO_VECTOR(struct pk_keyed) rows = {0};
  PK_FOR_EACH (address, hits->keys.keys)
    PK_PUSH(rows, (struct pk_keyed){*address - base, pk_counts_get(hits, *address)});
  pk_sort_keyed(rows.data, rows.size);
  pk_put_format(&output->pending, "0\n%zu\n", rows.size);
  PK_FOR_EACH (row, rows)
    pk_put_format(&output->pending, "%" PRIx64 ":%" PRIu64 "\n", row->key, row->value);
  pk_put_format(&output->pending, "0\n");
  return pk_output_drain(output);
}
