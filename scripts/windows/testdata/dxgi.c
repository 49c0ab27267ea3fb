// A graphics driver that crashes as DirectML starts. The first call is ONNX Runtime's list of devices, which starts no driver.
#include <windows.h>

__declspec(dllexport) HRESULT WINAPI CreateDXGIFactory2(UINT flags, const void *kind, void **factory) {
	static int calls;
	return calls++ ? *(volatile HRESULT *)0 : E_FAIL;
}
