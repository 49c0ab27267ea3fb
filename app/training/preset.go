package training

import "sonolens/inference/train"

// Preset is a named starting point for a job's settings.
type Preset string

// The presets.
const (
	Compact Preset = "compact" // for a CPU
	Paper   Preset = "paper"   // the published networks and settings
	Echo    Preset = "echo"    // from the images of `synth tee` to real echocardiograms
)

// Presets lists a kind's presets, the default first.
func Presets(kind train.Kind) []Preset {
	if kind == train.UNet {
		return []Preset{Compact}
	}
	return []Preset{Compact, Paper, Echo}
}

func (p Preset) String() string { return string(p) }

// NewJob returns a job that lacks only its folders and callbacks.
func NewJob(kind train.Kind, preset Preset) Job {
	titles := map[train.Kind]string{train.CycleGAN: "Tissue", train.CUT: "CUT", train.UNet: "Segmenter"}
	job := Job{Settings: kind.Defaults(), Title: titles[kind], SaveEvery: 500}
	if preset == Paper {
		s := &job.Settings
		s.Architecture, s.Guided, s.LesionSteps, s.WarmSteps, s.CycleSteps = train.ResNet, false, 0, 0, 200000
		job.Reading.HoldOut, job.SaveEvery = true, 5000
		if kind == train.CycleGAN {
			job.Reading.Patch, job.Reading.HideText = 450, true
		}
	}
	if preset == Echo {
		s := &job.Settings
		s.Architecture, s.Guided, s.Rigid, s.Mix, s.LesionSteps, s.WarmSteps, s.CycleSteps = train.Residual, false, true, false, 0, 0, 6000
		// With least squares or one rate for both, the generator keeps its discriminator at chance and changes little.
		s.Adversarial, s.Rate, s.DiscriminatorRate = train.Logarithmic, 3e-4, 5e-4
		if kind == train.CUT {
			s.NCEWeight = 0.3
		} else {
			s.CycleWeight, s.Anchor, s.AnchorWeight = 5, train.Identity, 0.5
		}
		job.Title, job.Reading.Area.Whole = "Echo", true
	}
	return job
}
