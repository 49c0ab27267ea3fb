//go:build !linux

package inference

// VulkanAdapters is empty here: only Linux uses Vulkan.
func VulkanAdapters() []Adapter { return nil }
