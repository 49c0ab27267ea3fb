//go:build !linux

package output

var createTemporary = createNamed
