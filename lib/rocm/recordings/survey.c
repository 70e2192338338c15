#include "survey.h"

#include "../input/row_kind.h"

static void forget_rows(struct pk_roc_part *part) {
  part->rows = part->digest = 0;
  part->agents.size = 0;
}

static void free_parts(struct pk_roc_survey *survey) {
  PK_FOR_EACH (part, survey->parts) {
    pk_idmap_cleanup(&(*part)->ids);
    pk_idmap_cleanup(&(*part)->devices);
    pk_idmap_cleanup(&(*part)->counters);
    pk_idmap_cleanup(&(*part)->kernels);
    pk_id_set_cleanup(&(*part)->repeated_rows);
    free((*part)->agents.data);
    free(*part);
  }
  survey->parts.size = 0;
  pk_idmap_cleanup(&survey->owners);
  survey->owners = (struct pk_idmap){0};
}

void pk_roc_survey_cleanup(struct pk_roc_survey *survey) {
  free_parts(survey);
  free((void *)survey->parts.data);
}

static struct pk_roc_part *find_part(struct pk_roc_survey *survey, uint64_t owner) {
  uint32_t id = pk_idmap_intern(&survey->owners, owner);
  if (id < survey->parts.size)
    return survey->parts.data[id];
  struct pk_roc_part *part = PK_NEW(struct pk_roc_part, 1);
  *part = (struct pk_roc_part){
      .survey = survey,
      .source = survey->source,
      .guid = survey->owner == PK_ROLE_GUID ? owner : PK_ROC_NONE,
      .pid = PK_ROC_NONE,
      .domain = PK_ROC_NONE,
      .times = PK_ROC_NO_EXTENT,
      .correlations = PK_ROC_NO_EXTENT,
      .kinds = survey->source->kinds,
  };
  PK_PUSH(survey->parts, part);
  return part;
}

struct pk_roc_part *pk_roc_part_of(struct pk_roc_survey *survey, const uint64_t *row) {
  return find_part(survey, survey->owner == PK_ROLES ? PK_ROC_NONE : row[survey->owner]);
}

struct reading {
  struct pk_roc_survey *survey;
  const struct pk_strpool *names;
  pk_roc_row_observer *observe;
  void *context;
  const struct pk_roc_part *last_part;
  uint64_t last_domain;
};

static void note_value(struct pk_idmap *values, uint64_t value) {
  if (value != PK_ROC_NONE)
    pk_idmap_intern(values, value);
}

static bool names_kernels(const struct pk_roc_source *source) {
  return source->kinds & (PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COUNTER));
}

static void note_kernel(struct pk_roc_part *part, const uint64_t *row) {
  if (row[PK_ROLE_NAME] != PK_ROC_NONE)
    pk_idmap_intern(&part->kernels, pk_pair((uint32_t)row[PK_ROLE_NAME],
                                            (uint32_t)pk_roc_work_items(&row[PK_ROLE_GRID_X])));
}

static void note_domain(struct pk_roc_part *part, const char *domain) {
  enum pk_roc_kind kind = pk_roc_kind_of_domain(domain);
  part->call_kinds |= PK_ROC_ONLY(kind);
  part->has_runtime_calls |= kind == PK_ROC_HIP && !strcasestr(domain, "COMPILER");
}

static void note_agent(struct pk_roc_part *part, const uint64_t *row) {
  uint64_t logical = row[PK_ROLE_LOGICAL_NODE], node = row[PK_ROLE_NODE];
  struct pk_roc_gpu_size size = {.compute_units = pk_roc_gpu_count(row[PK_ROLE_COMPUTE_UNITS]),
                                 .dies = pk_roc_gpu_count(row[PK_ROLE_DIES]),
                                 .waves_per_unit = pk_roc_gpu_count(row[PK_ROLE_WAVES_PER_UNIT])};
  if (logical != PK_ROC_NONE && part->agents.size < PK_ROC_DEVICE_LIMIT)
    PK_PUSH(part->agents, (struct pk_roc_agent){.node = node == PK_ROC_NONE ? logical : node,
                                                .logical_node = logical,
                                                .type = (uint32_t)row[PK_ROLE_DEVICE_TYPE],
                                                .model = (uint32_t)row[PK_ROLE_NAME],
                                                .product = (uint32_t)row[PK_ROLE_PRODUCT],
                                                .size = size});
}

static struct pk_error *note_row(void *context, const uint64_t *row) {
  struct reading *reading = context;
  struct pk_roc_part *part = pk_roc_part_of(reading->survey, row);
  if (reading->observe)
    reading->observe(reading->context, part, row);
  uint64_t start = row[PK_ROLE_START], end = row[PK_ROLE_END], domain = row[PK_ROLE_DOMAIN];
  uint64_t correlation = row[PK_ROLE_CORRELATION], thread = row[PK_ROLE_THREAD];
  if (!part->rows++) {
    part->pid = row[PK_ROLE_PID];
    part->domain = domain;
  }
  part->has_several_pids |= row[PK_ROLE_PID] != part->pid;
  if (start != PK_ROC_NONE)
    pk_roc_extend(&part->times, (struct pk_roc_extent){start, end == PK_ROC_NONE ? start : end});
  if (correlation && correlation != PK_ROC_NONE)
    pk_roc_extend(&part->correlations, (struct pk_roc_extent){correlation, correlation});
  note_value(&part->ids, row[PK_ROLE_PID]);
  note_value(&part->ids, thread ? thread : PK_ROC_NONE);
  note_value(&part->devices, row[PK_ROLE_DEVICE]);
  note_value(&part->counters, row[PK_ROLE_COUNTER]);
  if (names_kernels(part->source))
    note_kernel(part, row);
  if (part->source->content == PK_HOLDS_CALLS && domain != PK_ROC_NONE &&
      (part != reading->last_part || domain != reading->last_domain))
    note_domain(part, pk_strpool_get(reading->names, (uint32_t)domain).data);
  if (part->source->content == PK_HOLDS_DEVICES)
    note_agent(part, row);
  reading->last_part = part;
  reading->last_domain = domain;
  return NULL;
}

static uint64_t roles_to_read(const struct pk_roc_source *source) {
  if (source->content == PK_HOLDS_DEVICES)
    return PK_ROLE_BIT(PK_ROLES) - 1;
  uint64_t roles = PK_ROLE_BIT(PK_ROLE_START) | PK_ROLE_BIT(PK_ROLE_END) |
                   PK_ROLE_BIT(PK_ROLE_GUID) | PK_ROLE_BIT(PK_ROLE_PID) |
                   PK_ROLE_BIT(PK_ROLE_THREAD) | PK_ROLE_BIT(PK_ROLE_CORRELATION) |
                   PK_ROLE_BIT(PK_ROLE_COUNTER);
  if (names_kernels(source))
    roles |= PK_ROLE_BIT(PK_ROLE_NAME) | PK_ROLE_BIT(PK_ROLE_DEVICE) | PK_ROLE_BIT(PK_ROLE_GRID_X) |
             PK_ROLE_BIT(PK_ROLE_GRID_Y) | PK_ROLE_BIT(PK_ROLE_GRID_Z);
  if (source->stored.table)
    return names_kernels(source) ? roles : roles | PK_ROLE_BIT(PK_ROLE_DOMAIN);
  roles |= PK_ROLE_BIT(PK_ROLE_NAME) | PK_ROLE_BIT(PK_ROLE_DOMAIN) | PK_ROLE_BIT(PK_ROLE_DEVICE);
  // Without times, only their values tell one run's counters from another's.
  if (!(source->roles & PK_ROLE_BIT(PK_ROLE_START)))
    roles |= PK_ROLE_BIT(PK_ROLE_DISPATCH) | PK_ROLE_BIT(PK_ROLE_VALUE);
  return roles;
}

struct pk_error *pk_roc_survey_start(struct pk_roc_sources *sources, struct pk_roc_source *source,
                                     struct pk_roc_survey *survey) {
  survey->source = source;
  survey->owner = source->roles & PK_ROLE_BIT(PK_ROLE_GUID) ? PK_ROLE_GUID : PK_ROLES;
  if (source->stored.table) {
    struct pk_roc_part *part = find_part(survey, PK_ROC_NONE);
    part->guid = source->stored.guid;
    part->pid = source->stored.pid;
    note_value(&part->ids, part->pid);
    return NULL;
  }
  struct reading reading = {.survey = survey, .names = sources->names};
  struct pk_roc_row_consumer consumer = {sources->names, roles_to_read(source), note_row, &reading};
  PK_TRY(pk_roc_source_sample(sources, source, &consumer, &survey->is_whole));
  if (!survey->parts.size)
    find_part(survey, PK_ROC_NONE);
  return NULL;
}

struct pk_error *pk_roc_survey_whole(struct pk_roc_sources *sources, struct pk_roc_survey *survey,
                                     pk_roc_row_observer *observe, void *context) {
  if (survey->is_whole && !observe)
    return NULL;
  survey->is_whole = true;
  PK_FOR_EACH (part, survey->parts)
    forget_rows(*part);
  struct reading reading = {
      .survey = survey, .names = sources->names, .observe = observe, .context = context};
  return pk_roc_source_read(sources, survey->source,
                            &(struct pk_roc_row_consumer){
                                sources->names, roles_to_read(survey->source), note_row, &reading});
}

struct pk_error *pk_roc_survey_split(struct pk_roc_sources *sources, struct pk_roc_survey *survey,
                                     enum pk_roc_role owner) {
  free_parts(survey);
  survey->owner = owner;
  survey->is_whole = false;
  return pk_roc_survey_whole(sources, survey, NULL, NULL);
}
