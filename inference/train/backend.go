package train

import (
	"fmt"

	onnxbackend "github.com/gomlx/compute-onnx"
	"github.com/gomlx/gomlx/core/tensors"

	"sonolens/inference"
)

// Hardware says where to train. The zero value is the best device, with every core.
type Hardware struct {
	Device  inference.Device
	Threads int
}

// newStore starts the backend: CUDA where that works and is allowed, and else the CPU, unless a GPU was asked for.
func newStore(seed uint64, hardware Hardware) (*store, error) {
	if err := inference.Start(); err != nil {
		return nil, err
	}
	switch hardware.Device {
	case inference.CPU:
	case "", inference.Auto:
		s, refusal := newCUDAStore(seed, hardware)
		if refusal == nil {
			return s, nil
		}
		s, err := newStoreOn("cpu", seed, hardware.Threads)
		if err == nil {
			s.noCUDA = refusal
		}
		return s, err
	case inference.GPU, inference.CUDA:
		s, err := newCUDAStore(seed, hardware)
		if err != nil {
			return nil, fmt.Errorf("cannot train on a GPU, which needs CUDA: %w", err)
		}
		return s, nil
	default:
		return nil, fmt.Errorf("cannot train on %s: training runs on the CPU or on CUDA", hardware.Device)
	}
	return newStoreOn("cpu", seed, hardware.Threads)
}

// placement says in words where the store computes, and why not on a GPU if that was tried.
func (s *store) placement() string {
	switch {
	case !s.onCPU():
		return "the GPU, through CUDA"
	case s.noCUDA != nil:
		return fmt.Sprintf("the CPU (CUDA is not used: %v)", s.noCUDA)
	}
	return "the CPU"
}

// newCUDAStore tries a layer first, since a missing library shows only when something runs.
func newCUDAStore(seed uint64, hardware Hardware) (s *store, err error) {
	err = inference.TryCUDA(hardware.Device, func() error {
		if s, err = newStoreOn("cuda", seed, hardware.Threads); err != nil {
			return err
		}
		probe := s.program(func(_ *program, in []node) []node { return []node{correlate(in[0], in[1], 1, 0)} })
		if _, err = probe.run(newArray(1, 1, 4, 4), newArray(1, 1, 3, 3)); err != nil {
			s.close()
		}
		return err
	})
	return s, err
}

// newStoreOn takes one thread per core if none are given.
func newStoreOn(provider string, seed uint64, threads int) (*store, error) {
	library, err := inference.LibraryPath()
	if err != nil {
		return nil, err
	}
	onnxbackend.EnableAutoInstall(false)
	// A plan of the memory would be a second copy of the first step's, which is gigabytes for the ResNet, and is no quicker on a CPU.
	plan := provider != "cpu"
	backend, err := onnxbackend.New(fmt.Sprintf("%s,intra_op_num_threads=%d,mem_pattern=%t,%s", provider, threads, plan, library))
	if err != nil {
		return nil, fmt.Errorf("cannot start the training backend: %w", err)
	}
	return &store{backend: backend, provider: provider, threads: threads, seed: seed, variables: map[string]*tensors.Tensor{}}, nil
}
