/* Writing a new file in pieces of any size, compressed if its name asks for that. */
#ifndef RD_IO_OUTPUT_H
#define RD_IO_OUTPUT_H

#include <raddle/base.h>

typedef struct rd_output rd_output;

raddle_status rd_output_open(const char *path, rd_output **out);
raddle_status rd_output_write(rd_output *output, const void *data, int64_t bytes);

/* Text as one cell of a table: in quotes if it is empty or has any of `specials`. What a spreadsheet would run as a
 * formula gets quotes and an apostrophe. */
raddle_status rd_output_cell(rd_output *output, const char *text, const char *specials);

/* As rd_new_file_close. */
raddle_status rd_output_close(rd_output *output, raddle_status status);

/* Fails as rd_output_open would, and changes nothing. */
raddle_status rd_output_check(const char *path);

#endif
