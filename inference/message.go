package inference

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"syscall"
)

// How ONNX Runtime reports, on Windows, a library that will not load and a system call that failed.
var (
	missingDLL  = regexp.MustCompile(`([^"\\]+\.dll)" which is missing`)
	failedCall  = regexp.MustCompile(`Exception\(\d+\) tid\(\w+\) (\w{8}) ?(.*)`)
	errorNumber = regexp.MustCompile(`^.*\[ONNXRuntimeError\] : \d+ : \w+ : `)
)

// missingObject is how Linux reports a library that it cannot find.
var missingObject = regexp.MustCompile(`([^/\s]+\.so[.\d]*): cannot open shared object file`)

// missingLibrary is the one that a message says cannot be found, or "".
func missingLibrary(message string) string {
	for _, pattern := range []*regexp.Regexp{missingDLL, missingObject} {
		if found := pattern.FindStringSubmatch(message); found != nil {
			return found[1]
		}
	}
	return ""
}

// brief keeps the end of one of ONNX Runtime's long messages, where the cause is.
func brief(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	message := strings.Join(strings.Fields(err.Error()), " ")
	if library := missingLibrary(message); library != "" {
		return library + " is missing"
	}
	if found := failedCall.FindStringSubmatch(message); found != nil {
		return strings.TrimSuffix(fmt.Sprintf("Windows reports error %s: %s", found[1], strings.TrimSuffix(found[2], ".")), ": ")
	}
	// Source locations are followed by a C++ signature, and that by the cause.
	if strings.Contains(message, ".cc:") || strings.Contains(message, ".h:") {
		for _, separator := range []string{" was false. ", ")> ", ") const ", "&) ", "*) "} {
			if at := strings.LastIndex(message, separator); at >= 0 && at+len(separator) < len(message) {
				message = message[at+len(separator):]
			}
		}
		message = errorNumber.ReplaceAllString(windowsLocation.ReplaceAllString(message, ""), "")
	}
	return message
}

// windowsLocation is a source location as Microsoft's compiler gives it, whose function has no signature.
var windowsLocation = regexp.MustCompile(`^.*[A-Z]:\\\S+\.(cc|h):\d+ \S+ `)

// unusableRuntime explains why the library at path did not load.
func unusableRuntime(path string, err error) error {
	const moduleNotFound, procedureNotFound, initialisationFailed = 126, 127, 1114
	number, _ := errors.AsType[syscall.Errno](err)
	if runtime.GOOS == "windows" && (number == moduleNotFound || number == initialisationFailed || number == procedureNotFound) {
		return fmt.Errorf("%s cannot start; install the latest Microsoft Visual C++ Redistributable (x64), which it needs", path)
	}
	return fmt.Errorf("%s is not a usable ONNX Runtime 1.31: %w", path, err)
}
