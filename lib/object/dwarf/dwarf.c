// A handle of libdw's serves one thread at a time, so a lookup borrows one, and what is kept of an
// entry is its offset. A unit is locked while its entries are searched.
#include "profkit/object/dwarf.h"

#include "../companion.h"
#include "../debug_file.h"
#include "line_tables.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"
#include "scopes.h"

#include <dwarf.h>

// DW_AT_GNU_discriminator, which libdw's header lacks.
enum { CALL_DISCRIMINATOR = 0x2136 };

// What a scope's entry says.
struct description {
  struct pk_source_function function;
  struct pk_source_location call; // in the function that it was inlined into
};

// What is known of a unit that has been hit.
struct unit_index {
  struct pk_line_table *lines;
  bool has_sought_split, is_split;
  struct pk_split_unit split;
  struct pk_unit_scopes scopes;
  PK_VECTOR(struct description) descriptions;
  struct pk_idmap origins;                        // the addresses of functions' entries
  PK_VECTOR(struct pk_source_function) functions; // by id in `origins`
};

struct unit {
  Dwarf_Off die;
  pthread_mutex_t lock;
  struct unit_index *index; // null until it is hit
};

struct handles {
  Dwarf *own, *alt; // either may be null
};

struct pk_dwarf {
  struct pk_debug_info info;
  struct pk_companion alt_file; // where dwz has moved what several programs share
  struct pk_debug_info alt_info;
  PK_VECTOR(struct unit) units; // the last one first, so that the first wins where they overlap
  struct pk_range_map unit_ranges;
  struct pk_line_tables line_tables;

  pthread_mutex_t split_lock;
  struct pk_split_dwarf split;

  pthread_mutex_t handle_lock;
  PK_VECTOR(struct handles) idle_handles;
};

static struct handles borrow_handles(struct pk_dwarf *dwarf) {
  struct handles handles;
  pthread_mutex_lock(&dwarf->handle_lock);
  if (dwarf->idle_handles.size) {
    handles = dwarf->idle_handles.data[--dwarf->idle_handles.size];
  } else {
    handles.own = pk_debug_info_new_handle(&dwarf->info);
    handles.alt = dwarf->alt_file.object ? pk_debug_info_new_handle(&dwarf->alt_info) : NULL;
    if (handles.own && handles.alt)
      dwarf_setalt(handles.own, handles.alt);
  }
  pthread_mutex_unlock(&dwarf->handle_lock);
  return handles;
}

static void return_handles(struct pk_dwarf *dwarf, struct handles handles) {
  pthread_mutex_lock(&dwarf->handle_lock);
  PK_PUSH(dwarf->idle_handles, handles);
  pthread_mutex_unlock(&dwarf->handle_lock);
}

// The units are asked for their ranges, because clang writes no .debug_aranges.
static void list_units(struct pk_dwarf *dwarf) {
  struct handles handles = borrow_handles(dwarf);
  struct pk_unit_view view = {.handle = handles.own, .code = dwarf->line_tables.code};
  PK_AUTO_VECTOR(Dwarf_Die) dies = {0};
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(handles.own, unit, &unit, NULL, NULL, &view.die, NULL) == 0;)
    PK_PUSH(dies, view.die);
  for (size_t i = dies.size; i--;)
    if (pk_add_die_ranges(&view, &dies.data[i], (uint32_t)dwarf->units.size, &dwarf->unit_ranges))
      PK_PUSH(dwarf->units, (struct unit){.die = dwarf_dieoffset(&dies.data[i]),
                                          .lock = PTHREAD_MUTEX_INITIALIZER});
  pk_range_map_finish(&dwarf->unit_ranges);
  return_handles(dwarf, handles);
}

struct pk_dwarf *pk_dwarf_open(const struct pk_object *object, enum pk_path_style style) {
  struct pk_dwarf *dwarf = PK_NEW(struct pk_dwarf, 1);
  *dwarf = (struct pk_dwarf){
      .line_tables = {.style = style,
                      .code = pk_code_span_of(object),
                      .paths = pk_strpool_new(),
                      .lock = PTHREAD_MUTEX_INITIALIZER},
      .split_lock = PTHREAD_MUTEX_INITIALIZER,
      .split = {.program = object, .skeletons = &dwarf->info},
      .handle_lock = PTHREAD_MUTEX_INITIALIZER,
  };
  const struct pk_object *file = object->debug_file.object;
  if (!file || !pk_has_debug_info(file))
    file = object;
  if (!object->has_section_addresses || pk_warn_of(pk_debug_info_load(&dwarf->info, file, "")))
    return dwarf;
  if (pk_open_alt_file(file, &dwarf->alt_file) &&
      pk_warn_of(pk_debug_info_load(&dwarf->alt_info, dwarf->alt_file.object, "")))
    pk_companion_close(&dwarf->alt_file);
  list_units(dwarf);
  return dwarf;
}

void pk_dwarf_use_package(struct pk_dwarf *dwarf, const char *path) {
  dwarf->split.package_path = path;
}

static void forget_index(struct unit *unit) {
  struct unit_index *index = unit->index;
  if (!index)
    return;
  pk_split_unit_cleanup(&index->split);
  pk_unit_scopes_cleanup(&index->scopes);
  free(index->descriptions.data);
  pk_idmap_cleanup(&index->origins);
  free(index->functions.data);
  free(index);
}

void pk_dwarf_close(struct pk_dwarf *dwarf) {
  if (!dwarf)
    return;
  pk_split_dwarf_report(&dwarf->split);
  PK_FOR_EACH (unit, dwarf->units)
    forget_index(unit);
  PK_FOR_EACH (handles, dwarf->idle_handles) {
    dwarf_end(handles->own);
    dwarf_end(handles->alt);
  }
  free(dwarf->idle_handles.data);
  free(dwarf->units.data);
  pk_range_map_cleanup(&dwarf->unit_ranges);
  pk_line_tables_cleanup(&dwarf->line_tables);
  pk_split_dwarf_cleanup(&dwarf->split);
  pk_debug_info_cleanup(&dwarf->info);
  pk_debug_info_cleanup(&dwarf->alt_info);
  pk_companion_close(&dwarf->alt_file);
  free(dwarf);
}

// One thread's use of a unit, which stays locked until this is cleaned up.
struct visit {
  struct pk_dwarf *dwarf;
  struct unit *unit;
  struct handles handles;
  struct pk_unit_view view;
};

static struct visit visit_unit(struct pk_dwarf *dwarf, struct unit *unit) {
  pthread_mutex_lock(&unit->lock);
  struct visit visit = {.dwarf = dwarf, .unit = unit, .handles = borrow_handles(dwarf)};
  visit.view = (struct pk_unit_view){.handle = visit.handles.own, .code = dwarf->line_tables.code};
  // The entry has been read before.
  if (!dwarf_offdie(visit.handles.own, unit->die, &visit.view.die))
    pk_check_libdw_memory();
  if (!unit->index) {
    unit->index = PK_NEW(struct unit_index, 1);
    unit->index->lines = pk_line_tables_get(&dwarf->line_tables, &dwarf->info, &visit.view.die);
  }
  return visit;
}

static void visit_cleanup(struct visit *visit) {
  return_handles(visit->dwarf, visit->handles);
  pthread_mutex_unlock(&visit->unit->lock);
}

// If the unit is only a skeleton, this turns to its other half.
static void view_entries(struct visit *visit) {
  struct unit_index *index = visit->unit->index;
  if (!index->has_sought_split) {
    pthread_mutex_lock(&visit->dwarf->split_lock);
    index->is_split = pk_split_unit_open(&visit->dwarf->split, &visit->view.die, &index->split);
    pthread_mutex_unlock(&visit->dwarf->split_lock);
    index->has_sought_split = true;
  }
  if (index->is_split) {
    visit->view.split = &index->split;
    visit->view.handle = index->split.handle;
    visit->view.die = index->split.die;
  }
}

// Files are numbered by the unit that holds the attribute, which may be another than the one that
// is visited after link-time optimisation or dwz.
static const char *read_path(struct visit *visit, Dwarf_Attribute *attribute) {
  Dwarf_Word file;
  Dwarf_Die unit;
  if (dwarf_formudata(attribute, &file) != 0)
    return NULL;
  if (visit->view.split || attribute->cu == visit->view.die.cu)
    return pk_line_table_path(visit->unit->index->lines, file);
  if (!dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
    return NULL;
  struct pk_dwarf *dwarf = visit->dwarf;
  bool is_alt = dwarf_cu_getdwarf(attribute->cu) != visit->handles.own;
  return pk_line_table_path(
      pk_line_tables_get(&dwarf->line_tables, is_alt ? &dwarf->alt_info : &dwarf->info, &unit),
      file);
}

// From `this`, through its qualifiers and the pointer.
static uint32_t find_class_line(Dwarf_Die *member) {
  enum { MOST_STEPS = 6 };
  Dwarf_Attribute attribute;
  Dwarf_Die die;
  bool is_found =
      dwarf_formref_die(dwarf_attr_integrate(member, DW_AT_object_pointer, &attribute), &die);
  for (unsigned step = 0; is_found && step < MOST_STEPS; step++) {
    if (dwarf_tag(&die) == DW_TAG_structure_type)
      return (uint32_t)pk_die_number(&die, DW_AT_decl_line);
    is_found = dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &die);
  }
  return 0;
}

static const char *read_name(Dwarf_Die *function) {
  static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
  const char *name = NULL;
  for (size_t i = 0; i < PK_COUNT(names) && !name; i++)
    name = pk_die_string(function, names[i]);
  return name;
}

static struct pk_source_function read_function(struct visit *visit, Dwarf_Die *die) {
  Dwarf_Attribute attribute;
  struct pk_source_function function = {
      .name = read_name(die),
      .path = read_path(visit, dwarf_attr_integrate(die, DW_AT_decl_file, &attribute)),
      .line = (uint32_t)pk_die_number(die, DW_AT_decl_line),
  };
  function.class_line = function.line ? 0 : find_class_line(die);
  return function;
}

static struct description describe_call(struct visit *visit, Dwarf_Die *call) {
  struct unit_index *index = visit->unit->index;
  Dwarf_Attribute attribute;
  Dwarf_Die origin;
  if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin))
    origin = *call;
  uint32_t id = pk_idmap_intern(&index->origins, (uintptr_t)origin.addr);
  if (id == index->functions.size)
    PK_PUSH(index->functions, read_function(visit, &origin));
  return (struct description){
      .function = index->functions.data[id],
      .call = {.path = read_path(visit, dwarf_attr(call, DW_AT_call_file, &attribute)),
               .line = (uint32_t)pk_die_own_number(call, DW_AT_call_line),
               .column = (uint32_t)pk_die_own_number(call, DW_AT_call_column),
               .discriminator = (uint32_t)pk_die_own_number(call, CALL_DISCRIMINATOR)},
  };
}

static struct description describe(struct visit *visit, struct pk_scope *scope) {
  struct unit_index *index = visit->unit->index;
  if (scope->description == PK_NO_ID) {
    Dwarf_Die die;
    struct description description = {0};
    if (!dwarf_offdie(visit->view.handle, scope->die, &die))
      return description;
    if (scope->parent == PK_NO_ID)
      description.function = read_function(visit, &die);
    else
      description = describe_call(visit, &die);
    scope->description = (uint32_t)index->descriptions.size;
    PK_PUSH(index->descriptions, description);
  }
  return index->descriptions.data[scope->description];
}

static struct unit *find_unit(const struct pk_dwarf *dwarf, uint64_t address) {
  uint32_t number = pk_range_map_find(&dwarf->unit_ranges, address);
  return number == PK_NO_ID ? NULL : &dwarf->units.data[number];
}

// Null if no unit holds the address.
static struct pk_line_table *find_line_table(struct pk_dwarf *dwarf, uint64_t address) {
  struct unit *unit = find_unit(dwarf, address);
  if (!unit)
    return NULL;
  PK_AUTO(visit) visit = visit_unit(dwarf, unit);
  return unit->index->lines;
}

struct pk_source_location pk_dwarf_find_line(struct pk_dwarf *dwarf, uint64_t address) {
  struct pk_line_table *table = find_line_table(dwarf, address);
  return table ? pk_line_table_find(table, address) : (struct pk_source_location){0};
}

struct pk_source_location_vector pk_dwarf_find_rows(struct pk_dwarf *dwarf, uint64_t address) {
  struct pk_line_table *table = find_line_table(dwarf, address);
  return table ? pk_line_table_find_rows(table, address) : (struct pk_source_location_vector){0};
}

struct pk_source_frame_vector pk_dwarf_find_frames(struct pk_dwarf *dwarf, uint64_t address) {
  struct pk_source_frame_vector frames = {0};
  struct unit *unit = find_unit(dwarf, address);
  if (!unit)
    return frames;
  PK_AUTO(visit) visit = visit_unit(dwarf, unit);
  view_entries(&visit);
  struct pk_source_location location = pk_line_table_find(unit->index->lines, address);
  uint32_t innermost = PK_NO_ID;
  struct pk_scope *scopes = pk_find_scopes(&unit->index->scopes, &visit.view, address, &innermost);
  if (!scopes && location.path)
    PK_PUSH(frames, (struct pk_source_frame){.location = location});
  for (uint32_t scope = innermost; scopes && scope != PK_NO_ID; scope = scopes[scope].parent) {
    struct description description = describe(&visit, &scopes[scope]);
    PK_PUSH(frames, (struct pk_source_frame){description.function, location});
    location = description.call;
  }
  return frames;
}

struct function_listing {
  struct pk_dwarf *dwarf;
  struct pk_u64_vector *symbols; // by unit: where its function symbols are
  struct pk_function_range_vector ranges;
};

// The symbols tell how deeply a unit must be searched. One without any is searched in full.
static struct pk_error *list_unit_functions(void *context, struct pk_job *job) {
  struct function_listing *listing = context;
  struct pk_function_range_vector *found = job->scratch;
  size_t unit = listing->dwarf->units.size - 1 - job->index;
  PK_AUTO(visit) visit = visit_unit(listing->dwarf, &listing->dwarf->units.data[unit]);
  view_entries(&visit);
  struct pk_unit_scopes *scopes = &visit.unit->index->scopes;
  if (!listing->symbols[unit].size)
    pk_find_unit_function(scopes, &visit.view, UINT64_MAX);
  PK_FOR_EACH (address, listing->symbols[unit])
    pk_find_unit_function(scopes, &visit.view, *address);

  const char *producer = pk_die_string(&visit.view.die, DW_AT_producer);
  PK_AUTO(pk_range_map) ranges = {0};
  found->size = 0;
  PK_FOR_EACH (offset, scopes->function_dies) {
    Dwarf_Die die;
    const char *name = dwarf_offdie(visit.view.handle, *offset, &die) ? read_name(&die) : NULL;
    ranges.added.size = 0;
    if (name && pk_add_die_ranges(&visit.view, &die, 0, &ranges))
      PK_FOR_EACH (range, ranges.added)
        PK_PUSH(*found, (struct pk_function_range){range->start, range->end, name, producer});
  }
  return NULL;
}

static struct pk_error *collect_unit_functions(void *context, struct pk_job *job) {
  struct function_listing *listing = context;
  const struct pk_function_range_vector *found = job->scratch;
  PK_APPEND(listing->ranges, found->data, found->size);
  return NULL;
}

struct pk_function_range_vector pk_dwarf_list_functions(struct pk_dwarf *dwarf, unsigned threads) {
  PK_AUTO_FREE struct pk_u64_vector *symbols = PK_NEW(struct pk_u64_vector, dwarf->units.size);
  PK_FOR_EACH (symbol, dwarf->split.program->symbols) {
    uint32_t unit = pk_range_map_find(&dwarf->unit_ranges, symbol->address);
    if (symbol->type == PK_SYMBOL_FUNCTION && unit != PK_NO_ID)
      PK_PUSH(symbols[unit], symbol->address);
  }
  struct function_listing listing = {.dwarf = dwarf, .symbols = symbols};
  pk_warn_of(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{list_unit_functions, PK_IN_PARALLEL}, {collect_unit_functions, PK_IN_ORDER}},
      .context = &listing,
      .job_count = dwarf->units.size,
      .scratch_size = sizeof(struct pk_function_range_vector),
      .release_scratch = pk_free_cleanup,
      .threads = threads,
  }));
  for (size_t unit = 0; unit < dwarf->units.size; unit++)
    pk_u64_vector_cleanup(&symbols[unit]);
  pk_split_dwarf_report(&dwarf->split);
  return listing.ranges;
}

static void list_unit_lines(struct pk_dwarf *dwarf, struct unit *unit,
                            struct pk_line_start_vector *starts) {
  PK_AUTO(visit) visit = visit_unit(dwarf, unit);
  view_entries(&visit);
  size_t first = starts->size;
  pk_line_table_list(unit->index->lines, starts);
  for (size_t i = first; i < starts->size; i++) {
    uint32_t innermost = 0;
    struct pk_scope *scopes =
        pk_find_scopes(&unit->index->scopes, &visit.view, starts->data[i].address, &innermost);
    if (scopes && innermost)
      starts->data[i].inlined_function = describe(&visit, &scopes[innermost]).function.name;
  }
}

struct pk_line_start_vector pk_dwarf_list_lines(struct pk_dwarf *dwarf) {
  PK_AUTO(pk_line_start_vector) starts = {0};
  for (size_t i = dwarf->units.size; i--;)
    list_unit_lines(dwarf, &dwarf->units.data[i], &starts);
  pk_split_dwarf_report(&dwarf->split);
  PK_AUTO_FREE struct pk_keyed *order = PK_NEW(struct pk_keyed, starts.size);
  for (size_t i = 0; i < starts.size; i++)
    order[i] = (struct pk_keyed){starts.data[i].address, i};
  pk_sort_keyed(order, starts.size);
  struct pk_line_start_vector sorted = {0};
  PK_RESERVE(sorted, starts.size);
  for (size_t i = 0; i < starts.size; i++)
    if (!i || order[i].key != order[i - 1].key)
      PK_PUSH(sorted, starts.data[order[i].value]);
  return sorted;
}
