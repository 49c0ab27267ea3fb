// A Vulkan library that ends the process as it starts, in the way that the variable FAULT names.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *fault(void *nowhere) {
	*(volatile int *)nowhere = 1;
	return NULL;
}

int vkCreateInstance(void) {
	const char *how = getenv("FAULT");
	pthread_t thread;
	if (!strcmp(how, "access")) fault(NULL);
	if (!strcmp(how, "abort")) abort();
	if (!strcmp(how, "thread") && !pthread_create(&thread, NULL, fault, NULL)) pthread_join(thread, NULL);
	if (!strcmp(how, "kill")) kill(getpid(), SIGKILL);
	return -1;
}

void vkEnumeratePhysicalDevices(void) {}
void vkGetPhysicalDeviceProperties(void) {}
void vkDestroyInstance(void) {}
