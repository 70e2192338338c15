#include "name_index.h"

#include "profkit/support/base/cxx_name.h"

#include <fnmatch.h>

#define GLOB_SIGNS "*?[\\"

static void add_form(struct pk_name_index *index, uint32_t function, struct pk_str text) {
  pk_put_str(&index->texts, text);
  pk_put_char(&index->texts, 0);
  PK_PUSH(index->by_text, (uint32_t)index->ends.size);
  PK_PUSH(index->ends, (struct pk_keyed){index->texts.size, function});
}

static const char *text_of(uint32_t form, const void *context) {
  const struct pk_name_index *index = context;
  return index->texts.data + (form ? index->ends.data[form - 1].key : 0);
}

struct pk_name_index pk_name_index_build(const struct pk_functions *functions,
                                         const struct pk_id_vector *ids) {
  struct pk_name_index index = {functions};
  PK_FOR_EACH (id, *ids) {
    struct pk_str forms[PK_CXX_NAME_FORMS];
    size_t count = pk_cxx_name_forms(pk_function_name(functions, *id), forms);
    for (size_t i = 0; i < count; i++)
      add_form(&index, *id, forms[i]);
    if (functions->data[*id].label != functions->data[*id].name)
      add_form(&index, *id, pk_function_label(functions, *id));
  }
  pk_sort_ids_by_text(index.by_text.data, index.by_text.size, text_of, &index);
  return index;
}

void pk_name_index_cleanup(struct pk_name_index *index) {
  pk_buffer_cleanup(&index->texts);
  free(index->ends.data);
  pk_id_vector_cleanup(&index->by_text);
}

static void find_equal(const struct pk_name_index *index, const char *text,
                       struct pk_id_vector *found) {
  const struct pk_id_vector *forms = &index->by_text;
  size_t first = 0;
  for (size_t end = forms->size; first < end;) {
    size_t middle = (first + end) / 2;
    if (strcmp(text_of(forms->data[middle], index), text) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  for (; first < forms->size && strcmp(text_of(forms->data[first], index), text) == 0; first++)
    PK_PUSH(*found, (uint32_t)index->ends.data[forms->data[first]].value);
}

// The longest text that every match holds. Brackets and escapes end the search for it.
static struct pk_str find_literal(const char *glob) {
  struct pk_str longest = {glob};
  for (const char *at = glob;; at++) {
    size_t size = strcspn(at, GLOB_SIGNS);
    if (size > longest.size)
      longest = (struct pk_str){at, size};
    at += size;
    if (*at != '*' && *at != '?')
      return longest;
  }
}

// One search of all texts for a part of the glob is much faster than trying it on each.
static void find_matches(const struct pk_name_index *index, const char *glob,
                         struct pk_id_vector *found) {
  struct pk_str literal = find_literal(glob), texts = pk_buffer_str(&index->texts);
  for (size_t at = 0; at < texts.size;) {
    const char *hit = memmem(texts.data + at, texts.size - at, literal.data, literal.size);
    if (!hit)
      break;
    size_t form =
        pk_count_keys_up_to(index->ends.data, index->ends.size, (size_t)(hit - texts.data));
    if (fnmatch(glob, text_of((uint32_t)form, index), 0) == 0)
      PK_PUSH(*found, (uint32_t)index->ends.data[form].value);
    at = index->ends.data[form].key;
  }
}

struct pk_id_vector pk_name_index_find(const struct pk_name_index *index, const char *pattern,
                                       bool *is_glob) {
  struct pk_id_vector found = {0};
  find_equal(index, pattern, &found);
  *is_glob = !found.size && strpbrk(pattern, GLOB_SIGNS);
  if (*is_glob)
    find_matches(index, pattern, &found);
  size_t count = 0;
  for (size_t i = 0; i < found.size; i++)
    if (!count || found.data[i] != found.data[count - 1])
      found.data[count++] = found.data[i];
  found.size = count;
  pk_sort_ids(found.data, found.size, pk_functions_compare, index->functions);
  return found;
}
