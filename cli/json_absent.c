/* What a build without Jansson answers. */
#include "json.h"

cli_outcome cli_json_begin(void) {
    return cli_fail("this build of Raddle has no --json; install libjansson-dev and build again");
}

void cli_json_add(const char *list, const cli_field *fields) { (void)list, (void)fields; }

cli_outcome cli_json_end(cli_outcome outcome) { return outcome; }
