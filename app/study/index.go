package study

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IndexFile is the table of a data set that Sonolens made.
const IndexFile = "index.csv"

// SetFolder is the folder that holds a data set, given that or its folder of images.
func SetFolder(root string) string {
	if strings.EqualFold(filepath.Base(root), "images") {
		return filepath.Dir(root)
	}
	return root
}

// IndexColumn returns the cells under one heading of a data set's IndexFile. Most folders have none.
func IndexColumn(root, heading string) (cells []string) {
	file, err := os.Open(filepath.Join(SetFolder(root), IndexFile))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	table := csv.NewReader(file)
	headings, _ := table.Read()
	column := slices.Index(headings, heading)
	for row, err := table.Read(); column >= 0 && err == nil; row, err = table.Read() {
		cells = append(cells, row[column])
	}
	return cells
}
