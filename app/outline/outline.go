// Package outline has the methods that get from a frame and some clicks to a mask.
// The window, the commands and the evaluation all find them in its registry.
package outline

import (
	"context"
	"fmt"
	"image"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// A Method outlines one frame.
type Method interface {
	Outline(context.Context, Request) (Result, error)
}

// Request is what a method is given. Its points and masks are in the whole frame's coordinates.
// What the method's Spec does not say it uses may be missing.
type Request struct {
	Input  *pipeline.Input
	Prompt inference.Prompt
	Start  *mask.Mask // if set, MorphGAC starts from it instead of the clicks

	Assistant   pipeline.Predictor
	Translation *pipeline.Translation // nil to outline the scan
	Channel     frame.Channel         // empty for the picture's usual one
	Params      segmenter.Params

	Memo *Memo
}

// Result is a mask, with what it takes to make it again. Its mask may be shared, and is never changed.
type Result struct {
	Mask *mask.Mask
	// Finding divides the mask into the assistant's classes. It is zero if MorphGAC had the last word.
	pipeline.Finding
	Prompt  *annotation.Prompt  // nil unless the assistant had a part
	Contour *annotation.Contour // nil unless MorphGAC had
	Course  segmenter.Course    // MorphGAC's
}

// Advice says how a contour ended, and what to do about it.
func Advice(course segmenter.Course) string {
	switch course.End {
	case segmenter.Leaked:
		return "The contour leaked through a faint edge. A higher alpha holds it."
	case segmenter.Moving:
		return fmt.Sprintf("The contour is still growing after %d iterations. Give it more, or auto.", course.Iterations)
	}
	return fmt.Sprintf("The contour settled within %d iterations.", course.Iterations)
}

// Memo is what one request leaves for the next, so that a slider repeats as little as it can.
// The zero value is ready. It serves one goroutine at a time.
type Memo struct {
	outliner *pipeline.Outliner

	asked  question
	answer Result
}

type question struct {
	input  *pipeline.Input
	model  string
	prompt inference.Prompt
}

// Outline runs the method, which must have one.
func (n MethodName) Outline(ctx context.Context, r Request) (Result, error) {
	return n.Spec().Method.Outline(ctx, r)
}

// Outliner is MorphGAC on the request's picture, with the gradients of earlier requests.
func (r Request) Outliner() *pipeline.Outliner {
	if !r.Memo.outliner.Serves(r.Input, r.Translation, r.Channel) {
		r.Memo.outliner = pipeline.NewOutliner(r.Input, r.Translation, r.Channel)
	}
	return r.Memo.outliner
}

// SamePrompt reports whether two prompts have the same clicks and box.
func SamePrompt(a, b inference.Prompt) bool {
	return slices.Equal(a.Positive, b.Positive) && slices.Equal(a.Negative, b.Negative) && a.Box == b.Box
}

type assistant struct{}

func (assistant) Outline(_ context.Context, r Request) (Result, error) {
	now, last := question{r.Input, r.Assistant.Model().SHA256, r.Prompt}, r.Memo.asked
	if now.input != last.input || now.model != last.model || !SamePrompt(now.prompt, last.prompt) {
		found, err := pipeline.Find(r.Assistant, r.Input, r.Prompt)
		if err != nil {
			return Result{}, err
		}
		r.Memo.asked, r.Memo.answer = now, Result{Mask: found.Layers.Union(r.Input.Frame.Size()), Finding: found, Prompt: pipeline.PromptOf(r.Assistant, r.Prompt)}
	}
	return r.Memo.answer, nil
}

type morphGAC struct{}

func (morphGAC) Outline(ctx context.Context, r Request) (Result, error) {
	outliner := r.Outliner()
	if r.Start != nil {
		found, err := outliner.FromMask(ctx, r.Start, r.Params)
		return Result{Mask: found, Contour: outliner.Provenance(nil, r.Params), Course: outliner.Course()}, err
	}
	found, err := outliner.FromSeeds(ctx, r.Prompt.Positive, r.Params)
	return Result{Mask: found, Contour: outliner.Provenance(r.Prompt.Positive, r.Params), Course: outliner.Course()}, err
}

// refined is MorphGAC from the assistant's mask.
type refined struct{}

func (refined) Outline(ctx context.Context, r Request) (Result, error) {
	answer, err := assistant{}.Outline(ctx, r)
	if err != nil {
		return Result{}, err
	}
	r.Start = answer.Mask
	result, err := morphGAC{}.Outline(ctx, r)
	result.Prompt = answer.Prompt
	return result, err
}

// blank is MorphGAC on an image without edges: what the clicks and the iterations give by themselves.
type blank struct{}

func (blank) Outline(ctx context.Context, r Request) (Result, error) {
	in := *r.Input
	in.Prepared = frame.New(image.NewGray(in.Prepared.Bounds()))
	r.Input, r.Translation, r.Channel, r.Memo = &in, nil, frame.Luma, &Memo{}
	r.Params.Sigma = segmenter.Sigma.Spec().Low // no blur changes a blank image, and this one costs least
	return morphGAC{}.Outline(ctx, r)
}
