package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Digest is the SHA-256 of values as JSON, which they must have.
func Digest[T any](values ...T) string {
	sum := sha256.New()
	encoder := json.NewEncoder(sum)
	for _, value := range values {
		_ = encoder.Encode(value)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
