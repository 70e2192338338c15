// What a row says that it is, in its Kind or Domain column.
#ifndef PROFKIT_LIB_ROCM_INPUT_ROW_KIND_H
#define PROFKIT_LIB_ROCM_INPUT_ROW_KIND_H

#include "schema.h"

// What a row of this Kind holds, in a file whose columns are those of `columns`. It is
// PK_HOLDS_UNKNOWN if we do not know the kind, or it does not fit known columns.
enum pk_roc_content pk_roc_content_of_kind(const char *kind, enum pk_roc_content columns);

// PK_ROC_OTHER for a domain that we do not know.
enum pk_roc_kind pk_roc_kind_of_domain(const char *domain);

#endif
