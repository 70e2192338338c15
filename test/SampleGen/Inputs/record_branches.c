// Records the branches of a program as `perf record -b` would, on a machine with no hardware for
// that. They come from qemu-user's log of the blocks that it translates and runs, for x86-64 and
// AArch64 programs that do not fork.
//
// Every PERIOD taken branches of a thread, a sample holds its last 32. Those bound 31 ranges, so at
// the default period the samples tile the run, and a profile's counts are exact.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#endif
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: record-branches [-g] [-p PERIOD] [-n SAMPLES] [-o DATA] [-t TEXT] QEMU PROGRAM...\n"
    "  -g  add call stacks    -n  end the program after that many samples\n"
    "  -o  write perf.data    -t  write what perf script would print";

enum {
  DEPTH = 32,
  PAGE = 4096,
  BLOCK_BITS = 21,
  MAX_THREADS = 256,
  MAX_FRAMES = 4096,
  MAX_SAMPLED_FRAMES = 127,
  MAX_MAPS = 4096,
  RECORD_FINISHED_ROUND = 68,
  FEATURE_BRANCH_STACK = 15,
};

enum ending { NO_BRANCH, CONDITIONAL, JUMP, CALL, RETURN };

struct block {
  uint64_t start, last_instruction, end;
  enum ending ending;
};

struct branch {
  uint64_t from, to;
};

struct thread {
  struct block previous;
  uint64_t taken;
  struct branch newest[DEPTH];
  size_t frames;
  uint64_t return_addresses[MAX_FRAMES];
};

struct map {
  uint64_t start, end, offset;
};

struct recorder {
  FILE *data, *text;
  bool has_stacks;
  uint64_t period, sample_limit;
  pid_t pid;
  uint64_t time, samples;
  size_t map_count, block_count;
  struct map maps[MAX_MAPS];
  struct thread threads[MAX_THREADS];
  struct block blocks[1 << BLOCK_BITS];
};

struct record {
  size_t size;
  uint64_t words[1024];
};

struct data_header {
  char magic[8];
  uint64_t size, attr_size, attrs_offset, attrs_size, data_offset, data_size, unused[2];
  uint64_t features[4];
};

static void add_word(struct record *record, uint64_t word) { record->words[record->size++] = word; }

static uint64_t thread_word(const struct recorder *recorder, size_t thread) {
  return ((uint64_t)recorder->pid + thread) << 32 | (uint64_t)recorder->pid;
}

static void write_record(struct recorder *recorder, uint32_t type, const struct record *record) {
  if (!recorder->data)
    return;
  struct perf_event_header header = {type, PERF_RECORD_MISC_USER, (uint16_t)(8 + 8 * record->size)};
  fwrite(&header, sizeof header, 1, recorder->data);
  fwrite(record->words, 8, record->size, recorder->data);
}

// The record's unused words must be zero, since they end the name.
static void write_named_record(struct recorder *recorder, uint32_t type, struct record *record,
                               const char *name) {
  memcpy(record->words + record->size, name, strlen(name) + 1);
  record->size += strlen(name) / 8 + 1;
  add_word(record, thread_word(recorder, 0));
  add_word(record, ++recorder->time);
  write_record(recorder, type, record);
}

static void write_map(struct recorder *recorder, struct map map, const char *name) {
  if (recorder->map_count == MAX_MAPS)
    errx(1, "too many maps");
  recorder->maps[recorder->map_count++] = map;
  const uint64_t private_read_execute = 2ULL << 32 | 5;
  struct record record = {8,
                          {thread_word(recorder, 0), map.start, map.end - map.start, map.offset, 0,
                           0, 0, private_read_execute}};
  write_named_record(recorder, PERF_RECORD_MMAP2, &record, name);
  if (recorder->text)
    fprintf(recorder->text,
            "PERF_RECORD_MMAP2 %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64
            " 00:00 0 0]: r-xp %s\n",
            recorder->pid, recorder->pid, map.start, map.end - map.start, map.offset, name);
}

// qemu maps code without the right to execute, so the kernel joins it with its neighbours. This
// gives the map that the program asked for.
static struct map executable_segment(struct map joined, const char *path, uint64_t address) {
  int file = open(path, O_RDONLY);
  Elf64_Ehdr elf;
  if (file < 0 || read(file, &elf, sizeof elf) != sizeof elf)
    err(1, "%s", path);
  uint64_t offset = joined.offset + address - joined.start;
  for (size_t i = 0; i < elf.e_phnum; i++) {
    Elf64_Phdr segment;
    if (pread(file, &segment, sizeof segment, (off_t)(elf.e_phoff + i * sizeof segment)) <= 0)
      err(1, "%s", path);
    if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
      uint64_t start = address - (offset - segment.p_offset), page_mask = ~(uint64_t)(PAGE - 1);
      close(file);
      return (struct map){start & page_mask, (start + segment.p_filesz + PAGE - 1) & page_mask,
                          segment.p_offset & page_mask};
    }
  }
  errx(1, "%s: no segment holds the code at offset %#" PRIx64, path, offset);
}

// The addresses of a 64-bit program are those of the qemu process that runs it.
static void ensure_map(struct recorder *recorder, uint64_t address) {
  for (size_t i = 0; i < recorder->map_count; i++)
    if (address >= recorder->maps[i].start && address < recorder->maps[i].end)
      return;
  char line[PAGE];
  snprintf(line, sizeof line, "/proc/%d/maps", recorder->pid);
  FILE *maps = fopen(line, "r");
  if (!maps)
    err(1, "%s", line);
  while (fgets(line, sizeof line, maps)) {
    line[strcspn(line, "\n")] = 0;
    char *rest = NULL;
    struct map map = {.start = strtoull(line, &rest, 16)};
    map.end = strtoull(rest + 1, &rest, 16);
    if (address < map.start || address >= map.end)
      continue;
    map.offset = strtoull(rest + strlen(" r--p"), &rest, 16);
    const char *path = strchr(rest, '/');
    write_map(recorder, path ? executable_segment(map, path, address) : map,
              path ? path : "//anon");
    break;
  }
  fclose(maps);
}

static void add_stack(struct recorder *recorder, const struct thread *thread, uint64_t ip,
                      struct record *record) {
  size_t callers = thread->frames < MAX_SAMPLED_FRAMES ? thread->frames : MAX_SAMPLED_FRAMES - 1;
  add_word(record, callers + 2);
  add_word(record, PERF_CONTEXT_USER);
  for (size_t i = 0; i <= callers; i++) {
    uint64_t frame = i ? thread->return_addresses[thread->frames - i] : ip;
    add_word(record, frame);
    if (recorder->text)
      fprintf(recorder->text, "\t%16" PRIx64 "\n", frame);
  }
}

static void write_sample(struct recorder *recorder, const struct thread *thread, uint64_t ip) {
  recorder->time += 1000;
  struct record record = {4,
                          {ip, thread_word(recorder, (size_t)(thread - recorder->threads)),
                           recorder->time, recorder->period}};
  if (recorder->has_stacks)
    add_stack(recorder, thread, ip, &record);
  else if (recorder->text)
    fprintf(recorder->text, " %16" PRIx64, ip);
  add_word(&record, DEPTH);
  for (uint64_t age = 1; age <= DEPTH; age++) {
    const uint64_t predicted = 2;
    struct branch branch = thread->newest[(thread->taken - age) % DEPTH];
    add_word(&record, branch.from);
    add_word(&record, branch.to);
    add_word(&record, predicted);
    if (recorder->text)
      fprintf(recorder->text, " %#" PRIx64 "/%#" PRIx64 "/P/-/-/0 ", branch.from, branch.to);
  }
  if (recorder->text)
    fputc('\n', recorder->text);
  write_record(recorder, PERF_RECORD_SAMPLE, &record);
  if (++recorder->samples % 1000 == 0)
    write_record(recorder, RECORD_FINISHED_ROUND, &(struct record){0});
}

static void take_branch(struct recorder *recorder, struct thread *thread, uint64_t target) {
  const struct block *from = &thread->previous;
  thread->newest[thread->taken++ % DEPTH] = (struct branch){from->last_instruction, target};
  if (from->ending == CALL && thread->frames < MAX_FRAMES)
    thread->return_addresses[thread->frames++] = from->end;
  // An exception or a longjmp leaves frames behind, which the next return passes over.
  for (size_t i = thread->frames; from->ending == RETURN && i > 0; i--) {
    if (thread->return_addresses[i - 1] == target) {
      thread->frames = i - 1;
      break;
    }
  }
  if (thread->taken >= DEPTH && (thread->taken - DEPTH) % recorder->period == 0)
    write_sample(recorder, thread, target);
}

static struct block *find_block(struct recorder *recorder, uint64_t start) {
  uint64_t slot = start * 0x9e3779b97f4a7c15 >> (64 - BLOCK_BITS);
  while (recorder->blocks[slot].start && recorder->blocks[slot].start != start)
    slot = (slot + 1) % (1 << BLOCK_BITS);
  return &recorder->blocks[slot];
}

static bool starts_with_any(const char *text, const char *const *starts) {
  for (; *starts; starts++)
    if (strncmp(text, *starts, strlen(*starts)) == 0)
      return true;
  return false;
}
#define STARTS_WITH(text, ...) starts_with_any(text, (const char *const[]){__VA_ARGS__, NULL})

static enum ending ending_of(const char *mnemonic) {
  while (STARTS_WITH(mnemonic, "notrack ", "bnd ", "rep ", "repz "))
    mnemonic = strchr(mnemonic, ' ') + 1;
  if (STARTS_WITH(mnemonic, "call", "bl ", "blr"))
    return CALL;
  if (STARTS_WITH(mnemonic, "ret"))
    return RETURN;
  if (STARTS_WITH(mnemonic, "jmp", "b ", "br "))
    return JUMP;
  if (STARTS_WITH(mnemonic, "j", "loop", "b.", "cbz", "cbnz", "tbz", "tbnz"))
    return CONDITIONAL;
  return NO_BRANCH;
}

// "0xADDRESS:  BYTES  MNEMONIC OPERANDS". A long instruction's further lines have only bytes.
static struct block *read_instruction(struct recorder *recorder, struct block *block, char *line) {
  uint64_t address = strtoull(line, &line, 16), digits = 0;
  if (!block) {
    block = find_block(recorder, address);
    if (!block->start && ++recorder->block_count == 1 << BLOCK_BITS)
      errx(1, "too many blocks");
    block->start = address;
    ensure_map(recorder, address);
  }
  for (line += strlen(":  "); *line > ' ' || (*line == ' ' && line[1] > ' '); line++)
    digits += *line != ' ';
  block->end = address + digits / 2;
  line += strspn(line, " ");
  if (*line > ' ') {
    block->last_instruction = address;
    block->ending = ending_of(line);
  }
  return block;
}

// "Trace THREAD: HOST_ADDRESS [BASE/ADDRESS/..."
static void read_execution(struct recorder *recorder, char *line) {
  size_t number = strtoul(line + strlen("Trace "), &line, 10);
  struct thread *thread = &recorder->threads[number % MAX_THREADS];
  uint64_t address = strtoull(line + strcspn(line, "/") + 1, NULL, 16);
  enum ending ending = thread->previous.ending;
  if (ending == CONDITIONAL ? address != thread->previous.end : ending != NO_BRANCH)
    take_branch(recorder, thread, address);
  thread->previous = *find_block(recorder, address);
}

static void read_log(struct recorder *recorder, FILE *log) {
  char line[2 * PAGE];
  struct block *listed = NULL;
  while (recorder->samples < recorder->sample_limit && fgets(line, sizeof line, log)) {
    if (STARTS_WITH(line, "Trace "))
      read_execution(recorder, line);
    else if (STARTS_WITH(line, "0x"))
      listed = read_instruction(recorder, listed, line);
    else if (STARTS_WITH(line, "IN:"))
      listed = NULL;
  }
}

// qemu writes each line by itself. Waking for every one would cost more than the emulation.
static ssize_t read_in_batches(void *descriptor, char *buffer, size_t size) {
  ssize_t got = read(*(int *)descriptor, buffer, size);
  if (got < PAGE / 4)
    usleep(30);
  return got;
}

// Returns the descriptor from which to read the log.
static int start_qemu(struct recorder *recorder, char **command) {
  int ends[2];
  if (pipe(ends))
    err(1, "pipe");
  // A program's maps go when it exits, so one that runs to its end must not get far ahead.
  fcntl(ends[0], F_SETPIPE_SZ, recorder->sample_limit == UINT64_MAX ? PAGE : 1 << 20);
  recorder->pid = fork();
  if (recorder->pid < 0)
    err(1, "fork");
  if (recorder->pid == 0) {
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    close(ends[0]);
    setenv("QEMU_LOG", "in_asm,exec,nochain", 1);
    setenv("QEMU_LOG_FILENAME", path, 1);
    execvp(command[0], command);
    err(127, "%s", command[0]);
  }
  close(ends[1]);
  return ends[0];
}

// The header, one attribute with an empty list of ids, the records, and one empty feature.
enum {
  ATTR_ENTRY_SIZE = PERF_ATTR_SIZE_VER5 + 16,
  DATA_OFFSET = sizeof(struct data_header) + ATTR_ENTRY_SIZE,
};

static void finish_data(const struct recorder *recorder) {
  uint64_t end = (uint64_t)ftell(recorder->data), feature[2] = {end + sizeof feature, 0};
  fwrite(feature, sizeof feature, 1, recorder->data);
  struct data_header header = {
      .magic = {'P', 'E', 'R', 'F', 'I', 'L', 'E', '2'},
      .size = sizeof header,
      .attr_size = ATTR_ENTRY_SIZE,
      .attrs_offset = sizeof header,
      .attrs_size = ATTR_ENTRY_SIZE,
      .data_offset = DATA_OFFSET,
      .data_size = end - DATA_OFFSET,
      .features = {1 << FEATURE_BRANCH_STACK},
  };
  struct perf_event_attr attr = {
      .size = PERF_ATTR_SIZE_VER5,
      .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
      .sample_period = recorder->period,
      .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                     PERF_SAMPLE_BRANCH_STACK,
      .branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
      .exclude_kernel = 1,
      .mmap = 1,
      .mmap2 = 1,
      .comm = 1,
      .sample_id_all = 1,
  };
  if (recorder->has_stacks)
    attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
  if (fseek(recorder->data, 0, SEEK_SET))
    err(1, "seeking in the output");
  fwrite(&header, sizeof header, 1, recorder->data);
  fwrite(&attr, PERF_ATTR_SIZE_VER5, 1, recorder->data);
}

static FILE *create(const char *path) {
  FILE *file = fopen(path, "we");
  if (!file)
    err(1, "%s", path);
  return file;
}

static void close_output(FILE *file) {
  if (file && (ferror(file) || fclose(file)))
    err(1, "writing the output");
}

// Returns qemu's command.
static char **parse_options(struct recorder *recorder, int argc, char **argv) {
  recorder->period = DEPTH - 1;
  recorder->sample_limit = UINT64_MAX;
  for (int option = 0; (option = getopt(argc, argv, "+gp:n:o:t:")) != -1;) {
    if (option == 'g')
      recorder->has_stacks = true;
    else if (option == 'p')
      recorder->period = strtoull(optarg, NULL, 10);
    else if (option == 'n')
      recorder->sample_limit = strtoull(optarg, NULL, 10);
    else if (option == 'o' && !recorder->data)
      recorder->data = create(optarg);
    else if (option == 't' && !recorder->text)
      recorder->text = create(optarg);
    else
      errx(2, "%s", USAGE);
  }
  if ((!recorder->data && !recorder->text) || !recorder->period || argc - optind < 2)
    errx(2, "%s", USAGE);
  return argv + optind;
}

int main(int argc, char **argv) {
  static struct recorder recorder;
  char **command = parse_options(&recorder, argc, argv);
  int descriptor = start_qemu(&recorder, command);
  FILE *log = fopencookie(&descriptor, "r", (cookie_io_functions_t){.read = read_in_batches});
  if (!log || (recorder.data && fseek(recorder.data, DATA_OFFSET, SEEK_SET)))
    err(1, "starting to record");
  char name[16];
  snprintf(name, sizeof name, "%s", basename(command[1]));
  write_named_record(&recorder, PERF_RECORD_COMM, &(struct record){1, {thread_word(&recorder, 0)}},
                     name);
  read_log(&recorder, log);

  bool is_cut_off = recorder.samples == recorder.sample_limit;
  if (is_cut_off)
    kill(recorder.pid, SIGKILL);
  int status = 0;
  waitpid(recorder.pid, &status, 0);
  fclose(log);
  if (recorder.data)
    finish_data(&recorder);
  close_output(recorder.data);
  close_output(recorder.text);
  if (status && !is_cut_off)
    errx(1, "%s failed", command[1]);
  if (!recorder.samples)
    errx(1, "no samples: does %s have a disassembler?", command[0]);
  if (recorder.sample_limit != UINT64_MAX && !is_cut_off)
    errx(1, "%s ended after %" PRIu64 " samples", command[1], recorder.samples);
  return 0;
}
