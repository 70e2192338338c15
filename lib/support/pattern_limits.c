// The C library compiles a group by recursion, and a repetition by copying what it repeats. It also
// follows every path from an anchor that reads no character. Such paths multiply at each "fork": a
// further anchor, a repetition of what may be empty, or two alternatives that both may.
#include "pattern_limits.h"

#include <regex.h>

enum { DEPTH_LIMIT = 100, COPY_LIMIT = 2000, FORK_LIMIT = 16 };
enum { FORKS_PER_LOOPED_ANCHOR = 8 };

struct part {
  uint64_t size, anchors;
  bool may_be_empty;
  uint64_t forks_at_start, forks_at_end, most_forks; // with no character read in between
};

static const struct part nothing = {.may_be_empty = true}, character = {1};
static const struct part anchor = {1, 1, true, 1, 1, 1};

// Its alternatives so far, and the current one with its last item apart.
struct group {
  struct part alternatives, items, last;
};

static struct part in_sequence(struct part a, struct part b) {
  return (struct part){
      a.size + b.size,
      a.anchors + b.anchors,
      a.may_be_empty && b.may_be_empty,
      a.forks_at_start + (a.may_be_empty ? b.forks_at_start : 0),
      b.forks_at_end + (b.may_be_empty ? a.forks_at_end : 0),
      PK_MAX(PK_MAX(a.most_forks, b.most_forks), a.forks_at_end + b.forks_at_start),
  };
}

static struct part either(struct part a, struct part b) {
  bool is_fork = a.may_be_empty && b.may_be_empty;
  return (struct part){
      a.size + b.size,
      a.anchors + b.anchors,
      a.may_be_empty || b.may_be_empty,
      PK_MAX(a.forks_at_start, b.forks_at_start) + is_fork,
      PK_MAX(a.forks_at_end, b.forks_at_end) + is_fork,
      PK_MAX(a.most_forks, b.most_forks) + is_fork,
  };
}

static struct part whole(const struct group *group) {
  return either(group->alternatives, in_sequence(group->items, group->last));
}

static void append(struct group *group, struct part item) {
  group->items = in_sequence(group->items, group->last);
  group->last = item;
}

// Returns the place of its closing bracket.
static const char *skip_class(const char *at) {
  at += 1 + (at[1] == '^');
  for (at += *at == ']'; *at && *at != ']'; at++) {
    const char *end = at[0] == '[' && at[1] && strchr(":.=", at[1])
                          ? strstr(at + 2, (char[]){at[1], ']', 0})
                          : NULL;
    at = end ? end + 1 : at;
  }
  return *at ? at : at - 1;
}

struct repetition {
  uint64_t required, copies;
  bool is_loop;
};

// Reads `*`, `+`, `?` or `{MIN,MAX}`, and stops on its last character.
static struct repetition read_repetition(const char **at) {
  if (**at != '{')
    return (struct repetition){**at == '+', 1 + (**at == '+'), **at != '?'};
  char *end;
  uint64_t least = strtoull(*at + 1, &end, 10), most = least;
  bool is_loop = *end == ',' && !pk_is_digit(end[1]);
  if (*end == ',')
    most = is_loop ? least + 1 : strtoull(end + 1, &end, 10);
  *at = end - (*end != '}');
  return (struct repetition){least, PK_MIN(PK_MAX(most, 1), RE_DUP_MAX), is_loop};
}

static struct part repeated(struct part item, struct repetition repetition) {
  struct part result = nothing, optional = either(item, nothing);
  for (uint64_t copy = 0; copy < repetition.copies; copy++)
    result = in_sequence(result, copy < repetition.required ? item : optional);
  // Paths around a loop that reads nothing cost far more, above all through anchors.
  if (repetition.is_loop && item.may_be_empty) {
    uint64_t forks = 1 + FORKS_PER_LOOPED_ANCHOR * item.anchors;
    result = in_sequence(result, (struct part){0, 0, true, forks, forks, forks});
  }
  return result;
}

struct pk_error *pk_pattern_check_limits(const char *text) {
  const struct group opened = {.items = nothing, .last = {1, 0, true}};
  struct group groups[DEPTH_LIMIT + 1] = {opened}, *group = groups;
  uint64_t copied = 0;
  for (const char *at = text; *at; at++) {
    if (*at == '(') {
      if (group == groups + DEPTH_LIMIT)
        return pk_error_new("groups nest more than %d levels deep", DEPTH_LIMIT);
      *++group = opened;
    } else if (*at == ')' && group != groups) {
      group--;
      append(group, whole(group + 1));
    } else if (*at == '|') {
      *group = (struct group){whole(group), opened.items, opened.last};
    } else if (strchr("*+?{", *at)) {
      struct repetition repetition = read_repetition(&at);
      copied += group->last.size * (repetition.copies - 1);
      if (copied > COPY_LIMIT)
        return pk_error_new("its repetitions make it more than %d items longer", COPY_LIMIT);
      group->last = repeated(group->last, repetition);
    } else if (*at == '\\' && at[1]) {
      at++;
      if (pk_is_digit(*at) && *at != '0')
        return pk_error_new("back references are not part of extended regular expressions");
      append(group, strchr("bB<>`'", *at) ? anchor : character);
    } else {
      append(group, *at == '^' || *at == '$' ? anchor : character);
      at = *at == '[' ? skip_class(at) : at;
    }
    if (whole(group).most_forks > FORK_LIMIT)
      return pk_error_new("it has more than %d anchors or ways to match nothing in a row",
                          FORK_LIMIT);
  }
  return NULL;
}
