package training

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"strings"

	"sonolens/app/output"
	"sonolens/app/study"
)

// openStudies refuses studies in which a patient or a picture would be both taught and held out.
func openStudies(folders []string, warn func(string), divide func(i int, s *study.Study) *study.Study) ([]*study.Study, error) {
	studies := make([]*study.Study, len(folders))
	for i, folder := range folders {
		s, err := study.Open(folder)
		if err == nil {
			err = s.CheckSplits()
		}
		if err != nil {
			return nil, err
		}
		for _, warning := range s.Warnings {
			warn(warning)
		}
		if studies[i] = divide(i, s); len(studies[i].Training()) == 0 {
			return nil, fmt.Errorf("%s has a split, but no case in it is marked train", folder)
		}
		if outside := len(s.Filter(func(c study.Case) bool { return c.Split == "" }).Cases); outside > 0 && s.HasSplits() {
			warn(fmt.Sprintf("%s: left out %d of %d scans, which are in no split", folder, outside, len(s.Cases)))
		}
	}
	return studies, study.CheckTogether(studies...)
}

// openStudy is for a study that is used as it is divided.
func openStudy(folder string, warn func(string)) (*study.Study, error) {
	studies, err := openStudies([]string{folder}, warn, func(_ int, s *study.Study) *study.Study { return s })
	if err != nil {
		return nil, err
	}
	return studies[0], nil
}

// splitName is the file of the split that a run made for its ith study.
func splitName(i int) string {
	if i == 0 {
		return splitFile
	}
	return fmt.Sprintf("split-%d.csv", i+1)
}

// holdOut keeps to the split that the run has saved, which another version may have made.
func (job Job) holdOut(i int, s *study.Study) *study.Study {
	divided := s.HoldOut(job.Settings.Seed)
	content, _ := os.ReadFile(job.path(splitName(i))) // a new run has none
	rows, _ := csv.NewReader(bytes.NewReader(content)).ReadAll()
	saved := map[string]string{}
	for _, row := range rows {
		saved[strings.TrimPrefix(row[0], "./")] = row[len(row)-1]
	}
	for i := range divided.Cases {
		c := &divided.Cases[i]
		c.Split = cmp.Or(saved[c.Alias], saved[c.Name], c.Split)
	}
	return divided
}

// writeSplit writes a table that a study reads as its own split when it is put in the study's folder.
func writeSplit(path string, s *study.Study) error {
	rows := [][]string{{"file", "split"}}
	for _, c := range s.Cases {
		rows = append(rows, []string{"./" + c.Alias, c.Split}) // no spreadsheet takes that for a formula or a number
	}
	return cmp.Or(s.SaveKey(), output.Write(path, output.CSV(rows)))
}
