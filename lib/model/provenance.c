#include "profkit/model/provenance.h"

#include "profkit/support/base/escape.h"

void pk_provenance_cleanup(struct pk_provenance *provenance) {
  pk_buffer_cleanup(&provenance->title);
  pk_buffer_cleanup(&provenance->recorder);
  pk_buffer_cleanup(&provenance->filters);
  pk_buffer_cleanup(&provenance->notes);
}

void pk_provenance_note(struct pk_provenance *provenance, const char *format, ...) {
  PK_AUTO(pk_buffer) text = {0};
  PK_AUTO(pk_buffer) line = {0};
  va_list arguments;
  va_start(arguments, format);
  pk_put_vformat(&text, format, arguments);
  va_end(arguments);
  pk_put_printable(&line, pk_buffer_str(&text), "");
  pk_put_char(&line, '\n');
  if (!pk_str_contains(pk_buffer_str(&provenance->notes), pk_buffer_str(&line)))
    pk_put_format(&provenance->notes, "%.*s", (int)line.size, line.data);
}

void pk_provenance_add_filter(struct pk_provenance *provenance, const char *flag,
                              const char *value) {
  PK_AUTO(pk_buffer) printable = {0};
  pk_put_printable(&printable, pk_str_of(value ? value : ""), "");
  PK_AUTO(pk_buffer) filter = {0};
  pk_put_format(&filter, "--%s%s%.*s", flag, value ? "=" : "",
                PK_EXCERPT(pk_buffer_str(&printable)));
  // Each run of a side is read with the same flags.
  for (const char *at = pk_buffer_str(&provenance->filters).data; (at = strstr(at, filter.data));
       at++)
    if (!at[filter.size] || at[filter.size] == ' ')
      return;
  pk_put_format(&provenance->filters, "%s%s", provenance->filters.size ? " " : "", filter.data);
}

const char *pk_estimate_notice(unsigned estimates) {
  if (estimates & PK_ESTIMATED_SELF)
    return "Stacks, and the costs of functions, are estimated: the profile records only who called "
           "whom.";
  if (estimates & PK_ESTIMATED_TOTALS)
    return "Stacks and totals are estimated: the profile records only who called whom.";
  return estimates ? "Stacks are estimated: the profile records only who called whom." : NULL;
}

bool pk_provenance_is_of_perf(const struct pk_provenance *provenance) {
  return pk_str_contains(pk_buffer_str(&provenance->recorder), PK_STR("perf"));
}

void pk_put_caveats(struct pk_buffer *out, const struct pk_provenance *provenance,
                    bool shows_stacks) {
  if (provenance->filters.size)
    pk_put_format(out, "Read with %s.\n", provenance->filters.data);
  pk_put_str(out, pk_buffer_str(&provenance->notes));
  if (provenance->lacks_stacks)
    pk_put_format(out, "Recorded without stacks, so totals leave out calls%s.\n",
                  pk_provenance_is_of_perf(provenance) ? "; perf records them with -g" : "");
  unsigned estimates = provenance->estimates;
  const char *notice =
      pk_estimate_notice(shows_stacks || estimates != PK_ESTIMATED_STACKS ? estimates : 0);
  if (notice)
    pk_put_format(out, "%s\n", notice);
}
