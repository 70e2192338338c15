// For the drop-in names in libexec/profkit, which hand their work to other tools.
#ifndef PROFKIT_SUPPORT_CLI_DISPATCH_H
#define PROFKIT_SUPPORT_CLI_DISPATCH_H

typedef int pk_tool_main(int argc, char **argv);

// Runs the tool without the subcommand in argv[1], and gives its exit status.
static inline int pk_dispatch(pk_tool_main *tool, int argc, char **argv) {
  argv[1] = argv[0];
  return tool(argc - 1, argv + 1);
}

#endif
