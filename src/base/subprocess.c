/* The three streams are files in memory: unlike pipes, they never fill, and nothing is left behind. */
#include "base/subprocess.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"

enum { STREAMS = 3 };

static raddle_status read_whole(int stream, char **text) {
    const off_t bytes = lseek(stream, 0, SEEK_END);
    *text = rd_allocate(bytes + 1, 1);
    if (!*text) return RADDLE_NO_MEMORY;
    if (pread(stream, *text, (size_t)bytes, 0) == bytes) return RADDLE_OK;
    return rd_fail(RADDLE_IO_FAILED, "cannot read a program's output: %s", strerror(errno));
}

static raddle_status run_with(const char *const *arguments, const int streams[STREAMS], rd_subprocess *out) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int error = posix_spawn_file_actions_init(&actions), ending;
    if (error) return rd_fail(RADDLE_NO_MEMORY, "cannot run %s: %s", *arguments, strerror(error));
    for (int i = 0; i < STREAMS && !error; i++) error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!error) error = posix_spawnp(&child, *arguments, &actions, NULL, (char *const *)arguments, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    if (error) return rd_fail(RADDLE_UNAVAILABLE, "cannot run %s: %s", *arguments, strerror(error));
    while (waitpid(child, &ending, 0) < 0)
        if (errno != EINTR) return rd_fail(RADDLE_IO_FAILED, "cannot wait for %s: %s", *arguments, strerror(errno));
    out->has_succeeded = WIFEXITED(ending) && WEXITSTATUS(ending) == 0;
    RD_TRY(read_whole(streams[STDOUT_FILENO], &out->output));
    return read_whole(streams[STDERR_FILENO], &out->errors);
}

raddle_status rd_subprocess_run(const char *const *arguments, const char *input, rd_subprocess *out) {
    *out = (rd_subprocess){0};
    int streams[STREAMS], made = 0;
    while (made < STREAMS && (streams[made] = memfd_create("raddle", MFD_CLOEXEC)) >= 0) made++;
    const size_t bytes = strlen(input);
    const raddle_status status =
        made == STREAMS && pwrite(streams[STDIN_FILENO], input, bytes, 0) == (ssize_t)bytes
            ? run_with(arguments, streams, out)
            : rd_fail(RADDLE_IO_FAILED, "cannot hand %s its input: %s", *arguments, strerror(errno));
    while (made) (void)close(streams[--made]);
    return status;
}

void rd_subprocess_release(rd_subprocess *ended) {
    free(ended->output);
    free(ended->errors);
    *ended = (rd_subprocess){0};
}
