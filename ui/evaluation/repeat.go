package evaluation

import (
	"path/filepath"

	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
)

// repeat takes the settings of the page's kind of run from a folder of results, and runs it.
func (w *Workspace) repeat(folder string) {
	_, name := w.page().saved()
	record, err := evaluate.ReadRecord(filepath.Join(folder, name))
	if w.task.Failed(err) {
		return
	}
	chosen, protocol := &w.settings.chosen, record.Protocol
	chosen.corrections, chosen.reference = protocol.Corrections, protocol.Reference
	chosen.method, chosen.split, chosen.size = protocol.Methods[0], protocol.Split, protocol.Size
	w.host.Session.UseParams(protocol.Params)
	w.settings.display()
	w.page().run(&record)
}

// repeating makes a job that of an earlier run, unless that is nil.
func repeating(job evaluate.Job, earlier *evaluate.Record) evaluate.Job {
	if earlier != nil {
		job.Protocol, job.Earlier = earlier.Protocol, &earlier.Recipe
	}
	return job
}

// sayIfSame says whether a run has the scores of the one that it repeats, unless that is nil.
func (w *Workspace) sayIfSame(run interface{ Record() evaluate.Record }, earlier *evaluate.Record) {
	if earlier == nil {
		return
	}
	if run.Record().Digest == earlier.Digest {
		w.task.Say(widget.SuccessImportance, "The scores are the same as those of the saved run.")
	} else {
		w.task.Say(widget.WarningImportance, evaluate.ErrOtherScores.Error())
	}
}
