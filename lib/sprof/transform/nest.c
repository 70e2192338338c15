// Each context becomes an inlinee of its caller's context, the deepest first. One whose caller has
// no frame is added to the top-level frame of its function.
#include "layout.h"

#include "profkit/support/base/sort.h"

struct child {
  uint64_t parent; // its key
  uint64_t location;
  struct pk_sprof_entry *frame;
};

struct nester {
  struct pk_sprof *profile;
  bool keeps_base_profiles;
  PK_VECTOR(struct child) children; // of the depth at hand
  PK_VECTOR(struct pk_sprof_call) calls;
  struct pk_id_vector heights; // by key: how deep its frame's inlinees go
  struct pk_sprof_batch parents, bases;
};

static void nester_cleanup(struct nester *nester) {
  free(nester->children.data);
  free(nester->calls.data);
  free(nester->heights.data);
  pk_sprof_batch_cleanup(&nester->parents);
  pk_sprof_batch_cleanup(&nester->bases);
}

static uint32_t measure_height(const struct pk_sprof_entry *frame) {
  uint32_t height = 0;
  PK_SPROF_FOR_EACH (child, frame) {
    uint32_t below = child->span > 1 ? measure_height(child) + 1 : 0;
    height = PK_MAX(height, below);
  }
  return height;
}

// Takes the frame out of the profile.
static void find_parent(struct nester *nester, uint32_t key) {
  struct pk_sprof *profile = nester->profile;
  struct child child = {.frame = profile->by_key.data[key]};
  profile->by_key.data[key] = NULL;
  struct pk_sprof_context context = pk_sprof_context(profile->names, key);
  bool has_parent = context.size > 1;
  if (has_parent) {
    nester->calls.size = 0;
    PK_APPEND(nester->calls, context.data, context.size - 1);
    struct pk_sprof_call *caller = &PK_LAST(nester->calls);
    child.location = pk_sprof_location(caller->line, caller->discriminator);
    *caller = (struct pk_sprof_call){.name = caller->name};
    child.parent = pk_sprof_intern_context(profile->names, nester->calls.data, nester->calls.size);
    has_parent = pk_sprof_find(profile, child.parent);
  }
  if (!has_parent || nester->keeps_base_profiles)
    pk_sprof_batch_add(&nester->bases, child.frame, child.frame->name);
  if (!has_parent) {
    pk_sprof_free_frame(profile, child.frame);
    return;
  }
  uint32_t *height = &nester->heights.data[child.parent];
  *height = PK_MAX(*height, nester->heights.data[key] + 1);
  PK_PUSH(nester->children, child);
}

// Gives the order in which a frame's callees stand.
static int compare_children(const void *a_address, const void *b_address) {
  const struct child *a = a_address, *b = b_address;
  return a->parent != b->parent       ? PK_COMPARE(a->parent, b->parent)
         : a->location != b->location ? PK_COMPARE(a->location, b->location)
                                      : PK_COMPARE(a->frame->name, b->frame->name);
}

// Copies a body line without the calls to the children at its location, and returns their count. A
// line that has nothing left goes.
static uint64_t copy_line(struct pk_sprof_entries *entries, const struct pk_sprof_entry *line,
                          const struct pk_sprof_entry *frame_end, const struct child *child,
                          const struct child *end) {
  size_t copy = entries->size;
  bool has_child = child < end && child->location == line->key;
  uint64_t left = line->count;
  PK_PUSH(*entries, *line);
  for (const struct pk_sprof_entry *callee = line + 1;
       callee < frame_end && pk_sprof_kind(callee) == PK_SPROF_CALLEE; callee++) {
    while (child < end && child->location == line->key && child->frame->name < callee->name)
      child++;
    if (child < end && child->location == line->key && child->frame->name == callee->name)
      left -= PK_MIN(left, callee->count);
    else
      PK_PUSH(*entries, *callee);
  }
  entries->data[copy].count = left;
  if (has_child && !left)
    entries->size = copy;
  return line->count - left;
}

static void adopt(struct nester *nester, const struct child *first, const struct child *end) {
  struct pk_sprof_entries *entries = &nester->parents.entries;
  struct pk_sprof_entry **slot = &nester->profile->by_key.data[first->parent];
  const struct pk_sprof_entry *parent = *slot;
  size_t frame = entries->size;
  PK_APPEND(*entries, parent, PK_SPROF_FRAME_SIZE);
  uint64_t removed = 0, total = parent->count;
  const struct child *next = first;
  PK_SPROF_FOR_EACH (entry, parent) {
    while (next < end && next->location < entry->key)
      next++;
    if (pk_sprof_kind(entry) == PK_SPROF_BODY)
      removed = pk_add_capped(removed, copy_line(entries, entry, parent + parent->span, next, end));
    else if (pk_sprof_kind(entry) != PK_SPROF_CALLEE)
      PK_APPEND(*entries, entry, entry->span);
  }
  for (const struct child *child = first; child < end; child++) {
    child->frame->key = child->location | PK_SPROF_INLINEE;
    PK_SPROF_DETAILS(child->frame).head = 0;
    if (nester->keeps_base_profiles)
      PK_SPROF_DETAILS(child->frame).attributes |= PK_SPROF_ALSO_IN_BASE;
    PK_APPEND(*entries, child->frame, child->frame->span);
    total = pk_add_capped(total, child->frame->count);
    pk_sprof_free_frame(nester->profile, child->frame);
  }
  entries->data[frame].count = total - PK_MIN(total, removed);
  pk_sprof_close_frame(entries, frame);
  PK_PUSH(nester->parents.functions, (struct pk_sprof_function){frame, .is_disordered = true});
  pk_sprof_free_frame(nester->profile, *slot);
  *slot = NULL;
}

static void adopt_all(struct nester *nester) {
  if (!nester->children.size)
    return;
  const struct child *end = nester->children.data + nester->children.size;
  qsort(nester->children.data, nester->children.size, sizeof *end, compare_children);
  pk_sprof_batch_clear(&nester->parents, nester->profile->names);
  nester->parents.traits = nester->profile->traits;
  for (const struct child *first = nester->children.data, *next = first; first < end;
       first = next) {
    while (next < end && next->parent == first->parent)
      next++;
    adopt(nester, first, next);
  }
  nester->children.size = 0;
  pk_sprof_refold(nester->profile, &nester->parents);
}

struct pk_error *pk_sprof_nest(struct pk_sprof *profile, bool keeps_base_profiles) {
  PK_AUTO(nester) nester = {profile, keeps_base_profiles, .bases.names = profile->names};
  PK_GROW_TO(nester.heights, profile->by_key.size);
  PK_AUTO_VECTOR(struct pk_keyed) by_depth = {0};
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  PK_FOR_EACH (frame, frames) {
    uint32_t key = (uint32_t)(*frame)->key;
    nester.heights.data[key] = measure_height(*frame);
    PK_PUSH(by_depth, (struct pk_keyed){pk_sprof_context(profile->names, key).size, key});
  }
  pk_sort_keyed(by_depth.data, by_depth.size);

  for (size_t i = by_depth.size; i--;) {
    if (nester.heights.data[by_depth.data[i].value] >= PK_SPROF_MAX_DEPTH) {
      PK_FOR_EACH (child, nester.children)
        pk_sprof_free_frame(profile, child->frame);
      return pk_error_new("nesting would go more than %d levels deep", PK_SPROF_MAX_DEPTH);
    }
    find_parent(&nester, (uint32_t)by_depth.data[i].value);
    if (!i || by_depth.data[i - 1].key != by_depth.data[i].key)
      adopt_all(&nester);
  }

  // The shortest context comes first, so that its checksum and attributes count.
  struct pk_sprof_function *bases = nester.bases.functions.data;
  for (size_t low = 0, high = nester.bases.functions.size; low + 1 < high; low++) {
    struct pk_sprof_function function = bases[low];
    bases[low] = bases[--high];
    bases[high] = function;
  }
  pk_sprof_clear_frames(profile);
  profile->traits.is_context_sensitive = false;
  pk_sprof_refold(profile, &nester.bases);
  return NULL;
}
