package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Kind is what a run trains.
type Kind string

// The kinds.
const (
	CycleGAN Kind = ""     // two generators that undo each other
	CUT      Kind = "cut"  // one generator, held to its input by PatchNCE
	UNet     Kind = "unet" // a segmenter
)

// Architecture chooses the generators and their discriminators.
type Architecture string

// The architectures.
const (
	Compact  Architecture = "compact"  // U-shaped and thin, for training on a CPU
	ResNet   Architecture = "resnet"   // CycleGAN's own, as in the paper
	Residual Architecture = "residual" // corrects a grey picture that is nearly right already
)

// Adversarial is the form of the adversarial loss.
type Adversarial string

// The forms.
const (
	LeastSquares Adversarial = "least-squares" // as in CycleGAN's code
	Logarithmic  Adversarial = "log"           // the paper's equations 1 and 2
)

// Anchor is the loss on a generator that is given a picture of the domain it draws.
type Anchor string

// The anchors.
const (
	Opposite Anchor = "opposite" // the negated picture must give the picture: the paper's equation 4
	Identity Anchor = "identity" // the picture must give itself, as in CycleGAN
)

// Settings, with the data, decide a run's result.
type Settings struct {
	Kind         Kind         `json:"kind,omitempty"`
	Architecture Architecture `json:"architecture"`
	// Size is the side of the square that pictures are resized to.
	Size int    `json:"size"`
	Seed uint64 `json:"seed"`
	// Guided adds a branch to the forward generator that learns from masks where to draw lesions.
	Guided bool `json:"guided"`
	// Acoustic adds the same branch without guidance. It learns from lesions that are drawn into normal scans,
	// and then, in so many Rounds of self-training, from its own outlines of the others.
	Acoustic bool `json:"acoustic,omitempty"`
	Rounds   int  `json:"self_training_rounds,omitempty"`
	// FullResolution has a compact generator with a lesion branch draw at the scan's own size. Those of 0.1.0 draw at Size.
	FullResolution bool `json:"full_resolution,omitempty"`
	// Prompts teaches a segmenter to follow clicks and boxes.
	Prompts bool `json:"prompts,omitempty"`
	// Rigid leaves pictures as they are, for views in which left and right, or the outline, matter.
	Rigid bool `json:"rigid,omitempty"`
	// Unmirrored varies shape and gain, but never swaps left and right.
	Unmirrored bool `json:"unmirrored,omitempty"`
	// Batch is the number of pictures in a step that learns from masks.
	Batch int `json:"batch,omitempty"`
	// BatchNorm gives a segmenter batch normalisation in place of instance normalisation.
	BatchNorm bool `json:"batch_norm,omitempty"`
	// Mix joins, blends and shades the scans that masks are learned from. It suits linear probes.
	Mix bool `json:"mix,omitempty"`
	// Encoder is the pretrained part of the network that learns from masks.
	Encoder Encoder `json:"encoder,omitzero"`
	// GraphicsHidden says that the scans' calipers and other graphics were filled in, as they must then be in use.
	GraphicsHidden bool `json:"hide_graphics,omitempty"`
	// Grey is set by New when every target picture is grey.
	Grey bool `json:"-"`
	// Classes is set by New when a segmenter's scans have several labels, to their number.
	Classes int `json:"-"`

	// The lengths of the three phases, in order. LesionSteps count only with guidance,
	// and are all of a segmenter's steps. CycleSteps are also CUT's adversarial steps.
	LesionSteps int `json:"lesion_steps"`
	WarmSteps   int `json:"warm_steps"`
	CycleSteps  int `json:"cycle_steps"`

	// The rest applies to the cycle phase. Weights are relative to the adversarial loss.
	Rate         float64     `json:"rate"`
	Adversarial  Adversarial `json:"adversarial"`
	CycleWeight  float64     `json:"cycle_weight"`
	Anchor       Anchor      `json:"anchor"`
	AnchorWeight float64     `json:"anchor_weight"`
	// SketchWeight keeps the warm start's pull going, with guidance.
	SketchWeight float64 `json:"sketch_weight"`
	// DiscriminatorRate is the discriminators' learning rate; 0 is Rate.
	DiscriminatorRate float64 `json:"discriminator_rate,omitempty"`
	// AdversarialBatch is the number of pictures of each kind in a step of a translator; 0 is 1.
	AdversarialBatch int `json:"adversarial_batch,omitempty"`
	// FeatureWeight is that of a second discriminator of tissue, on the encoder's features. With 0 there is none.
	FeatureWeight float64 `json:"feature_weight,omitempty"`
	// Pool is how many past fakes each discriminator keeps seeing.
	Pool int `json:"pool"`
	// NCEWeight is CUT's: that of the mean of its two PatchNCE losses.
	NCEWeight float64 `json:"nce_weight,omitempty"`
}

// DefaultSettings has the paper's losses on the compact networks. The paper
// puts its opposite loss "0.03 lower", read here as 0.03 of the cycle weight.
func DefaultSettings() Settings {
	return Settings{
		Architecture: Compact, Size: 256, Seed: 1, Guided: true, FullResolution: true, Batch: 16, Mix: true,
		LesionSteps: 16000, WarmSteps: 1000, CycleSteps: 3000,
		Rate: 2e-4, Adversarial: LeastSquares, CycleWeight: 10, Anchor: Opposite, AnchorWeight: 0.3,
		SketchWeight: 10, Pool: 50,
	}
}

// String is the kind's name on the command line.
func (k Kind) String() string { return cmp.Or(string(k), "cyclegan") }

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{CycleGAN, CUT, UNet} }

// Defaults returns a kind's settings for the compact networks.
func (k Kind) Defaults() Settings {
	s := DefaultSettings()
	s.Kind, s.Mix = k, k == CycleGAN
	switch k {
	case CUT:
		s.Guided, s.LesionSteps, s.CycleSteps, s.NCEWeight = false, 0, 6000, 1
	case UNet:
		s.Guided, s.Size, s.LesionSteps, s.WarmSteps, s.CycleSteps = false, 160, 9000, 0, 0
	}
	return s
}

// MaskSteps is the length of the phase that learns from masks, which comes first.
func (s Settings) MaskSteps() int {
	if s.Outlines() {
		return s.LesionSteps
	}
	return 0
}

// Steps is the length of the whole run.
func (s Settings) Steps() int { return s.MaskSteps() + s.WarmSteps + s.CycleSteps }

// WithSteps changes the run's length, and keeps its phases in proportion.
func (s Settings) WithSteps(steps int) Settings {
	scale := float64(steps) / float64(max(s.Steps(), 1))
	s.LesionSteps, s.WarmSteps = int(scale*float64(s.LesionSteps)), int(scale*float64(s.WarmSteps))
	if s.Kind == UNet {
		s.LesionSteps = steps
	} else {
		s.CycleSteps += steps - s.Steps()
	}
	return s
}

func (s Settings) targetChannels() int {
	if s.Grey {
		return 1
	}
	return tissueChannels
}

func (s Settings) sizeMultiple() int {
	if s.HasLesionBranch() {
		return 2 * sizeMultiple // the lesion branch sees the scan smaller
	}
	return sizeMultiple
}

// maskSize is the side of the pictures that masks are learned on. A lesion branch sees the scan smaller, which makes a step cheap.
func (s Settings) maskSize() int {
	switch {
	case s.Kind == UNet:
		return s.Size
	case s.Encoder.Used():
		return s.Size * 3 / 4
	}
	return s.Size / 2
}

// maskNetwork names the network that learns from masks.
func (s Settings) maskNetwork() string {
	if s.Kind == UNet {
		return segmenterNet
	}
	return lesionNet
}

// exportedSegmenter is the running average, except with an encoder, whose many weights would make that slow.
func (s Settings) exportedSegmenter() string {
	if s.Encoder.Used() {
		return segmenterNet
	}
	return averagedNet
}

// maskChannels is how many maps the network that learns from masks gives.
func (s Settings) maskChannels() int { return max(s.Classes, 1) }

// learnsPresence reports whether the network also learns if a scan has a lesion at all.
func (s Settings) learnsPresence() bool { return s.Encoder.Used() && s.Classes == 0 }

// mirrors reports whether pictures are also shown with left and right swapped.
func (s Settings) mirrors() bool { return !s.Rigid && !s.Unmirrored }

// WithGuidance turns guidance by masks on or off. Without it, a compact CycleGAN has the acoustic loss.
func (s Settings) WithGuidance(on bool) Settings {
	s.Guided = on
	return s.WithAcoustic(!on && s.Kind == CycleGAN && s.Architecture == Compact && !s.Rigid)
}

// WithAcoustic turns the acoustic loss on or off, and self-training with it.
func (s Settings) WithAcoustic(on bool) Settings {
	if s.Acoustic, s.Rounds = on, 0; on {
		s.Rounds = DefaultRounds
	}
	return s
}

// DefaultRounds is the usual number of rounds of self-training.
const DefaultRounds = 5

// HasLesionBranch reports whether the forward generator has a network that decides where lesions are drawn.
func (s Settings) HasLesionBranch() bool { return s.Guided || s.Acoustic }

// Outlines reports whether any network learns to outline.
func (s Settings) Outlines() bool { return s.HasLesionBranch() || s.Kind == UNet }

// NeedsMasks reports whether any loss looks at the scans' masks.
func (s Settings) NeedsMasks() bool { return s.Guided || s.Kind == UNet }

// NeedsTissue reports whether any step looks at pictures of tissue.
func (s Settings) NeedsTissue() bool {
	return s.WarmSteps > 0 || s.CycleSteps > 0 || s.Acoustic && s.LesionSteps > 0
}

// Validate names the first impossible setting.
func (s Settings) Validate() error {
	const smallest, largest, largestPool, largestBatch, mostRounds = 2 * sizeMultiple, 1024, 1000, 256, 20
	const largestAdversarialBatch = 16
	weight := func(value float64) bool { return value >= 0 && !math.IsInf(value, 0) }
	switch {
	case !slices.Contains(Kinds(), s.Kind):
		return fmt.Errorf("%q is not a kind of training", string(s.Kind))
	case s.Guided && s.Kind != CycleGAN:
		return errors.New("only a CycleGAN can be guided by masks")
	case s.Acoustic && (s.Guided || s.Kind != CycleGAN || s.Rigid):
		return errors.New("the acoustic loss is for a CycleGAN with augmentation and without guidance by masks")
	case s.Rounds < 0 || s.Rounds > mostRounds || s.Rounds > 0 && !s.Acoustic:
		return fmt.Errorf("self-training needs the acoustic loss, and takes from 0 to %d rounds", mostRounds)
	case s.Kind == UNet && s.LesionSteps < 1:
		return errors.New("a segmenter needs at least one step")
	case !slices.Contains([]Architecture{Compact, ResNet, Residual}, s.Architecture):
		return fmt.Errorf("architecture %q is not %s, %s or %s", s.Architecture, Compact, ResNet, Residual)
	case s.Adversarial != LeastSquares && s.Adversarial != Logarithmic:
		return fmt.Errorf("adversarial loss %q is neither %s nor %s", s.Adversarial, LeastSquares, Logarithmic)
	case s.Anchor != Opposite && s.Anchor != Identity:
		return fmt.Errorf("anchor %q is neither %s nor %s", s.Anchor, Opposite, Identity)
	case s.Size < smallest || s.Size > largest || s.Size%s.sizeMultiple() != 0:
		return fmt.Errorf("size %d is not a multiple of %d from %d to %d", s.Size, s.sizeMultiple(), smallest, largest)
	case s.Outlines() && (s.Batch < 1 || s.Batch > largestBatch):
		return fmt.Errorf("batch of %d pictures is not from 1 to %d", s.Batch, largestBatch)
	case min(s.LesionSteps, s.WarmSteps, s.CycleSteps) < 0:
		return errors.New("a number of steps cannot be negative")
	case !weight(s.Rate) || s.Rate == 0:
		return fmt.Errorf("learning rate %v is not a positive number", s.Rate)
	case !weight(s.CycleWeight) || !weight(s.AnchorWeight) || !weight(s.SketchWeight) || !weight(s.NCEWeight) || !weight(s.FeatureWeight):
		return errors.New("a loss weight must be a number of at least 0")
	case s.Encoder.Used() && !s.Outlines():
		return errors.New("an encoder is for a network that outlines: a segmenter, or the lesion branch of a CycleGAN")
	case s.Encoder.Used() && (s.Encoder.Frozen < 0 || s.Encoder.Frozen >= s.Encoder.Blocks):
		return fmt.Errorf("cannot freeze %d of %d blocks of the encoder: at least one must learn", s.Encoder.Frozen, s.Encoder.Blocks)
	case s.FeatureWeight > 0 && (!s.Encoder.Used() || !s.HasLesionBranch()):
		return errors.New("a discriminator on features needs a lesion branch with an encoder")
	case !weight(s.Encoder.Rate):
		return fmt.Errorf("the encoder's learning rate %v is not a number of at least 0", s.Encoder.Rate)
	case !weight(s.DiscriminatorRate):
		return fmt.Errorf("the discriminators' learning rate %v is not a positive number", s.DiscriminatorRate)
	case s.AdversarialBatch < 0 || s.AdversarialBatch > largestAdversarialBatch:
		return fmt.Errorf("adversarial batch of %d pictures is not from 1 to %d", s.AdversarialBatch, largestAdversarialBatch)
	case s.AdversarialBatch > 1 && s.HasLesionBranch() && !s.drawsDetail():
		return errors.New("a fixed-size generator with a lesion branch takes one picture in each adversarial step")
	case s.Pool < 0 || s.Pool > largestPool:
		return fmt.Errorf("pool of %d pictures is not from 0 to %d", s.Pool, largestPool)
	}
	return nil
}
