// Package quiz is the perception test: people call pictures real or synthetic, without a clue to their source.
package quiz

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A quiz's folder holds the key and the handout. The handout holds all that a participant needs, and their answers.
const (
	keyFile       = "key.json"
	HandoutFolder = "handout"

	manifestFile   = "quiz.json"
	exampleFolder  = "examples"
	questionFolder = "questions"
	answerFolder   = "answers"
)

// Limits of a quiz.
const (
	MaxPictures      = 2000
	MinSize, MaxSize = 32, 1024
)

// Quiz is a handout. It knows nothing of the pictures' sources.
type Quiz struct {
	// ID follows from the pictures, and ties answers to them.
	ID        string `json:"id"`
	Examples  int    `json:"examples"`
	Questions int    `json:"questions"`

	folder string
}

// key is what participants must not see.
type key struct {
	ID      string   `json:"id"`
	Seed    uint64   `json:"seed"`
	Sets    []string `json:"synthetic_sets"`
	Sources []source `json:"questions"`
}

type source struct {
	Set   string `json:"synthetic_set,omitempty"` // empty for a real picture
	File  string `json:"file"`
	Frame int    `json:"frame"`
}

// Open reads a quiz's folder, or a copy of its handout.
func Open(folder string) (*Quiz, error) {
	for _, handout := range []string{filepath.Join(folder, HandoutFolder), folder} {
		q, path := &Quiz{folder: handout}, filepath.Join(handout, manifestFile)
		switch err := readJSON(path, q); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case q.ID == "" || q.Questions < 1 || q.Examples < 0 || max(q.Questions, q.Examples) > MaxPictures:
			return nil, fmt.Errorf("%s does not describe a quiz", path)
		default:
			return q, nil
		}
	}
	return nil, fmt.Errorf("%s holds no quiz: it has no %s", folder, manifestFile)
}

// Example is the file of a real picture to study first, counting from 0.
func (q *Quiz) Example(i int) string { return q.picture(exampleFolder, i) }

// Question is the file of a picture to judge, counting from 0.
func (q *Quiz) Question(i int) string { return q.picture(questionFolder, i) }

func (q *Quiz) picture(folder string, i int) string {
	return filepath.Join(q.folder, folder, fmt.Sprintf("%04d.png", i+1))
}

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}
