// llvm::cl splits the command line; what a flag means is left to the C option table.
#include "profkit/llvm/bridge.h"

#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/raw_ostream.h"

#include <memory>
#include <string>
#include <vector>

using namespace llvm;

namespace {

class ForwardedFlag final : public cl::Option {
public:
  ForwardedFlag(const pk_llvm_flag &flag, pk_llvm_flag_handler *handler, void *context)
      : Option(cl::ZeroOrMore, cl::NotHidden), id(flag.id), handler(handler), context(context) {
    if (flag.name)
      setArgStr(flag.name); // also lets one-letter flags be grouped
    else
      setFormattingFlag(cl::Positional);
    if (ArgStr == "j")
      setFormattingFlag(cl::Prefix); // -j4, as for make
    setValueExpectedFlag(flag.takes_value ? cl::ValueRequired : cl::ValueOptional);
    addArgument();
  }

  size_t getOptionWidth() const override { return 0; }
  void printOptionInfo(size_t) const override {}
  void printOptionValue(size_t, bool) const override {}
  void setDefault() override {}

private:
  bool handleOccurrence(unsigned, StringRef, StringRef value) override {
    handler(context, id, value.data() ? value.str().c_str() : nullptr);
    return false;
  }

  int id;
  pk_llvm_flag_handler *handler;
  void *context;
};

// cl suggests the nearest flag however far it is, such as `--d=x` for `--exe=x`. It does so in a
// line of its own, after the one that quotes the unknown flag.
std::string drop_far_suggestions(StringRef messages) {
  const auto quoted_flag = [](StringRef line) {
    return line.split('\'').second.split('\'').first.split('=').first.ltrim('-');
  };
  std::string kept;
  for (StringRef line, previous; !messages.empty(); previous = line) {
    std::tie(line, messages) = messages.split('\n');
    const StringRef typed = quoted_flag(previous), suggested = quoted_flag(line);
    if (!line.contains("Did you mean") || typed.edit_distance(suggested) <= (typed.size() + 1) / 3)
      kept += line.str() + '\n';
  }
  return kept;
}

} // namespace

bool pk_llvm_parse_flags(const char *tool, int argc, char **argv, const pk_llvm_flag *flags,
                         size_t flag_count, pk_llvm_flag_handler *handler, void *context) {
  // Asking for LLVM's own options creates them, so that the reset removes them for good.
  cl::getRegisteredOptions();
  cl::ResetCommandLineParser();

  std::vector<std::unique_ptr<ForwardedFlag>> options;
  options.push_back(std::make_unique<ForwardedFlag>(pk_llvm_flag{nullptr, true, PK_LLVM_POSITIONAL},
                                                    handler, context));
  for (size_t i = 0; i < flag_count; i++)
    options.push_back(std::make_unique<ForwardedFlag>(flags[i], handler, context));

  // cl starts each message with the program's name, and prints some of them itself.
  const std::string prefix = std::string(tool) + ": error";
  std::vector<const char *> arguments(argv, argv + argc);
  arguments[0] = prefix.c_str();
  std::string messages;
  raw_string_ostream stream(messages);
  const bool parsed = cl::ParseCommandLineOptions(argc, arguments.data(), "", &stream);
  cl::ResetCommandLineParser();

  const std::string quoted_prefix = "'" + prefix;
  for (size_t at; (at = messages.find(quoted_prefix)) != std::string::npos;)
    messages.replace(at + 1, prefix.size(), tool);
  if (!messages.empty() && messages.rfind(prefix, 0) != 0)
    errs() << prefix << ": ";
  errs() << drop_far_suggestions(messages);
  return parsed;
}

void pk_llvm_expand_arguments(int argc, char **argv, pk_llvm_flag_handler *handler, void *context) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *, 16> arguments(argv, argv + argc);
  cl::ExpandResponseFiles(saver, cl::TokenizeGNUCommandLine, arguments);
  for (const char *argument : arguments)
    handler(context, PK_LLVM_POSITIONAL, argument);
}
