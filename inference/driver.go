package inference

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"sonolens/inference/internal/crash"
)

// driverWatch keeps a crash in a GPU's driver from ending every later start too.
type driverWatch struct {
	crashes func() *crash.Watch
	warn    func(string)
	warned  sync.Once
}

var drivers atomic.Pointer[driverWatch]

// WatchDrivers has crashes in a GPU's driver noted under folder. After one, Auto means the CPU, and warn is told why, once.
// A GPU that is asked for by name is still tried, and if it runs a network the crash is forgotten.
func WatchDrivers(folder string, warn func(message string)) {
	drivers.Store(&driverWatch{warn: warn, crashes: sync.OnceValue(func() *crash.Watch {
		host, _ := os.Hostname() // a cluster's nodes share the user's folders, but not their drivers
		return crash.NewWatch(filepath.Join(folder, host))
	})})
}

// allGPUs stands in a Placement for the providers that were not tried after a crash.
const allGPUs = "GPU"

// AfterCrash says why no GPU was tried, if that was because of a crash. Otherwise it is "".
func (p Placement) AfterCrash() string {
	if i := slices.IndexFunc(p.Passed, func(r Refusal) bool { return r.Provider == allGPUs }); i >= 0 {
		return p.Passed[i].Reason
	}
	return ""
}

// refusal is why a device must not touch the GPU, or nil.
func (d *driverWatch) refusal(device Device) error {
	last := d.crashes().Last()
	if last == nil || device != Auto && device != "" {
		return nil
	}
	what := "crashed inside the GPU's driver"
	if !last.Certain {
		what = "twice ended while the GPU's driver was starting"
	}
	message := fmt.Sprintf("Sonolens %s (%s, %s), so it now uses the CPU. To try the GPU again, choose Model > Run on the GPU, or run: sonolens doctor --device gpu",
		what, last.Driver, last.When.Format("2006-01-02 15:04"))
	d.warned.Do(func() { d.warn(message) })
	return errors.New(message)
}

// StartDriver calls start, which runs something on a GPU other than through this package, unless a crash rules that out.
func StartDriver(name string, device Device, start func() error) (err error) {
	d := drivers.Load()
	if d == nil {
		return start()
	}
	if err := d.refusal(device); err != nil {
		return err
	}
	if d.crashes().Call(name, func() { err = start() }); err == nil {
		d.crashes().Works(name)
	}
	return err
}

// watched puts the GPUs among some providers under watch, or after a crash leaves them out.
func watched(providers []provider, device Device) []provider {
	d := drivers.Load()
	if d == nil || device == CPU {
		return providers
	}
	if err := d.refusal(device); err != nil {
		refusing := provider{allGPUs, func(*Model) (session, error) { return nil, err }}
		return append([]provider{refusing}, slices.DeleteFunc(providers, func(p provider) bool { return p.name != cpuName })...)
	}
	for i, p := range providers {
		providers[i].load = func(m *Model) (session, error) { return loadWatched(d.crashes(), p, m) }
	}
	return providers
}

func loadWatched(crashes *crash.Watch, p provider, m *Model) (loaded session, err error) {
	if p.name == cpuName {
		crashes.Declines()
		return p.load(m)
	}
	if crashes.Call(p.name, func() { loaded, err = p.load(m) }); err != nil {
		return nil, err
	}
	return watchedSession{loaded, p.name, crashes}, nil
}

type watchedSession struct {
	session
	driver  string
	crashes *crash.Watch
}

func (s watchedSession) run(inputs []tensor) (outputs []tensor, err error) {
	if s.crashes.Call(s.driver, func() { outputs, err = s.session.run(inputs) }); err == nil {
		s.crashes.Works(s.driver)
	}
	return outputs, err
}

func (s watchedSession) close() (err error) {
	s.crashes.Call(s.driver, func() { err = s.session.close() })
	return err
}
