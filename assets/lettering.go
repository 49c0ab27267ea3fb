package assets

import _ "embed"

// Lettering is the network that finds burned-in text, in ONNX format. Its card lies beside it.
//
//go:embed lettering/lettering.onnx
var Lettering []byte
