// People commit their profiles, and the paths of sources and modules often hold their names. A path
// becomes relative to the working folder where the two share more than a home folder, which also
// lets the sources be found in another checkout. Then it loses all up to the last folder that is
// named after the user or the host.
#include "recorder.h"

#include <limits.h>
#include <pwd.h>
#include <unistd.h>

struct privacy {
  struct pk_functions *functions;
  struct pk_str scratch;
  const char *working_folder; // with a last slash
  char host[HOST_NAME_MAX + 1];
  struct pk_str_vector names;
  struct pk_remap paths; // from one text to another
};

static void privacy_cleanup(struct privacy *privacy) {
  pk_str_vector_cleanup(&privacy->names);
  pk_remap_cleanup(&privacy->paths);
}

static void add_name(struct privacy *privacy, const char *name) {
  if (name && *name)
    PK_PUSH(privacy->names, ((struct pk_str){name, strcspn(name, ".")}));
}

static void list_private_names(struct privacy *privacy) {
  const struct passwd *user = getpwuid(getuid());
  const char *home = getenv("HOME");
  gethostname(privacy->host, sizeof privacy->host - 1);
  add_name(privacy, privacy->host);
  add_name(privacy, user ? user->pw_name : NULL);
  add_name(privacy, getenv("USER"));
  add_name(privacy, getenv("LOGNAME"));
  add_name(privacy, home ? basename(home) : NULL);
}

// A name of one or two letters is part of too many words to be looked for within them.
static bool is_private(const struct privacy *privacy, struct pk_str folder, struct pk_str parent) {
  PK_FOR_EACH (name, privacy->names)
    if (name->size > 2 ? pk_str_contains(folder, *name) : pk_str_equal(folder, *name))
      return true;
  return pk_str_equal(parent, PK_STR("home")) || pk_str_equal(parent, PK_STR("Users"));
}

// The size of the path's folders up to the last private one, with its slash.
static size_t measure_private_part(const struct privacy *privacy, struct pk_str path) {
  size_t size = 0;
  struct pk_str parent = {0};
  for (struct pk_str rest = path; memchr(rest.data, '/', rest.size);) {
    struct pk_str folder = pk_str_take_until(&rest, '/');
    if (folder.size && is_private(privacy, folder, parent))
      size = (size_t)(rest.data - path.data);
    parent = folder;
  }
  return size;
}

static bool is_of_system(struct pk_str path) {
  return pk_str_starts_with(path, PK_STR("/usr/lib")) ||
         pk_str_starts_with(path, PK_STR("/usr/include/"));
}

static void put_path(struct pk_buffer *out, const struct privacy *privacy, struct pk_str path) {
  if (pk_str_starts_with(path, privacy->scratch)) {
    pk_put(out, basename(path.data));
    return;
  }
  const char *here = privacy->working_folder;
  size_t shared = 0, hidden = measure_private_part(privacy, path);
  for (size_t at = 0; at < path.size && here[at] == path.data[at]; at++)
    shared = here[at] == '/' ? at + 1 : shared;
  if (shared > 1 && shared >= hidden && !is_of_system(path)) {
    for (const char *at = here + shared; *at; at++)
      pk_put(out, *at == '/' ? "../" : "");
    hidden = shared;
  }
  pk_put_str(out, pk_str_skip(path, hidden));
}

static void hide_path(struct privacy *privacy, uint32_t *text) {
  if (*text == PK_NO_TEXT)
    return;
  if (pk_remap_get(&privacy->paths, *text) == PK_NO_ID) {
    PK_AUTO(pk_buffer) path = {0};
    put_path(&path, privacy, pk_text(privacy->functions, *text));
    pk_remap_set(&privacy->paths, *text, pk_intern_text(privacy->functions, pk_buffer_str(&path)));
  }
  *text = pk_remap_get(&privacy->paths, *text);
}

// clang names a lambda's type by its place, as in `(lambda at /src/a.cpp:3:4)`.
static void hide_paths_in_name(struct privacy *privacy, uint32_t *text) {
  struct pk_str rest = pk_text(privacy->functions, *text);
  PK_AUTO(pk_buffer) name = {0};
  for (const char *at; (at = strstr(rest.data, " at /"));) {
    pk_put_str(&name, pk_str_between(rest.data, at + 4));
    struct pk_str path = {at + 4, strcspn(at + 4, ":")};
    rest = pk_str_between((const char *)memrchr(path.data, '/', path.size) + 1, pk_str_end(rest));
  }
  if (!name.size)
    return;
  pk_put_str(&name, rest);
  *text = pk_intern_text(privacy->functions, pk_buffer_str(&name));
}

// Processes are numbered from 1 as they were read, so that equal counts give an equal file.
static void number_processes(struct pk_profile *profile) {
  if (!profile->label_sets)
    return;
  struct pk_strpool *sets = pk_strpool_new();
  PK_AUTO(pk_idmap) numbers = {0};
  for (uint32_t set = 0; set < pk_strpool_size(profile->label_sets); set++) {
    struct pk_labels labels = pk_profile_labels(profile, set);
    if (labels.process)
      labels.process = pk_idmap_intern(&numbers, labels.process) + 1;
    pk_strpool_intern(sets, (struct pk_str){(const char *)&labels, sizeof labels});
  }
  pk_strpool_free(profile->label_sets);
  profile->label_sets = sets;
}

struct pk_error *pk_recording_finish(const struct pk_recording *recording,
                                     struct pk_profiles *profiles) {
  PK_AUTO_FREE char *here = getcwd(NULL, 0);
  PK_AUTO(pk_buffer) folder = {0};
  pk_put_format(&folder, "%s/", here ? here : "");
  PK_AUTO(privacy) privacy = {&profiles->functions, pk_str_of(recording->folder),
                              .working_folder = folder.data};
  list_private_names(&privacy);
  PK_FOR_EACH (function, profiles->functions) {
    hide_path(&privacy, &function->module);
    hide_path(&privacy, &function->file);
    hide_paths_in_name(&privacy, &function->name);
    hide_paths_in_name(&privacy, &function->symbol);
    function->label = function->name;
  }
  PK_FOR_EACH (profile, *profiles) {
    PK_FOR_EACH (location, profile->locations)
      hide_path(&privacy, &location->file);
    if (recording->recorder->is_exact)
      number_processes(profile);
  }
  return pk_profiles_finish(profiles, PK_WITHIN_BUILD);
}
