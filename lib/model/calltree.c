#include "profkit/model/calltree.h"

static void place(struct pk_calltree *tree, uint32_t node, uint64_t hash) {
  size_t at = hash & tree->mask;
  while (tree->slots[at].id_plus_one)
    at = (at + 1) & tree->mask;
  tree->slots[at] = (struct pk_idmap_slot){tree->nodes.data[node], node + 1};
}

void pk_calltree_extend_hashes(const struct pk_calltree *tree, struct pk_u64_vector *hashes) {
  PK_RESERVE(*hashes, tree->nodes.size - hashes->size);
  for (uint32_t node = (uint32_t)hashes->size; node < tree->nodes.size; node++) {
    uint32_t parent = pk_calltree_parent(tree, node);
    uint64_t above = parent == PK_NO_ID ? pk_root_path(pk_calltree_root_set(tree, node)).hash
                                        : hashes->data[parent];
    hashes->data[hashes->size++] = pk_path_hash_push(above, pk_calltree_name(tree, node));
  }
}

static void grow(struct pk_calltree *tree) {
  if (tree->nodes.size >= INT32_MAX)
    pk_out_of_memory();
  free(tree->slots);
  tree->mask = tree->mask < 1 << 16 ? 4 * tree->mask + 3 : 2 * tree->mask + 1;
  tree->slots = pk_alloc_table(tree->mask + 1, sizeof *tree->slots);
  PK_AUTO(pk_u64_vector) hashes = {0};
  pk_calltree_extend_hashes(tree, &hashes);
  for (uint32_t node = 0; node < tree->nodes.size; node++)
    place(tree, node, hashes.data[node]);
}

uint32_t pk_calltree_add(struct pk_calltree *tree, uint64_t parent_and_name, uint64_t hash) {
  if (2 * tree->nodes.size >= tree->mask)
    grow(tree);
  uint32_t node = (uint32_t)tree->nodes.size;
  PK_PUSH(tree->nodes, parent_and_name);
  place(tree, node, hash);
  return node;
}

void pk_calltree_cleanup(struct pk_calltree *tree) {
  free(tree->nodes.data);
  free(tree->slots);
}
