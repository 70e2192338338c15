// The names of a page's functions, files or modules. They are numbered in the order of the text
// that is shown, which does not depend on the order of reading. Memory: those texts.
#ifndef PROFKIT_LIB_EXPORT_HTML_DICTIONARY_H
#define PROFKIT_LIB_EXPORT_HTML_DICTIONARY_H

#include "../paths.h"
#include "profkit/model/functions.h"
#include "profkit/support/io/output.h"

struct pk_dictionary_entry {
  uint32_t key;
  struct pk_str text;
};

// All zeros is empty. Add the entries, and then finish.
struct pk_dictionary {
  PK_VECTOR(struct pk_dictionary_entry) entries; // in the end, by number
  struct pk_remap numbers;                       // by key
  struct pk_strpool *shortened;
};

void pk_dictionary_cleanup(struct pk_dictionary *dictionary);

// Unless the key is there already. The text is borrowed, and ends in a NUL.
void pk_dictionary_add(struct pk_dictionary *dictionary, uint32_t key, struct pk_str text);

// Shortens absolute paths, as far as leaves the texts distinct. Call it before finishing.
void pk_dictionary_hide_folders(struct pk_dictionary *dictionary, enum pk_text_kind kind);
void pk_dictionary_finish(struct pk_dictionary *dictionary);

static inline uint32_t pk_dictionary_number(const struct pk_dictionary *dictionary, uint32_t key) {
  return pk_remap_get(&dictionary->numbers, key);
}

#endif
