// Package synth makes images whose labels are known: simulated scans and pictures of cut tissue.
package synth
