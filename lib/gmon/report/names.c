// How the reports write the names of symbols and source files.
#include "reports.h"

#include "profkit/gmon/read/demangle.h"
#include "profkit/object/source_path.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/table/table.h"

#include <inttypes.h>

void pk_gmon_put_file_name(struct pk_buffer *out, const struct pk_gmon_report *report,
                           const char *path) {
  pk_put_printable(
      out, pk_str_of(report->options->shows_full_paths ? path : pk_source_base_name(path)), "");
}

void pk_gmon_put_name(struct pk_buffer *out, const struct pk_gmon_report *report,
                      const struct pk_gmon_symbol *symbol) {
  const struct pk_gmon_report_options *options = report->options;
  PK_AUTO_FREE char *demangled =
      pk_gmon_display_name(report->analysis->symbols.object, symbol->name, options->demangling);
  struct pk_str name = pk_str_of(demangled ? demangled : symbol->name);
  if (options->format == PK_REPORT_TABLE)
    pk_put_printable(out, name, "");
  else
    pk_put_str(out, name);
  if (!(options->by_line || options->shows_locations) || !symbol->path)
    return;
  pk_put(out, " (");
  pk_gmon_put_file_name(out, report, symbol->path);
  pk_put_format(out, ":%" PRIu32, symbol->line);
  if (options->by_line)
    pk_put_format(out, " @ %" PRIx64, symbol->address);
  pk_put_char(out, ')');
}
