#include "profkit/support/base/cxx_name.h"

#include "profkit/support/base/escape.h"

#include <ctype.h>

struct pk_str pk_drop_last_group(struct pk_str name) {
  static const char pairs[] = "()<>[]";
  const char *closing = name.size ? memchr(pairs, pk_str_end(name)[-1], sizeof pairs - 1) : NULL;
  if (!closing || (closing - pairs) % 2 == 0)
    return name;
  for (size_t at = name.size, depth = 0; at--;) {
    depth += name.data[at] == closing[0];
    if (name.data[at] == closing[-1] && !--depth)
      return (struct pk_str){name.data, at};
  }
  return name;
}

static struct pk_str drop_return_type(struct pk_str name) {
  const char *start = name.data;
  int depth = 0;
  for (const char *at = name.data; at < pk_str_end(name); at++) {
    depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    start = *at == ' ' && !depth ? at + 1 : start;
  }
  return pk_str_between(start, pk_str_end(name));
}

size_t pk_cxx_name_forms(struct pk_str name, struct pk_str forms[PK_CXX_NAME_FORMS]) {
  size_t count = 0;
  forms[count++] = name;
  if (!memchr(name.data, ')', name.size))
    return count;
  name = pk_str_trim(name);
  pk_str_drop_suffix(&name, " (.kd)");
  const char *closing = memrchr(name.data, ')', name.size);
  struct pk_str bare = closing ? pk_drop_last_group(pk_str_between(name.data, closing + 1)) : name;
  if (!bare.size) // as in `(anonymous namespace)::table`
    bare = name;
  forms[count++] = bare;
  if (!pk_str_ends_with(bare, ">"))
    return count;
  forms[count++] = drop_return_type(bare);
  bare = pk_drop_last_group(bare);
  if (bare.size) {
    forms[count++] = bare;
    forms[count++] = drop_return_type(bare);
  }
  return count;
}

static bool is_word_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

// The size of the () or <> group that the text starts with, or 0 if it is not closed. Between
// parentheses, angle brackets may be operators.
static size_t measure_group(struct pk_str text) {
  size_t parentheses = 0, angles = 0;
  for (size_t at = 0; at < text.size; at++) {
    char c = text.data[at];
    if (c == '(')
      parentheses++;
    else if (c == ')' && parentheses)
      parentheses--;
    else if (c == '<' && !parentheses)
      angles++;
    else if (c == '>' && !parentheses && text.data[at - 1] != '-')
      angles--;
    if (!parentheses && !angles)
      return at + 1;
  }
  return 0;
}

// The size of the first of the words that the text starts with, or 0.
static size_t measure_prefix(struct pk_str text, const char *const *words) {
  for (; *words; words++)
    if (pk_str_starts_with(text, pk_str_of(*words)))
      return strlen(*words);
  return 0;
}

// The size of an operator's name whose brackets or blanks would mislead, or 0.
static size_t measure_operator(struct pk_str text) {
  static const char *const names[] = {"operator()", "operator<=>", "operator<<", "operator< ",
                                      "operator<",  "operator ",   NULL};
  size_t size = measure_prefix(text, names);
  // In `operator<<int>`, the second bracket opens the template arguments.
  bool is_less_than = pk_str_starts_with(text, PK_STR("operator<<")) && size < text.size &&
                      is_word_character(text.data[size]);
  return size - is_less_than;
}

static size_t measure_qualifiers(struct pk_str text) {
  static const char *const qualifiers[] = {" const", " volatile", " &&", " &", NULL};
  size_t size = 0;
  for (size_t more; (more = measure_prefix(pk_str_skip(text, size), qualifiers));)
    size += more;
  return size;
}

bool pk_cxx_name_has_parameters(struct pk_str name) {
  const char *closing = memrchr(name.data, ')', name.size);
  if (!closing)
    return false;
  struct pk_str tail = pk_str_between(closing + 1, pk_str_end(name));
  struct pk_str head = pk_drop_last_group(pk_str_between(name.data, closing + 1));
  return measure_qualifiers(tail) == tail.size && head.size &&
         !strchr(" .:", pk_str_end(head)[-1]) && !pk_str_equal(head, PK_STR("operator")) &&
         !pk_str_ends_with(head, "::operator");
}

struct piece {
  struct pk_str text;
  unsigned part; // 0 for what belongs to the name itself
};

// The group of parameters or template arguments at this place, or else a few other bytes.
static struct piece piece_at(struct pk_str name, size_t at) {
  struct pk_str rest = pk_str_skip(name, at);
  char c = rest.data[0], before = (char)(at ? name.data[at - 1] : ' ');
  size_t size = c == 'o' && !is_word_character(before) ? measure_operator(rest) : 0;
  unsigned part = 0;
  if (!size && (c == '(' || c == '<')) {
    size = measure_group(rest);
    if (!size)
      size = rest.size;
    else if (!strchr(" .:", before))
      part = c == '(' ? PK_CXX_PARAMETERS : PK_CXX_TEMPLATE_ARGUMENTS;
  }
  return (struct piece){{rest.data, PK_MAX(size, 1)}, part};
}

// Only a template's name has a return type, which ends at the last blank before its parameters.
void pk_put_short_name(struct pk_buffer *out, struct pk_str name, unsigned kept_parts) {
  size_t start = out->size, after_blank = start;
  bool follows_template = false;
  for (size_t at = 0; at < name.size;) {
    struct piece piece = piece_at(name, at);
    if (piece.part == PK_CXX_PARAMETERS) {
      piece.text.size += measure_qualifiers(pk_str_skip(name, at + piece.text.size));
      if (follows_template && after_blank > start) {
        memmove(out->data + start, out->data + after_blank, out->size - after_blank);
        out->size -= after_blank - start;
      }
      after_blank = start;
    }
    if (!piece.part || piece.part & kept_parts)
      pk_put_str(out, piece.text);
    after_blank = name.data[at] == ' ' ? out->size : after_blank;
    follows_template = piece.part == PK_CXX_TEMPLATE_ARGUMENTS;
    at += piece.text.size;
  }
}

enum { EMPTIED_SIZE = sizeof "<...>" - 1, FEWEST_KEPT = 8 };

struct pieces {
  struct piece *data;
  size_t size, capacity;
};

static void pieces_cleanup(struct pieces *pieces) { free(pieces->data); }

// The text between two groups is one piece.
static struct pieces split_name(struct pk_str name) {
  struct pieces pieces = {0};
  for (size_t at = 0; at < name.size;) {
    struct piece piece = piece_at(name, at);
    if (!piece.part && pieces.size && !PK_LAST(pieces).part)
      PK_LAST(pieces).text.size += piece.text.size;
    else
      PK_PUSH(pieces, piece);
    at += piece.text.size;
  }
  return pieces;
}

static bool is_emptied(const struct piece *piece, size_t longest_group) {
  return piece->part && piece->text.size > longest_group;
}

static size_t measure_emptied(const struct pieces *pieces, size_t longest_group) {
  size_t size = 0;
  PK_FOR_EACH (piece, *pieces)
    size += is_emptied(piece, longest_group) ? EMPTIED_SIZE : piece->text.size;
  return size;
}

// The longest groups are emptied. The room that is then left goes to the start of the last template
// arguments, which tell instances apart, or without such to that of the last parameters.
static void put_emptied(struct pk_buffer *out, const struct pieces *pieces, size_t width) {
  size_t longest = EMPTIED_SIZE;
  for (size_t too_long = width + 1; longest + 1 < too_long;) {
    size_t middle = (longest + too_long) / 2;
    if (measure_emptied(pieces, middle) <= width)
      longest = middle;
    else
      too_long = middle;
  }
  const struct piece *favored = NULL;
  PK_FOR_EACH (piece, *pieces)
    if (is_emptied(piece, longest) &&
        (!favored || favored->part == PK_CXX_PARAMETERS || piece->part == favored->part))
      favored = piece;
  size_t room = width - measure_emptied(pieces, longest);
  PK_FOR_EACH (piece, *pieces) {
    size_t kept = piece == favored && room >= FEWEST_KEPT ? room : 0;
    if (!is_emptied(piece, longest) || piece->text.size <= EMPTIED_SIZE + kept) {
      pk_put_str(out, piece->text);
      continue;
    }
    pk_put_str(out, pk_utf8_prefix(piece->text, 1 + kept));
    pk_put(out, "...");
    pk_put_char(out, pk_str_end(piece->text)[-1]);
  }
}

static void put_without_outer_scopes(struct pk_buffer *out, struct pk_str name, size_t width) {
  PK_AUTO(pk_buffer) bare = {0};
  pk_put_short_name(&bare, name, 0);
  struct pk_str rest = pk_buffer_str(&bare);
  const char *mark = "";
  for (const char *scope;
       strlen(mark) + rest.size > width && (scope = memmem(rest.data, rest.size, "::", 2));) {
    rest = pk_str_between(scope + 2, pk_str_end(rest));
    mark = "...";
  }
  pk_put(out, mark);
  pk_put_str(out, rest);
}

void pk_put_fitted_name(struct pk_buffer *out, struct pk_str name, size_t width) {
  if (name.size <= width ||
      !(memmem(name.data, name.size, "::", 2) || memchr(name.data, '<', name.size) ||
        pk_cxx_name_has_parameters(name))) {
    pk_put_str(out, name);
    return;
  }
  PK_AUTO(pk_buffer) whole = {0};
  pk_put_short_name(&whole, name, PK_CXX_PARAMETERS | PK_CXX_TEMPLATE_ARGUMENTS);
  PK_AUTO(pieces) pieces = split_name(pk_buffer_str(&whole));
  if (measure_emptied(&pieces, EMPTIED_SIZE) <= width)
    put_emptied(out, &pieces, width);
  else
    put_without_outer_scopes(out, name, width);
}
