//go:build unix

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static char note[4096];
static atomic_int armed;
static struct sigaction previous[NSIG];

static void on_fault(int number, siginfo_t *info, void *context) {
	int earlier_errno = errno, noted = armed;
	if (noted) close(open(note, O_WRONLY | O_CREAT, 0600));
	previous[number].sa_sigaction(number, info, context);
	// Go's handler returns only if the fault was Go's own, and is now a panic.
	if (noted) unlink(note);
	errno = earlier_errno;
}

static void install(void) {
	const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
		sigaction(faults[i], NULL, &previous[faults[i]]);
		struct sigaction action = previous[faults[i]]; // with Go's mask, and its stack for signals
		action.sa_sigaction = on_fault;
		if (action.sa_flags & SA_SIGINFO) sigaction(faults[i], &action, NULL);
	}
}

void crash_arm(const char *path) {
	if (!note[0]) install();
	snprintf(note, sizeof note, "%s", path);
	armed = 1;
}

int crash_disarm(void) {
	armed = 0;
	return 0;
}
