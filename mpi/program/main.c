/* raddle-mpi: the commands of `raddle` that ranks can share, and what passes from the ranks to their leader. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "job.h"
#include "progress.h"

enum { PIECE_BYTES = 1 << 30, MOST_INDEXES = 4, OUTCOMES = CLI_USAGE + 1 };

const char cli_program[] = "raddle-mpi";

static int rank, ranks;
static cli_outcome agreed;
static raddle_mpi_index *spent[MOST_INDEXES];
static int spent_count;

/* A follower's standard error. It is shown only if it has something to add. */
static FILE *real_errors;
static char *notes;
static size_t note_bytes;

int cli_rank(void) { return rank; }
int cli_ranks(void) { return ranks; }

static cli_outcome agree(cli_outcome own, cli_step step) {
    if (agreed != CLI_OK) return agreed;
    int least[] = {own == CLI_OK ? INT_MAX : rank * OUTCOMES + (int)own, (int)step, -(int)step};
    MPI_Allreduce(MPI_IN_PLACE, least, CLI_COUNT(least), MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (least[0] == INT_MAX)
        return agreed = least[1] == -least[2] ? CLI_OK
                                              : cli_fail("the ranks are out of step: their arguments or files differ");
    if (least[0] / OUTCOMES == rank && rank > 0 && fflush(stderr) == 0 && note_bytes > 0)
        (void)fprintf(real_errors, "rank %d: %.*s", rank, (int)note_bytes, notes);
    return agreed = (cli_outcome)(least[0] % OUTCOMES);
}

cli_outcome cli_job_goes_on(cli_step step) { return agree(CLI_OK, step) == CLI_OK ? CLI_OK : CLI_FAILED; }

void cli_job_free_at_end(raddle_mpi_index *index) {
    if (spent_count < MOST_INDEXES) spent[spent_count++] = index;
}

cli_outcome cli_team_most(int64_t *value) {
    CLI_TRY(cli_job_goes_on(CLI_COMPARING));
    MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    return CLI_OK;
}

static int piece_at(int64_t at, int64_t bytes) { return (int)cli_min(bytes - at, PIECE_BYTES); }

cli_outcome cli_team_collect(const void *data, int64_t bytes, cli_take_fn *take, void *context) {
    int64_t most = rank ? bytes : 0;
    CLI_TRY(cli_team_most(&most));
    if (most == 0) return CLI_OK;
    char *room = cli_allocate(rank ? 0 : most, 1, 1, "a rank's results");
    if (!room || cli_job_goes_on(CLI_COLLECTING) != CLI_OK) {
        free(room);
        return CLI_FAILED;
    }
    if (rank) MPI_Send(&bytes, 1, MPI_INT64_T, 0, 0, MPI_COMM_WORLD);
    for (int64_t at = 0; rank && at < bytes; at += PIECE_BYTES)
        MPI_Send((const char *)data + at, piece_at(at, bytes), MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    for (int from = 1; !rank && from < ranks; from++) {
        MPI_Recv(&bytes, 1, MPI_INT64_T, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int64_t at = 0; at < bytes; at += PIECE_BYTES)
            MPI_Recv(room + at, piece_at(at, bytes), MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        take(context, room, bytes);
    }
    free(room);
    return CLI_OK;
}

static void print_notes(void *unused, const char *text, int64_t bytes) {
    (void)unused;
    if (bytes > 0) cli_note("%.*s", (int)bytes - 1, text);
}

cli_outcome cli_team_pass_notes(bool are_wanted) {
    if (rank) (void)fflush(stderr);
    if (are_wanted) CLI_TRY(cli_team_collect(notes, (int64_t)note_bytes, print_notes, NULL));
    if (rank) rewind(stderr);
    return CLI_OK;
}

static cli_outcome fall_silent(void) {
    FILE *held = open_memstream(&notes, &note_bytes);
    if (!held || !freopen("/dev/null", "w", stdout)) return cli_fail("rank %d cannot set its output aside", rank);
    stderr = held;
    return CLI_OK;
}

int main(int count, char **arguments) {
    if (!isatty(STDERR_FILENO)) (void)setvbuf(stderr, NULL, _IOLBF, 0); /* Open MPI 5 may put half a line in stdout */
    static const cli_command *const commands[] = {&cli_search, &cli_build, &cli_kmeans, &cli_track, NULL};
    int threading;
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    real_errors = stderr;
    cli_outcome outcome = rank ? fall_silent() : CLI_OK;
    if (outcome == CLI_OK) outcome = cli_dispatch(commands, count, arguments);
    outcome = agree(outcome, CLI_ENDING);
    cli_end_if_interrupted();
    for (int i = 0; i < spent_count; i++) raddle_mpi_index_free(spent[i]);
    stderr = real_errors;
    MPI_Finalize();
    return (int)outcome;
}
