#include "ordering/ordering.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "report.h"

enum { EXPLAIN, AUDIT, LITMUS, ACTIONS, MOST_WORDS = 16 };

static const cli_option mode_option[] = {
    {"mode", 0, "MODE", "explain, audit: cu, wgp or tgsplit (default: the target's usual one; else each that it has)"},
    {0}};

cli_outcome cli_ordering_status(raddle_status status) {
    return status == RADDLE_INVALID ? cli_misuse("%s", raddle_last_error()) : cli_library(status);
}

cli_outcome cli_found_faults(void) {
    (void)cli_report_end(CLI_OK);
    (void)cli_report_begin(false);
    (void)cli_flush_rows();
    return CLI_FAILED;
}

static cli_outcome run(const cli_call *call) {
    static const char *const names[ACTIONS] = {"explain", "audit", "litmus"};
    static const char *const reasons[ACTIONS] = {"is for explain", "is for audit", "is for litmus"};
    const cli_option *const options[ACTIONS] = {cli_explain_options, cli_audit_options, cli_litmus_options};
    int action = 0;
    while (action < ACTIONS && strcasecmp(call->operands[0], names[action]) != 0) action++;
    if (action == ACTIONS) return cli_misuse("\"%s\" is not explain, audit or litmus", call->operands[0]);
    for (int other = 0; other < ACTIONS; other++)
        if (other != action) CLI_TRY(cli_forbid(call, options[other], reasons[other]));
    if (action == LITMUS) CLI_TRY(cli_forbid(call, mode_option, "is for explain and audit"));
    if (action == AUDIT && call->operand_count > 1)
        return cli_misuse("unexpected argument \"%s\"; audit takes --target and --clang", call->operands[1]);
    if (action == AUDIT) return cli_audit(call);

    char words[256] = "";
    for (int i = 1; i < call->operand_count; i++) {
        const size_t used = strlen(words);
        if (snprintf(words + used, sizeof words - used, " %s", call->operands[i]) >= (int)(sizeof words - used))
            return cli_misuse("\"%s\" is too long", call->operands[i]);
    }
    return action == EXPLAIN ? cli_explain(call, words) : cli_litmus(call, words);
}

const cli_command cli_ordering = {
    .name = "ordering",
    .operands = "explain TARGET OPERATION ORDER SCOPE [MEMORY] | audit | litmus [TEST...]",
    .summary = "Explain AMDGPU's memory model, audit a compiler against it, or run litmus tests.",
    .least_operands = 1,
    .most_operands = MOST_WORDS,
    .options = {cli_explain_options, mode_option, cli_audit_options, cli_litmus_options},
    .run = run};
