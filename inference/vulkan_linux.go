package inference

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>

// The few Vulkan 1.0 declarations needed, so that building needs no Vulkan headers.
typedef struct { uint32_t type; void *next; uint32_t flags; void *application;
	uint32_t layerCount; void *layers; uint32_t extensionCount; void *extensions; } InstanceInfo;
typedef struct { uint32_t api, driver, vendor, id, kind; char name[256]; uint64_t rest[128]; } Properties;

enum { instanceInfoType = 1, kindCPU = 4, maxAdapters = 16 };

static uint32_t listAdapters(Properties *found) {
	void *vulkan = dlopen("libvulkan.so.1", RTLD_NOW);
	if (!vulkan) return 0;
	int (*create)(InstanceInfo *, void *, void **) = dlsym(vulkan, "vkCreateInstance");
	int (*enumerate)(void *, uint32_t *, void **) = dlsym(vulkan, "vkEnumeratePhysicalDevices");
	void (*describe)(void *, Properties *) = dlsym(vulkan, "vkGetPhysicalDeviceProperties");
	void (*destroy)(void *, void *) = dlsym(vulkan, "vkDestroyInstance");
	InstanceInfo info = {instanceInfoType};
	void *instance, *devices[maxAdapters];
	if (!create || !enumerate || !describe || !destroy || create(&info, 0, &instance) != 0) return 0;
	uint32_t count = maxAdapters;
	if (enumerate(instance, &count, devices) < 0) count = 0;
	for (uint32_t i = 0; i < count; i++) describe(devices[i], &found[i]);
	destroy(instance, 0);
	return count;
}
*/
import "C"

import "sync"

// VulkanAdapters asks the Vulkan loader what it has, because ONNX Runtime
// does not say whether the adapter that WebGPU would get is a real GPU.
func VulkanAdapters() []Adapter { return vulkanAdapters() }

var vulkanAdapters = sync.OnceValue(func() []Adapter {
	var found [C.maxAdapters]C.Properties
	adapters := make([]Adapter, C.listAdapters(&found[0]))
	for i := range adapters {
		adapters[i] = Adapter{Name: C.GoString(&found[i].name[0]), Software: found[i].kind == C.kindCPU}
	}
	return adapters
})
