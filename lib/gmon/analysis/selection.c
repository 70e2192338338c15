#include "profkit/gmon/analysis/selection.h"

#include "profkit/gmon/read/demangle.h"
#include "profkit/object/source_path.h"
#include "profkit/support/base/diagnostics.h"

struct matcher {
  struct pk_gmon_symbols *symbols;
  struct pk_str *demangled; // by symbol; made on first use
  struct pk_arena names;
};

static void matcher_cleanup(struct matcher *matcher) {
  free(matcher->demangled);
  pk_arena_cleanup(&matcher->names);
}

static void demangle_all(struct matcher *matcher) {
  const struct pk_gmon_symbols *symbols = matcher->symbols;
  matcher->demangled = PK_NEW(struct pk_str, symbols->size);
  for (size_t i = 0; i < symbols->size; i++) {
    if (i && symbols->data[i].name == symbols->data[i - 1].name) {
      matcher->demangled[i] = matcher->demangled[i - 1];
      continue;
    }
    PK_AUTO_FREE char *text =
        pk_gmon_display_name(symbols->object, symbols->data[i].name, PK_DEMANGLE_AUTO);
    matcher->demangled[i] = text ? pk_arena_copy(&matcher->names, pk_str_of(text)) : PK_STR("");
  }
}

// A demangled name may be given without its parameters, and a template without its return type.
static bool matches_demangled(struct pk_str full, struct pk_str name) {
  for (const char *at = full.data;
       (at = memmem(at, (size_t)(pk_str_end(full) - at), name.data, name.size)); at++) {
    const char *end = at + name.size;
    bool starts =
        at == full.data || (at[-1] == ' ' && !memchr(full.data, '(', (size_t)(at - full.data)) &&
                            !memchr(full.data, '<', (size_t)(at - full.data)));
    if (starts && (!*end || *end == '(' || strncmp(end, " [clone ", 8) == 0))
      return true;
  }
  return false;
}

static bool matches_name(struct matcher *matcher, size_t symbol, struct pk_str name) {
  if (pk_str_equal(pk_str_of(matcher->symbols->data[symbol].name), name))
    return true;
  if (!matcher->demangled)
    demangle_all(matcher);
  return matches_demangled(matcher->demangled[symbol], name);
}

static bool matches_file(const char *path, struct pk_str file) {
  size_t size = path ? strlen(path) : 0;
  if (size < file.size || (size > file.size && !pk_is_path_separator(path[size - file.size - 1])))
    return false;
  for (size_t i = 0; i < file.size; i++) {
    char own = path[size - file.size + i];
    if (own != file.data[i] && !(pk_is_path_separator(own) && pk_is_path_separator(file.data[i])))
      return false;
  }
  return true;
}

// An empty `file` or `name` matches every symbol. A name that is a number is a line.
static bool mark_matches(struct matcher *matcher, struct pk_str file, struct pk_str name,
                         bool *matches) {
  uint64_t line = 0;
  if (pk_parse_u64(name, &line))
    name.size = 0;
  bool has_any = false;
  for (size_t i = 0; i < matcher->symbols->size; i++) {
    matches[i] = (!name.size || matches_name(matcher, i, name)) &&
                 (!file.size || matches_file(pk_gmon_locate(matcher->symbols, i)->path, file)) &&
                 (!line || pk_gmon_locate(matcher->symbols, i)->line == line);
    has_any |= matches[i];
  }
  return has_any;
}

// The whole text is tried as a name first, since names hold dots and colons too.
static bool find_matches(struct matcher *matcher, struct pk_str text, bool *matches) {
  if (mark_matches(matcher, PK_STR(""), text, matches))
    return true;
  // The file ends at the last colon that is neither half of `::` nor that of a drive, as in `C:/`.
  for (size_t i = text.size; i--;)
    if (text.data[i] == ':' && (!i || text.data[i - 1] != ':') &&
        (i + 1 == text.size ||
         (text.data[i + 1] != ':' && !pk_is_path_separator(text.data[i + 1]))))
      return mark_matches(matcher, (struct pk_str){text.data, i}, pk_str_skip(text, i + 1),
                          matches);
  return pk_str_contains(text, PK_STR(".")) && mark_matches(matcher, text, PK_STR(""), matches);
}

// A slash may also be part of a path or an operator, so each is tried.
static bool add_arc_rule(struct matcher *matcher, const struct pk_gmon_spec *spec,
                         struct pk_gmon_selection *selection) {
  size_t count = selection->symbol_count;
  struct pk_gmon_arc_rule rule = {PK_NEW(bool, count), PK_NEW(bool, count), spec->excludes};
  bool has_match = false;
  for (const char *slash = spec->text; !has_match && (slash = strchr(slash, '/')); slash++)
    has_match = find_matches(matcher, pk_str_between(spec->text, slash), rule.callers) &&
                find_matches(matcher, pk_str_of(slash + 1), rule.callees);
  if (!has_match) {
    free(rule.callers);
    free(rule.callees);
    return false;
  }
  PK_PUSH(selection->arc_rules, rule);
  selection->restricted |= spec->excludes ? 0 : 1U << PK_GMON_ARCS;
  return true;
}

static bool apply_spec(struct matcher *matcher, const struct pk_gmon_spec *spec,
                       struct pk_gmon_selection *selection) {
  if ((spec->list == PK_GMON_ARCS || spec->list == PK_GMON_GRAPH) &&
      add_arc_rule(matcher, spec, selection))
    return true;
  PK_AUTO_FREE bool *matches = PK_NEW(bool, selection->symbol_count);
  if (spec->list == PK_GMON_ARCS || !find_matches(matcher, pk_str_of(spec->text), matches))
    return false;
  uint8_t bit = (uint8_t)(1 << spec->list);
  for (size_t i = 0; i < selection->symbol_count; i++) {
    if (!matches[i])
      continue;
    if (spec->excludes)
      selection->marks.data[i].excluded |= bit;
    else
      selection->marks.data[i].included |= bit;
  }
  selection->restricted |= spec->excludes ? 0 : bit;
  return true;
}

static bool is_profiler_routine(const char *name) {
  static const char *const routines[] = {"mcount",        "_mcount",           "__mcount",
                                         "_gprof_mcount", "__mcount_internal", "__mcleanup"};
  for (size_t i = 0; i < PK_COUNT(routines) && name[strspn(name, "_")] <= 'm'; i++)
    if (strcmp(name, routines[i]) == 0)
      return true;
  return false;
}

struct pk_error *pk_gmon_select(struct pk_gmon_symbols *symbols,
                                const struct pk_gmon_spec_vector *specs,
                                struct pk_gmon_selection *selection) {
  selection->symbol_count = symbols->size;
  PK_GROW_TO(selection->marks, symbols->size - 1);
  for (size_t i = 0; i < symbols->size; i++)
    if (is_profiler_routine(pk_object_source_name(symbols->object, symbols->data[i].name)))
      selection->marks.data[i].excluded =
          1 << PK_GMON_FLAT | 1 << PK_GMON_GRAPH | 1 << PK_GMON_TIME;
  PK_AUTO(matcher) matcher = {symbols};
  PK_FOR_EACH (spec, *specs) {
    if (apply_spec(&matcher, spec, selection))
      continue;
    const char *form = spec->list == PK_GMON_ARCS ? " as FROM/TO" : "";
    if (!spec->excludes)
      return pk_error_new("'%s' matches no symbol of %s", spec->text, symbols->object->input->name);
    pk_warn("'%s' matches no symbol of %s%s", spec->text, symbols->object->input->name, form);
  }
  return NULL;
}

void pk_gmon_select_joint_row(struct pk_gmon_selection *selection,
                              const struct pk_gmon_symbols *symbols, uint32_t row, size_t first,
                              size_t last) {
  unsigned includable = selection->restricted & ~(1U << PK_GMON_ARCS);
  struct pk_gmon_marks joint = selection->marks.data[first];
  // The loop stops once no further symbol can change the result.
  for (size_t i = first + 1; i <= last && (joint.excluded || joint.included != includable); i++) {
    if (symbols->data[i].end == symbols->data[i].address)
      continue;
    joint.included |= selection->marks.data[i].included;
    joint.excluded &= selection->marks.data[i].excluded;
  }
  PK_GROW_TO(selection->marks, row);
  selection->marks.data[row] = joint;
}

void pk_gmon_selection_cleanup(struct pk_gmon_selection *selection) {
  free(selection->marks.data);
  PK_FOR_EACH (rule, selection->arc_rules) {
    free(rule->callers);
    free(rule->callees);
  }
  free(selection->arc_rules.data);
}

bool pk_gmon_is_arc_selected(const struct pk_gmon_selection *selection, size_t caller,
                             size_t callee) {
  bool is_out = selection->restricted >> PK_GMON_ARCS & 1;
  PK_FOR_EACH (rule, selection->arc_rules) {
    if (PK_MAX(caller, callee) >= selection->symbol_count || !rule->callers[caller] ||
        !rule->callees[callee])
      continue;
    if (!rule->excludes)
      return true;
    is_out = true;
  }
  return !is_out;
}
