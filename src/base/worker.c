#include "base/worker.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"

/* The program's handlers must not run here. A terminal signals the whole group, and it is the parent that decides. */
static void leave_the_program(pid_t parent) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS}, stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < RD_COUNT(faults); i++) (void)signal(faults[i], SIG_DFL);
    for (int i = 0; i < RD_COUNT(stops); i++) (void)signal(stops[i], SIG_IGN);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(0);
}

raddle_status rd_worker_start(void (*work)(const rd_worker *parent, void *context), void *context, rd_worker *out) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return rd_fail(RADDLE_IO_FAILED, "cannot connect to a worker: %s", strerror(errno));
    const pid_t parent = getpid(), child = fork();
    const int error = errno;
    (void)close(ends[child != 0]);
    if (child == 0) {
        leave_the_program(parent);
        work(&(rd_worker){parent, ends[1]}, context);
        _exit(0);
    }
    *out = (rd_worker){child, ends[0]};
    if (child > 0) return RADDLE_OK;
    (void)close(ends[0]);
    return rd_fail(RADDLE_NO_MEMORY, "cannot start a worker: %s", strerror(error));
}

void rd_worker_send(const rd_worker *parent, const void *message, size_t bytes) {
    while (send(parent->socket, message, bytes, MSG_NOSIGNAL) < 0)
        if (errno != EINTR) _exit(1);
}

rd_worker_news rd_worker_receive(const rd_worker *worker, void *message, size_t bytes, int milliseconds) {
    if (poll(&(struct pollfd){.fd = worker->socket, .events = POLLIN}, 1, milliseconds) <= 0) return RD_WORKER_SILENT;
    const ssize_t got = recv(worker->socket, message, bytes, 0);
    if (got < 0 && errno == EINTR) return RD_WORKER_SILENT;
    return got == (ssize_t)bytes ? RD_WORKER_SPOKE : RD_WORKER_ENDED;
}

void rd_worker_stop(const rd_worker *worker, char *how, size_t size) {
    int status = 0;
    if (waitpid(worker->process, &status, WNOHANG) == 0) { /* else its number may be another's by now */
        (void)kill(worker->process, SIGKILL);
        while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR) continue;
    }
    (void)close(worker->socket);
    if (WIFSIGNALED(status)) (void)snprintf(how, size, "%s", strsignal(WTERMSIG(status)));
    else (void)snprintf(how, size, "exit status %d", WEXITSTATUS(status));
}
