#include "profkit/support/io/cores.h"

#include "profkit/support/base/buffer.h"

#include <sched.h>
#include <stdio.h>

// Gives the first line of FOLDER/NAME, or false.
static bool read_setting(struct pk_str folder, const char *name, char *line, int size) {
  PK_AUTO(pk_buffer) path = {0};
  pk_put_format(&path, "%.*s/%s", (int)folder.size, folder.data, name);
  FILE *file = fopen(path.data, "re");
  if (!file)
    return false;
  bool has_line = fgets(line, size, file);
  fclose(file);
  return has_line;
}

// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No limit is "max" or -1.
static size_t read_quota(struct pk_str folder, bool is_version_2) {
  char line[64], *rest;
  if (!read_setting(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", line, sizeof line))
    return SIZE_MAX;
  long long quota = strtoll(line, &rest, 10);
  if (quota <= 0 ||
      (!is_version_2 && !read_setting(folder, "cpu.cfs_period_us", line, sizeof line)))
    return SIZE_MAX;
  long long period = strtoll(is_version_2 ? rest : line, NULL, 10);
  return period > 0 ? (size_t)((quota - 1) / period + 1) : SIZE_MAX;
}

// A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH". The quota of every enclosing group applies,
// and a container may see its own group at the root, whatever the path says.
static size_t find_quota(struct pk_str line) {
  pk_str_take_until(&line, ':');
  struct pk_str controllers = pk_str_take_until(&line, ':');
  bool is_version_2 = !controllers.size, has_cpu = is_version_2;
  while (controllers.size)
    has_cpu |= pk_str_equal(pk_str_take_until(&controllers, ','), PK_STR("cpu"));
  if (!has_cpu)
    return SIZE_MAX;
  PK_AUTO(pk_buffer) folder = {0};
  pk_put(&folder, is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
  size_t least = read_quota(pk_buffer_str(&folder), is_version_2);
  for (struct pk_str path = pk_str_take_until(&line, '\n'); path.size;) {
    struct pk_str group = pk_str_take_until(&path, '/');
    if (!group.size)
      continue;
    pk_put_char(&folder, '/');
    pk_put_str(&folder, group);
    size_t quota = read_quota(pk_buffer_str(&folder), is_version_2);
    least = PK_MIN(least, quota);
  }
  return least;
}

size_t pk_count_cores(void) {
  cpu_set_t allowed;
  size_t cores = 1;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    cores = (size_t)CPU_COUNT(&allowed);
  FILE *groups = cores > 1 ? fopen("/proc/self/cgroup", "re") : NULL;
  if (!groups)
    return cores;
  PK_AUTO_FREE char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, groups) > 0;) {
    size_t quota = find_quota(pk_str_of(line));
    cores = PK_MIN(cores, quota);
  }
  fclose(groups);
  return cores;
}
