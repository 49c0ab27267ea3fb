package annotation

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"sonolens/app/study"
)

// Lock claims the study at root for this annotator until release is called or the process ends.
// The lock is among the user's own files, so read-only studies are covered too; across
// machines, Save's check for a changed file is the guard.
func (s *Store) Lock(root string) (release func(), err error) {
	return s.claim(root, (*flock.Flock).TryLock)
}

// LockShared is Lock for one of several processes that each edit other cases.
func (s *Store) LockShared(root string) (release func(), err error) {
	return s.claim(root, (*flock.Flock).TryRLock)
}

func (s *Store) claim(root string, try func(*flock.Flock) (bool, error)) (release func(), err error) {
	if s.spare == "" {
		return func() {}, nil
	}
	_ = os.MkdirAll(s.spare, 0o700) // where there can be no lock, that check is the only guard too
	if target, err := filepath.EvalSymlinks(root); err == nil {
		root = target
	}
	// Where file names ignore letter case, Ann and ann are one annotator.
	lock := flock.New(filepath.Join(s.spare, digest([]byte(root), []byte{0}, []byte(study.NameKey(s.annotator)))+".lock"))
	if locked, err := try(lock); err == nil && !locked {
		return nil, fmt.Errorf("%s has this study open in another window or command", s.annotator)
	}
	return func() { _ = lock.Unlock() }, nil
}
