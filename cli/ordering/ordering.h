/* The actions of `raddle ordering`. Each gets the operands after its name. */
#ifndef CLI_ORDERING_H
#define CLI_ORDERING_H

#include "command.h"

extern const cli_option cli_explain_options[], cli_audit_options[], cli_litmus_options[];

cli_outcome cli_explain(const cli_call *call, const char *words);
cli_outcome cli_audit(const cli_call *call);
cli_outcome cli_litmus(const cli_call *call, const char *words);

/* As cli_library, but a bad argument is wrong usage. */
cli_outcome cli_ordering_status(raddle_status status);

/* Exit status 1 for a check that ran and found something, which --json still reports. */
cli_outcome cli_found_faults(void);

#endif
