// hold FILE MILLISECONDS keeps a file open for reading, as a virus scanner or a viewer does. Without arguments it only succeeds.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int count, char **arguments) {
	if (count < 3) return 0;
	if (CreateFileA(arguments[1], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) == INVALID_HANDLE_VALUE) return 1;
	puts("held");
	fflush(stdout);
	Sleep(atoi(arguments[2]));
	return 0;
}
