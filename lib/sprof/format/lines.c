#include "lines.h"

// Moves `*at` to the first entry whose key is at least `key`, and says whether it is equal.
static bool seek(const struct pk_sprof_entry **at, const struct pk_sprof_entry *end, uint64_t key) {
  while (*at < end && (*at)->key < key)
    *at += (*at)->span;
  return *at < end && (*at)->key == key;
}

struct pk_sprof_lines pk_sprof_lines_start(const struct pk_sprof_entry *frame) {
  struct pk_sprof_lines lines = {.next = frame + PK_SPROF_FRAME_SIZE, .end = frame + frame->span};
  lines.inlinees = lines.next;
  seek(&lines.inlinees, lines.end, PK_SPROF_INLINEE);
  lines.vtables = lines.site = lines.inlinees;
  seek(&lines.vtables, lines.end, PK_SPROF_VTABLE);
  lines.body_vtable = lines.inlinee_vtable = lines.vtables;
  return lines;
}

// Takes the entries from `*at` up to the first with a key above `last_key`.
static bool take(const struct pk_sprof_entry **at, const struct pk_sprof_entry *end,
                 uint64_t last_key, struct pk_sprof_line *line) {
  line->entry = *at;
  seek(at, end, last_key + 1);
  line->end = *at;
  return true;
}

bool pk_sprof_next_line(struct pk_sprof_lines *lines, struct pk_sprof_line *line) {
  const struct pk_sprof_entry *end = lines->end, **vtable = &lines->body_vtable;
  while (*vtable < end &&
         seek(&lines->site, lines->vtables, pk_sprof_location_of(*vtable) | PK_SPROF_INLINEE))
    ++*vtable;
  if (lines->next < lines->inlinees &&
      (*vtable == end || lines->next->key <= pk_sprof_location_of(*vtable)))
    return take(&lines->next, end, lines->next->key | PK_SPROF_CALLEE, line);
  if (*vtable < end)
    return take(vtable, end, (*vtable)->key, line);

  uint64_t site = lines->finished_site, vtable_key = site - PK_SPROF_INLINEE + PK_SPROF_VTABLE;
  lines->finished_site = 0;
  if (site && seek(&lines->inlinee_vtable, end, vtable_key))
    return take(&lines->inlinee_vtable, end, vtable_key, line);
  if (lines->next == lines->vtables)
    return false;
  *line = (struct pk_sprof_line){lines->next, lines->next + lines->next->span};
  lines->next = line->end;
  if (lines->next < end && lines->next->key != line->entry->key)
    lines->finished_site = line->entry->key;
  return true;
}
