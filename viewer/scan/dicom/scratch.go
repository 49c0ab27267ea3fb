package dicom

import "sync"

// spare holds buffers of samples that have been painted, which saves a cine half its allocation.
var spare sync.Pool

// scratch returns a buffer with any content.
func scratch(length int) []byte {
	if buffer, ok := spare.Get().(*[]byte); ok && cap(*buffer) >= length && cap(*buffer) <= 2*length {
		return (*buffer)[:length]
	}
	return make([]byte, length)
}

// recycle offers a buffer that nothing refers to any more.
func recycle(buffer []byte) { spare.Put(&buffer) }
