#include "dictionary.h"

#include "profkit/model/profile.h"

enum { MOST_PARTS = 4 };

void pk_dictionary_cleanup(struct pk_dictionary *dictionary) {
  free(dictionary->entries.data);
  pk_remap_cleanup(&dictionary->numbers);
  pk_strpool_free(dictionary->shortened);
}

void pk_dictionary_add(struct pk_dictionary *dictionary, uint32_t key, struct pk_str text) {
  if (pk_dictionary_number(dictionary, key) != PK_NO_ID)
    return;
  pk_remap_set(&dictionary->numbers, key, 0);
  PK_PUSH(dictionary->entries, (struct pk_dictionary_entry){key, text});
}

static const char *text_of(uint32_t entry, const void *dictionary) {
  return ((const struct pk_dictionary *)dictionary)->entries.data[entry].text.data;
}

static uint32_t *sort_entries(const struct pk_dictionary *dictionary) {
  uint32_t *order = PK_NEW(uint32_t, dictionary->entries.size);
  for (uint32_t entry = 0; entry < dictionary->entries.size; entry++)
    order[entry] = entry;
  pk_sort_ids_by_text(order, dictionary->entries.size, text_of, dictionary);
  return order;
}

// Gives its shorter text to each pending entry whose text no other would get. In the last round,
// the others get a number.
static void shorten_pending(struct pk_dictionary *dictionary, struct pk_id_vector *pending,
                            enum pk_text_kind kind, unsigned parts, bool is_last_round) {
  PK_AUTO(pk_id_vector) candidates = {0};
  PK_AUTO(pk_u64_vector) uses = {0}; // by shortened text
  PK_AUTO(pk_buffer) text = {0};
  PK_FOR_EACH (entry, *pending) {
    text.size = 0;
    pk_put_without_folders(&text, dictionary->entries.data[*entry].text, kind, parts);
    PK_PUSH(candidates, pk_strpool_intern(dictionary->shortened, pk_buffer_str(&text)));
    pk_add_value_at(&uses, PK_LAST(candidates), 1);
    if (is_last_round) {
      pk_put_format(&text, " (#%ju)", (uintmax_t)uses.data[PK_LAST(candidates)]);
      PK_LAST(candidates) = pk_strpool_intern(dictionary->shortened, pk_buffer_str(&text));
    }
  }
  pending->size = 0;
  for (size_t i = 0; i < candidates.size; i++) {
    if (is_last_round || uses.data[candidates.data[i]] == 1)
      dictionary->entries.data[pending->data[i]].text =
          pk_strpool_get(dictionary->shortened, candidates.data[i]);
    else
      pending->data[pending->size++] = pending->data[i];
  }
}

void pk_dictionary_hide_folders(struct pk_dictionary *dictionary, enum pk_text_kind kind) {
  PK_AUTO(pk_id_vector) pending = {0};
  PK_AUTO(pk_buffer) text = {0};
  for (uint32_t entry = 0; entry < dictionary->entries.size; entry++) {
    text.size = 0;
    pk_put_without_folders(&text, dictionary->entries.data[entry].text, kind, 1);
    if (!pk_str_equal(pk_buffer_str(&text), dictionary->entries.data[entry].text))
      PK_PUSH(pending, entry);
  }
  pk_sort_ids_by_text(pending.data, pending.size, text_of, dictionary);
  dictionary->shortened = pk_strpool_new();
  for (unsigned parts = 1; parts <= MOST_PARTS; parts++)
    shorten_pending(dictionary, &pending, kind, parts, false);
  shorten_pending(dictionary, &pending, kind, 1, true);
}

void pk_dictionary_finish(struct pk_dictionary *dictionary) {
  PK_AUTO_FREE uint32_t *order = sort_entries(dictionary);
  PK_AUTO_FREE struct pk_dictionary_entry *unsorted = dictionary->entries.data;
  dictionary->entries.data = PK_NEW(struct pk_dictionary_entry, dictionary->entries.size);
  dictionary->entries.capacity = dictionary->entries.size;
  for (uint32_t number = 0; number < dictionary->entries.size; number++) {
    dictionary->entries.data[number] = unsorted[order[number]];
    pk_remap_set(&dictionary->numbers, unsorted[order[number]].key, number);
  }
}
