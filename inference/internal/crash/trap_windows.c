#include <stdatomic.h>
#include <windows.h>

static wchar_t note[4096];
static atomic_int armed, noted;

static LONG CALLBACK on_fault(EXCEPTION_POINTERS *exception) {
	switch (exception->ExceptionRecord->ExceptionCode) {
	case EXCEPTION_ACCESS_VIOLATION:
	case EXCEPTION_ILLEGAL_INSTRUCTION:
	case EXCEPTION_INT_DIVIDE_BY_ZERO:
	case EXCEPTION_PRIV_INSTRUCTION:
	case EXCEPTION_STACK_OVERFLOW:
		if (armed) {
			noted = 1;
			CloseHandle(CreateFileW(note, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL));
		}
	}
	return EXCEPTION_CONTINUE_SEARCH;
}

void crash_arm(const char *path) {
	// It comes after Go's handler, which keeps the faults of Go's own code.
	if (!note[0]) AddVectoredExceptionHandler(0, on_fault);
	MultiByteToWideChar(CP_UTF8, 0, path, -1, note, ARRAYSIZE(note));
	armed = 1;
}

int crash_disarm(void) {
	armed = 0;
	return atomic_exchange(&noted, 0);
}
