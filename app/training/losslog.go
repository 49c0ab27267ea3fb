package training

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"sonolens/app/output"
	"sonolens/inference/train"
)

// lossLog is a CSV file with a row for each loss of each step. It grows as the run goes, so it can be watched.
type lossLog struct{ file *os.File }

// openLossLog drops the rows after the given step: a killed run wrote them, and will write them again.
func openLossLog(path string, done int) (lossLog, error) {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return lossLog{}, err
	}
	var kept strings.Builder
	kept.WriteString("step,phase,loss,value\n")
	for row := range strings.Lines(string(old)) {
		first, _, _ := strings.Cut(row, ",")
		if step, err := strconv.Atoi(first); err == nil && step <= done && strings.HasSuffix(row, "\n") {
			kept.WriteString(row)
		}
	}
	if err := output.Write(path, output.Bytes([]byte(kept.String()))); err != nil {
		return lossLog{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	return lossLog{file}, err
}

func (l lossLog) add(record train.Record) error {
	var rows []byte
	for _, loss := range record.Losses {
		rows = fmt.Appendf(rows, "%d,%s,%s,%.6g\n", record.Step, record.Phase, loss.Name, loss.Value)
	}
	_, err := l.file.Write(rows)
	return err
}

func (l lossLog) close() error { return l.file.Close() }
