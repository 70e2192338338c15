// Fills the {{slots}} of web/page.html. web/profile.js describes the data and reads it.
#include "profkit/export/pages.h"

#include "captions.h"
#include "flames.h"
#include "profkit/export/markup.h"
#include "profkit/support/base/sort.h"
#include "web.h"

struct page {
  const struct pk_costs *costs, *baseline;
  const struct pk_flames *flames;
  uint32_t *ranks; // by function: its number on the page, which does not depend on the pool's order
  struct pk_output *output;
};

static void put_numbers(struct pk_buffer *out, const uint64_t *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) {
    pk_put_u64(out, numbers[i]);
    pk_put_char(out, ',');
  }
}

static void put_figure(struct pk_buffer *out, bool is_known, uint64_t figure) {
  if (is_known)
    put_numbers(out, &figure, 1);
  else
    pk_put(out, "-1,");
}

// Every item leaves a comma, and nothing is drained between the last item and this.
static void end_array(struct pk_buffer *out) {
  out->size -= PK_LAST(*out) == ',';
  pk_put_char(out, ']');
}

static void mark_names(const struct pk_costs *costs, bool *is_used) {
  for (uint32_t node = 0; node < costs->nodes.size; node++)
    is_used[pk_node_function(costs->profile, node)] = true;
  for (size_t name = 0; name < costs->functions.size; name++)
    is_used[name] |= costs->functions.data[name].is_present;
  PK_FOR_EACH (arc, costs->arcs)
    if (arc->caller != PK_NO_ID)
      is_used[arc->caller] = is_used[arc->callee] = true;
}

// Also sets the ranks.
static struct pk_error *write_names(const struct page *page) {
  const struct pk_functions *pool = page->costs->profile->functions;
  uint32_t pool_size = (uint32_t)pool->size;
  PK_AUTO_FREE bool *is_used = PK_NEW(bool, pool_size);
  mark_names(page->costs, is_used);
  if (page->baseline)
    mark_names(page->baseline, is_used);
  PK_AUTO_FREE uint32_t *names = PK_NEW(uint32_t, pool_size);
  uint32_t count = 0;
  for (uint32_t name = 0; name < pool_size; name++)
    if (is_used[name])
      names[count++] = name;
  pk_sort_ids(names, count, pk_functions_compare, pool);

  struct pk_buffer *out = &page->output->pending;
  pk_put(out, ",\n\"names\":[");
  for (uint32_t rank = 0; rank < count; rank++) {
    PK_TRY(pk_output_drain(page->output));
    page->ranks[names[rank]] = rank;
    pk_put_script_string(out, pk_function_label(pool, names[rank]));
    pk_put_char(out, ',');
  }
  end_array(out);
  return NULL;
}

static struct pk_error *write_shape(const struct page *page) {
  struct pk_buffer *out = &page->output->pending;
  pk_put(out, ",\n\"frames\":[");
  PK_FOR_EACH (flame, *page->flames) {
    PK_TRY(pk_output_drain(page->output));
    put_numbers(out, (uint64_t[]){page->ranks[flame->name], flame->depth}, 2);
  }
  end_array(out);
  return NULL;
}

static struct pk_error *write_frame_costs(const struct page *page, bool is_old) {
  struct pk_buffer *out = &page->output->pending;
  pk_put(out, "\"frames\":[");
  PK_FOR_EACH (flame, *page->flames) {
    PK_TRY(pk_output_drain(page->output));
    const struct pk_cost *cost = is_old ? flame->old_cost : flame->cost;
    if (cost)
      put_numbers(out, (uint64_t[]){cost->self, cost->calls}, 2);
    else
      pk_put(out, "0,-1,");
  }
  end_array(out);
  return NULL;
}

static struct pk_error *write_functions(const struct page *page, const struct pk_costs *costs) {
  PK_AUTO_FREE struct pk_keyed *order = PK_NEW(struct pk_keyed, costs->functions.size);
  size_t count = 0;
  for (size_t name = 0; name < costs->functions.size; name++)
    if (costs->functions.data[name].is_present)
      order[count++] = (struct pk_keyed){page->ranks[name], name};
  pk_sort_keyed(order, count);

  struct pk_buffer *out = &page->output->pending;
  pk_put(out, ",\n\"functions\":[");
  for (size_t i = 0; i < count; i++) {
    PK_TRY(pk_output_drain(page->output));
    struct pk_cost cost = costs->functions.data[order[i].value].cost;
    put_numbers(out, (uint64_t[]){order[i].key, cost.self, cost.total, cost.calls}, 4);
  }
  end_array(out);
  return NULL;
}

static struct pk_error *write_arcs(const struct page *page, const struct pk_costs *costs) {
  PK_AUTO_FREE struct pk_keyed *order = PK_NEW(struct pk_keyed, costs->arcs.size);
  size_t count = 0;
  for (size_t i = 0; i < costs->arcs.size; i++) {
    const struct pk_arc_cost *arc = &costs->arcs.data[i];
    if (arc->caller != PK_NO_ID)
      order[count++] =
          (struct pk_keyed){pk_pair(page->ranks[arc->caller], page->ranks[arc->callee]), i};
  }
  pk_sort_keyed(order, count);

  struct pk_buffer *out = &page->output->pending;
  pk_put(out, ",\n\"arcs\":[");
  for (size_t i = 0; i < count; i++) {
    PK_TRY(pk_output_drain(page->output));
    struct pk_arc_cost arc = costs->arcs.data[order[i].value];
    put_numbers(out, (uint64_t[]){page->ranks[arc.caller], page->ranks[arc.callee]}, 2);
    put_figure(out, arc.has_total, arc.cost.total);
    put_figure(out, arc.has_calls, arc.cost.calls);
  }
  end_array(out);
  return NULL;
}

static void put_utilization(struct pk_buffer *out, const struct pk_profile *profile) {
  pk_put(out, ",\n\"binWidth\":");
  pk_put_u64(out, profile->bin_width);
  pk_put(out, ",\"devices\":[");
  PK_FOR_EACH (device, profile->utilization) {
    pk_put(out, "{\"name\":");
    pk_put_script_string(out, pk_text(profile->functions, device->device));
    pk_put(out, ",\"busy\":[");
    put_numbers(out, device->busy, PK_MIN(profile->bins_used, PK_UTILIZATION_BINS));
    end_array(out);
    pk_put(out, "},");
  }
  end_array(out);
}

static struct pk_error *write_side(const struct page *page, bool is_old) {
  const struct pk_costs *costs = is_old ? page->baseline : page->costs;
  struct pk_buffer *out = &page->output->pending;
  pk_put(out, is_old ? ",\n\"old\":{" : ",\n\"now\":{");
  PK_TRY(write_frame_costs(page, is_old));
  PK_TRY(write_functions(page, costs));
  PK_TRY(write_arcs(page, costs));
  put_utilization(out, costs->profile);
  unsigned estimates = pk_costs_estimates(costs);
  pk_put_format(out, ",\"threads\":%ju,\"estimates\":{\"stacks\":%d,\"totals\":%d,\"self\":%d}",
                (uintmax_t)costs->profile->provenance.thread_count,
                (estimates & PK_ESTIMATED_STACKS) != 0, (estimates & PK_ESTIMATED_TOTALS) != 0,
                (estimates & PK_ESTIMATED_SELF) != 0);
  pk_put_char(out, '}');
  return NULL;
}

static struct pk_error *write_data(const struct pk_page *shown, struct pk_output *output) {
  const struct pk_costs *costs = shown->costs, *baseline = shown->baseline;
  PK_AUTO(pk_flames) flames = pk_flames_lay_out(costs, baseline);
  PK_AUTO_FREE uint32_t *ranks = PK_NEW(uint32_t, costs->profile->functions->size);
  struct page page = {costs, baseline, &flames, ranks, output};
  struct pk_buffer *out = &output->pending;
  pk_put(out, "{\"measure\":");
  pk_put_script_string(out, pk_str_of(costs->measure.data));
  pk_put(out, ",\"unit\":");
  pk_put_script_string(out, pk_str_of(pk_costs_unit(costs)));
  pk_put_format(out, ",\"hasCalls\":%s",
                costs->has_calls && (!baseline || baseline->has_calls) ? "true" : "false");
  if (baseline)
    pk_put_format(out, ",\"tableMetric\":\"%s\",\"colorMetric\":\"%s\"",
                  pk_metric_name(shown->table_metric), pk_metric_name(shown->color_metric));
  PK_TRY(write_names(&page));
  PK_TRY(write_shape(&page));
  PK_TRY(write_side(&page, false));
  if (baseline)
    PK_TRY(write_side(&page, true));
  pk_put_char(out, '}');
  return NULL;
}

struct pk_error *pk_write_html(const struct pk_page *page, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  struct pk_str rest = pk_web_page;
  for (const char *start; (start = memmem(rest.data, rest.size, "{{", 2));) {
    pk_put_str(out, pk_str_between(rest.data, start));
    rest = pk_str_between(start + 2, pk_str_end(rest));
    struct pk_str slot = pk_str_take_until(&rest, '}');
    rest = pk_str_skip(rest, 1);
    if (pk_str_equal(slot, PK_STR("title")))
      pk_put_page_title(out, page);
    else if (pk_str_equal(slot, PK_STR("caveat")))
      pk_put_page_caveats(out, page);
    else if (pk_str_equal(slot, PK_STR("style")))
      pk_put_str(out, pk_web_style);
    else if (pk_str_equal(slot, PK_STR("script")))
      pk_put_str(out, pk_web_script);
    else if (pk_str_equal(slot, PK_STR("data")))
      PK_TRY(write_data(page, output));
  }
  return pk_output_write(output, rest);
}
