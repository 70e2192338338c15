// Usage: scripted-host PLUGIN < SCRIPT
// Calls a plugin as a script says, a command a line, and prints the results. It lays records out by
// offset and shares no header with the plugin, so that it checks that header. Like rocprofv2, it
// throws when asked for an operation that it does not know.
#include <cstdint>
#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

using u32 = uint32_t;
using u64 = uint64_t;

namespace {

struct Record {
  u64 words[12];
};

struct Instruction {
  const char *text, *source;
  size_t size;
};

struct Counter {
  u64 handle;
  double value;
};

} // namespace

static void *plugin;
static size_t profiler_size = 176;
// NOLINTBEGIN(bugprone-throwing-static-initialization)
static std::deque<std::string> names; // a name's number is its index plus one
static std::deque<std::vector<Counter>> counters;
// NOLINTEND(bugprone-throwing-static-initialization)
static std::string buffer;

template <class Result, class... Arguments>
static Result call(const char *name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(plugin, name))(arguments...);
}

template <class Value> static void put(std::string &record, size_t offset, Value value) {
  memcpy(&record[offset], static_cast<const void *>(&value), sizeof(Value));
}

static u64 read_number(std::istream &in) {
  std::string word = "0";
  in >> word;
  return std::stoull(word, nullptr, 0);
}

// The rest of the line; 0 if that is empty.
static u64 read_name(std::istream &in) {
  std::string name;
  std::getline(in >> std::ws, name);
  names.push_back(name);
  return name.empty() ? 0 : names.size();
}

static const char *text_of(u64 name) { return name ? names.at(name - 1).c_str() : nullptr; }

// NOLINTBEGIN(misc-use-internal-linkage)
// Like rocprofv2's, it steps too far after a PC sample.
extern "C" int rocprofiler_next_record(const char *record, const char **next, u64, u64) {
  *next = record + (*record == 0 ? profiler_size : 96);
  return 0;
}

extern "C" int rocprofiler_query_tracer_operation_name(u32, u32 operation, const char **name) {
  if (!operation)
    throw std::invalid_argument("no such operation");
  *name = text_of(operation);
  return 0;
}

extern "C" int rocprofiler_query_kernel_info(u32, u64 kernel, const char **name) {
  *name = kernel ? strdup(text_of(kernel)) : nullptr;
  return kernel ? 0 : -1;
}

extern "C" int rocprofiler_query_counter_info(u64, u32, u64 counter, const char **name) {
  *name = text_of(counter);
  return 0;
}
// NOLINTEND(misc-use-internal-linkage)

// ID XCC BEGIN END NAME. The launch's twelve numbers are 101 to 112, the correlation id.
static void add_dispatch(std::istream &in) {
  std::string record(profiler_size, 0);
  put(record, 8, read_number(in));
  put(record, 72, read_number(in));
  put(record, 40, read_number(in));
  put(record, 48, read_number(in));
  put(record, 16, read_name(in));
  put<u64>(record, 24, 2);
  put<u64>(record, 32, 3);
  put(record, 56, counters.back().data());
  put(record, 64, counters.back().size());
  for (u64 i = 0; i < 12; i++)
    put(record, profiler_size - 96 + (8 * i), 101 + i);
  counters.emplace_back();
  buffer += record;
}

// THREAD BEGIN. The correlation id is 7.
static std::string start_traced(u32 domain, std::istream &in) {
  std::string record(96, 0);
  put<u32>(record, 0, 1);
  put<u64>(record, 8, 1);
  put(record, 24, domain);
  put<u64>(record, 40, 7);
  put<u64>(record, 64, 2);
  put<u64>(record, 72, 3);
  put(record, 80, u32(read_number(in)));
  put(record, 48, read_number(in));
  return record;
}

static int write_buffer() {
  return call<int>("rocprofiler_plugin_write_buffer_records", buffer.data(),
                   buffer.data() + buffer.size(), u64(1), u64(1));
}

static int write_single(const std::string &bytes) {
  Record record;
  memcpy(&record, bytes.data(), sizeof record);
  return call<int>("rocprofiler_plugin_write_record", record);
}

static bool build_record(const std::string &command, std::istream &in) {
  if (command == "counter") { // VALUE NAME, for the next dispatch
    double value = 0;
    in >> value;
    counters.back().push_back({read_name(in), value});
  } else if (command == "dispatch") {
    add_dispatch(in);
  } else if (command == "unlink") { // takes the last dispatch's correlation id away
    put<u64>(buffer, buffer.size() - 8, 0);
  } else if (command == "call" || command == "hip-kernel") { // DOMAIN THREAD BEGIN END NAME
    std::string record = start_traced(u32(read_number(in)), in);
    put(record, 56, read_number(in));
    if (command == "call")
      put(record, 28, u32(read_name(in)));
    else
      put(record, 88, text_of(read_name(in)));
    buffer += record;
  } else if (command == "roctx") { // THREAD TIME OPERATION ID MESSAGE
    std::string record = start_traced(6, in);
    put(record, 28, u32(read_number(in)));
    put(record, 16, read_number(in));
    put(record, 88, text_of(read_name(in)));
    buffer += record;
  } else if (command == "single-roctx") { // THREAD TIME ID MESSAGE
    std::string record = start_traced(6, in), data(16, 0);
    const u64 id = read_number(in);
    put(data, 0, text_of(read_name(in)));
    put(data, 8, id);
    put(record, 28, u32(id));
    put(record, 32, data.data());
    write_single(record);
  } else if (command == "record") { // KIND, and the words from offset 16 on
    const u64 kind = read_number(in);
    std::string record(kind == 3 ? 56 : 96, 0);
    put(record, 0, kind);
    for (size_t offset = 16; offset < record.size(); offset += 8)
      put(record, offset, read_number(in));
    buffer += record;
  } else {
    return false;
  }
  return true;
}

static std::string describe(Instruction instruction) {
  return std::to_string(instruction.size) + "|" + (instruction.text ? instruction.text : "null") +
         "|" + (instruction.source ? instruction.source : "null");
}

static bool use_decoder(const std::string &command, std::istream &in) {
  if (command == "add") { // ID BASE SIZE FILE
    const u64 id = read_number(in), base = read_number(in), size = read_number(in);
    std::cout << "add "
              << call<int>("addDecoder", text_of(read_name(in)), u32(id), base, size, u64(0));
  } else if (command == "remove") { // ID BASE
    const u32 id = u32(read_number(in));
    std::cout << "remove " << call<int>("removeDecoder", id, read_number(in));
  } else if (command == "at") { // ADDRESS
    std::cout << "at " << describe(call<Instruction>("getInstructionFromAddr", read_number(in)));
  } else if (command == "in") { // ID OFFSET
    const u32 id = u32(read_number(in));
    std::cout << "in " << describe(call<Instruction>("getInstructionFromID", id, read_number(in)));
  } else if (command == "symbol") { // ADDRESS
    const char *name = call<const char *>("getSymbolName", read_number(in));
    std::cout << "symbol " << (name ? name : "null");
  } else if (command == "has-llvm") {
    std::ostringstream maps;
    maps << std::ifstream("/proc/self/maps").rdbuf();
    std::cout << "has-llvm " << (maps.str().find("libLLVM") != std::string::npos);
  } else {
    return false;
  }
  std::cout << '\n';
  return true;
}

// Each thread writes the buffer, and its last record singly, and decodes, ROUNDS times.
static void race(u64 thread_count, u64 rounds, u64 address) {
  std::vector<std::thread> threads(thread_count);
  for (std::thread &thread : threads)
    thread = std::thread([=] {
      for (u64 round = 0; round < rounds; round++) {
        write_buffer();
        write_single(buffer.substr(buffer.size() - 96));
        call<Instruction>("getInstructionFromAddr", address + (4 * round));
      }
    });
  for (std::thread &thread : threads)
    thread.join();
}

// From here on, the process can have only this many more bytes of memory.
static void limit_memory(u64 more) {
  u64 pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit = {(pages * u64(getpagesize())) + more, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

static void run(const std::string &command, std::istream &in) {
  if (command == "initialize") { // MAJOR
    std::cout << "initialize "
              << call<int>("rocprofiler_plugin_initialize", u32(read_number(in)), u32(0), nullptr)
              << '\n';
  } else if (command == "finalize") {
    call<void>("rocprofiler_plugin_finalize");
  } else if (command == "write") {
    std::cout << "write " << write_buffer() << '\n';
    buffer.clear();
  } else if (command == "write-often") { // TIMES; for utils/bench
    for (u64 left = read_number(in); left; left--)
      write_buffer();
  } else if (command == "write-singly") {
    std::cout << "write-singly " << write_single(buffer) << '\n';
    buffer.clear();
  } else if (command == "race") { // THREADS ROUNDS ADDRESS
    const u64 threads = read_number(in), rounds = read_number(in);
    race(threads, rounds, read_number(in));
  } else if (command == "profiler-size") {
    profiler_size = read_number(in);
  } else if (command == "exit-in-child") {
    if (fork() == 0) {
      call<void>("rocprofiler_plugin_finalize");
      _exit(0);
    }
    wait(nullptr);
  } else if (command ==
             "huge-mark") { // THREAD TIME: a message that the plugin has no memory to copy
    std::string record = start_traced(6, in);
    put(record, 88, names.emplace_back(64 << 20, 'x').c_str());
    buffer += record;
    limit_memory(16 << 20);
  } else if (!command.empty() && !build_record(command, in) && !use_decoder(command, in)) {
    throw std::invalid_argument(command);
  }
}

int main(int argc, char **argv) try {
  if (argc != 2 || !(plugin = dlopen(argv[1], RTLD_LAZY)))
    throw std::invalid_argument(argc == 2 ? dlerror() : "name a plugin");
  counters.emplace_back();
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream in(line);
    std::string command;
    in >> command;
    run(command, in);
  }
  return 0;
} catch (const std::exception &error) {
  std::cerr << "scripted-host: " << error.what() << '\n';
  return 1;
}
