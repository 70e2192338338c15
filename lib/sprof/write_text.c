// read_text.c has the syntax.
#include "writers.h"

#include "formats.h"

struct printer {
  const struct pk_sprof *profile;
  struct pk_buffer *out;
  struct pk_sprof_frames callees;
};

static void start_line(struct pk_buffer *out, size_t indent, uint64_t location) {
  pk_put_repeated(out, ' ', indent);
  pk_sprof_put_location(out, location);
  pk_put(out, ": ");
}

static void put_name_and_count(struct printer *printer, const struct pk_sprof_entry *entry) {
  pk_sprof_put_name(printer->out, printer->profile->names, entry->name);
  pk_put_char(printer->out, ':');
  pk_put_u64(printer->out, entry->count);
}

static void put_body_line(struct printer *printer, const struct pk_sprof_entry *line,
                          const struct pk_sprof_entry *end, size_t indent) {
  start_line(printer->out, indent, line->key);
  pk_put_u64(printer->out, line->count);
  pk_sprof_rank_callees(printer->profile->names, line, end, &printer->callees);
  PK_FOR_EACH (callee, printer->callees) {
    pk_put_char(printer->out, ' ');
    put_name_and_count(printer, *callee);
  }
  pk_put_char(printer->out, '\n');
}

// Returns the first vtable count of a later location.
static const struct pk_sprof_entry *put_vtable_line(struct printer *printer,
                                                    const struct pk_sprof_entry *vtable,
                                                    const struct pk_sprof_entry *end,
                                                    size_t indent) {
  start_line(printer->out, indent, vtable->key);
  pk_put(printer->out, "vtables ");
  for (uint64_t key = vtable->key; vtable < end && vtable->key == key; vtable++) {
    put_name_and_count(printer, vtable);
    pk_put_char(printer->out, ' ');
  }
  pk_put_char(printer->out, '\n');
  return vtable;
}

static void put_metadata(struct printer *printer, size_t indent, const char *word, uint64_t value) {
  pk_put_repeated(printer->out, ' ', indent);
  pk_put(printer->out, word);
  pk_put_u64(printer->out, value);
  pk_put_char(printer->out, '\n');
}

// Moves `*at` to the first entry whose key is at least `key`, and says whether it is equal.
static bool seek(const struct pk_sprof_entry **at, const struct pk_sprof_entry *end, uint64_t key) {
  while (*at < end && (*at)->key < key)
    *at += (*at)->span;
  return *at < end && (*at)->key == key;
}

// A vtable line follows the inlinees of its location, or else stands among the body lines.
static void put_frame(struct printer *printer, const struct pk_sprof_entry *frame, size_t indent) {
  const struct pk_sprof_entry *end = frame + frame->span;
  const struct pk_sprof_entry *inlinees = frame + PK_SPROF_FRAME_SIZE;
  seek(&inlinees, end, PK_SPROF_INLINEE);
  const struct pk_sprof_entry *vtables = inlinees;
  seek(&vtables, end, PK_SPROF_VTABLE);

  const struct pk_sprof_entry *vtable = vtables, *site = inlinees;
  for (const struct pk_sprof_entry *line = frame + PK_SPROF_FRAME_SIZE;;) {
    if (line < inlinees && (vtable == end || line->key <= pk_sprof_location_of(vtable))) {
      put_body_line(printer, line, end, indent);
      line += 1 + printer->callees.size;
    } else if (vtable == end) {
      break;
    } else if (seek(&site, vtables, pk_sprof_location_of(vtable) | PK_SPROF_INLINEE)) {
      vtable++;
    } else {
      vtable = put_vtable_line(printer, vtable, end, indent);
    }
  }

  vtable = vtables;
  for (const struct pk_sprof_entry *inlinee = inlinees, *next; inlinee < vtables; inlinee = next) {
    start_line(printer->out, indent, inlinee->key);
    if (printer->profile->traits.is_md5)
      pk_put(printer->out, PK_SPROF_HASH_PREFIX);
    put_name_and_count(printer, inlinee);
    pk_put_char(printer->out, '\n');
    put_frame(printer, inlinee, indent + 1);
    next = inlinee + inlinee->span;
    if (next < end && next->key != inlinee->key &&
        seek(&vtable, end, pk_sprof_location_of(inlinee) | PK_SPROF_VTABLE))
      put_vtable_line(printer, vtable, end, indent);
  }

  if (printer->profile->traits.is_probe_based)
    put_metadata(printer, indent, "!CFGChecksum: ", PK_SPROF_DETAILS(frame).checksum);
  if (PK_SPROF_DETAILS(frame).attributes)
    put_metadata(printer, indent, "!Attributes: ", PK_SPROF_DETAILS(frame).attributes);
}

static void put_function(const void *context, size_t item, struct pk_buffer *out) {
  const struct pk_sprof_content *content = context;
  const struct pk_sprof_entry *frame = content->frames.data[item];
  bool is_context = content->profile->traits.is_context_sensitive;
  pk_put(out, is_context ? "[" : "");
  pk_sprof_put_key(out, content->profile->names, is_context, frame->key);
  pk_put(out, is_context ? "]:" : ":");
  pk_put_u64(out, frame->count);
  pk_put_char(out, ':');
  pk_put_u64(out, PK_SPROF_DETAILS(frame).head);
  pk_put_char(out, '\n');
  struct printer printer = {content->profile, out};
  put_frame(&printer, frame, 1);
  pk_sprof_frames_cleanup(&printer.callees);
}

static bool has_count_inside(struct pk_str name) {
  for (const char *at = name.data; (at = strchr(at, ':'));) {
    size_t digits = strspn(++at, "0123456789");
    if (digits && pk_is_blank(at[digits]))
      return true;
  }
  return false;
}

// Text has no way to quote a name.
static bool reads_back(struct pk_str name, unsigned roles) {
  char first = name.data[0];
  if (pk_is_blank(first) || pk_str_contains(name, PK_STR("\n")))
    return false;
  if (roles & PK_SPROF_AS_FUNCTION && (first == '#' || first == '['))
    return false;
  if (roles & PK_SPROF_AS_INLINEE &&
      (pk_is_digit(first) || pk_str_starts_with(name, PK_STR("vtables "))))
    return false;
  if (roles & (PK_SPROF_AS_CALLEE | PK_SPROF_AS_VTABLE) && (!name.size || has_count_inside(name)))
    return false;
  return !(roles & (PK_SPROF_AS_CALLER | PK_SPROF_AS_LEAF)) ||
         (name.size && !pk_str_contains(name, PK_STR(" @ ")));
}

struct pk_error *pk_sprof_write_text(const struct pk_sprof_content *content,
                                     struct pk_output *output) {
  struct pk_str refused = {0};
  for (uint32_t id = 0; id < content->name_count; id++) {
    struct pk_str name = pk_sprof_name(content->profile->names, id);
    if (content->roles[id] && !pk_sprof_is_hash(name) && !reads_back(name, content->roles[id]) &&
        (!refused.data || pk_str_compare(name, refused) < 0))
      refused = name;
  }
  if (refused.data)
    return pk_error_new("the name '%.*s' would be misread in a text profile; write extbinary",
                        PK_EXCERPT(refused));
  return pk_output_items(output, content->frames.size, put_function, content,
                         content->options->threads);
}
