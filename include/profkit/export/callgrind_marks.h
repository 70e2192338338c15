// What our callgrind files hold beyond the format, so that they read back to the same costs. Other
// readers skip it: it stands in comments and descriptions.
#ifndef PROFKIT_EXPORT_CALLGRIND_MARKS_H
#define PROFKIT_EXPORT_CALLGRIND_MARKS_H

#define PK_CALLGRIND_CREATOR "profkit"

// Before a sentence of the provenance.
#define PK_CALLGRIND_NOTE "desc: Note:"

// The profile has no call counts; each call is written with a count of 1.
#define PK_CALLGRIND_NO_CALLS "desc: Calls: not counted"

// The next call's count is 0, but is written as 1.
#define PK_CALLGRIND_UNCOUNTED "# uncounted"

// Before the number of times that the function was entered without a caller.
#define PK_CALLGRIND_ROOT_CALLS "# root calls:"

// After a function's name is defined, before the variant and the name of the function that it
// stands for. With neither, it stands for the caller of all roots.
#define PK_CALLGRIND_STANDS_FOR "# stands for:"

#endif
