/* Look-up of tuned parameters. docs/tuning.md gives the order of the search. */
#ifndef RD_DEVICE_TUNING_H
#define RD_DEVICE_TUNING_H

#include "device/tuning_results.h"

/* The files under tuning/. */
extern const char rd_shipped_tuning[];

/* Where the user's own results are kept, or NULL if nowhere. Release with free. */
raddle_status rd_user_tuning_path(char **out);

raddle_status rd_read_tuning_file(const char *path, char **out);

/* Those results, or NULL if there are none or they cannot be read. Release with free. */
char *rd_read_user_tuning(void);

typedef struct {
    rd_kinship reach; /* of the section or the default; RD_UNRELATED if nothing was found */
    int user_line;    /* if it is an entry of the user's */
    int derived_from; /* if it is a derived default: from so many series */
    double seconds;   /* on this very model, or 0 */
    rd_configuration configuration;
} rd_tuned_choice;

/* Where nothing applies, the configuration is all zeros. */
rd_tuned_choice rd_choose_from(const rd_tuning_results *results, const rd_tuning_section *device);

/* The same from the texts, either of which may be NULL. Where nothing applies, it gives the declared defaults. */
raddle_status rd_look_up_tuning(const char *user, const char *shipped, const rd_tuning_section *device,
                                const rd_tuning_key *key, rd_tuned_choice *out);

#endif
