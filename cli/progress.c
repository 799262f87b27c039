#include "progress.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "team.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static atomic_int received;

static struct {
    const char *stage; /* NULL where no bar is drawn */
    double from, to, next_draw;
    bool shown;
} bar;

static void note_signal(int number) { received = number; }

static void set_handlers(void (*handler)(int)) {
    for (int i = 0; i < CLI_COUNT(stop_signals); i++) {
        struct sigaction old;
        const struct sigaction new = {.sa_handler = handler, .sa_flags = (int)SA_RESETHAND};
        if (sigaction(stop_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as under nohup */
            (void)sigaction(stop_signals[i], &new, NULL);
    }
}

void cli_progress_begin(const char *stage) {
    bar.stage = isatty(STDERR_FILENO) ? stage : NULL;
    bar.next_draw = cli_seconds() + 0.25; /* quick work needs no bar */
    cli_progress_span(0, 1);
    set_handlers(note_signal);
}

void cli_progress_end(void) {
    set_handlers(SIG_DFL);
    cli_progress_hide();
    bar.stage = NULL;
    if (cli_ranks() == 1) cli_end_if_interrupted(); /* a team first lets its leader tidy up */
}

void cli_end_if_interrupted(void) {
    if (!received) return;
    (void)fputs("raddle: interrupted\n", stderr);
    (void)raise(received);
}

void cli_progress_span(double from, double to) {
    bar.from = from;
    bar.to = to;
}

int cli_progress(void *unused, double done) {
    (void)unused;
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    if (bar.stage && cli_seconds() >= bar.next_draw) {
        const double share = bar.from + done * (bar.to - bar.from);
        (void)fprintf(stderr, "\r%s [%-*.*s] %3.0f%%", bar.stage, width, (int)(share * width), full, 100 * share);
        bar.next_draw = cli_seconds() + 0.1;
        bar.shown = true;
    }
    return cli_interrupted();
}

bool cli_interrupted(void) { return received != 0; }

void cli_progress_hide(void) {
    if (bar.shown) (void)fputs("\r\033[K", stderr);
    bar.shown = false;
}
