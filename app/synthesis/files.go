package synthesis

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/viewer/scan"
)

const maxMeshBytes, maxTextBytes = 1 << 30, 256 << 20

// inFile puts a file's name before an error, unless that is nil.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func readFile(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("%s: a file over %d MB is not read", path, limit>>20)
	}
	data, err := os.ReadFile(path)
	return data, inFile(path, err)
}

func readText(path string) (string, error) {
	data, err := readFile(path, maxTextBytes)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(data), inFile(path, err)
}

func parseFile[T any](path string, parse func(string) (T, error)) (parsed T, err error) {
	text, err := readText(path)
	if err != nil {
		return parsed, err
	}
	parsed, err = parse(text)
	return parsed, inFile(path, err)
}

// LoadViews returns the standard views with those of a file, if one is named. A view there replaces its namesake.
func LoadViews(path string) ([]tee.View, error) {
	views := slices.Clone(tee.Views())
	if path == "" {
		return views, nil
	}
	own, err := parseFile(path, tee.ParseViews)
	if err != nil {
		return nil, err
	}
	for _, view := range own {
		if at := slices.IndexFunc(views, func(v tee.View) bool { return v.Name == view.Name }); at >= 0 {
			views[at] = view
		} else {
			views = append(views, view)
		}
	}
	return views, nil
}

// ChooseViews picks views by name or guideline number, or all of them.
func ChooseViews(views []tee.View, names []string) ([]tee.View, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		known := name == tee.AllViews
		for _, v := range views {
			if name == tee.AllViews || name == v.Name || v.Number > 0 && name == strconv.Itoa(v.Number) {
				wanted[v.Name], known = true, true
			}
		}
		if !known {
			var all []string
			for _, v := range views {
				all = append(all, v.Name)
			}
			return nil, fmt.Errorf("view %q is not %s or one of %s", name, tee.AllViews, strings.Join(all, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(views), func(v tee.View) bool { return !wanted[v.Name] }), nil
}

var volumeName = regexp.MustCompile(`(?i)\.(nii|nii\.gz|nrrd|nhdr|mha|mhd)$`)

func isVolume(path string) bool { return volumeName.MatchString(path) }
func isVTK(path string) bool    { return strings.EqualFold(filepath.Ext(path), ".vtk") }

func stem(path string) string {
	if isVTK(path) {
		return filepath.Base(path[:len(path)-len(".vtk")])
	}
	return scan.Stem(path)
}

// list returns the paths in a folder that are not hidden and pass a test.
func list(folder string, keep func(path string) bool) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && keep(path) {
			paths = append(paths, path)
		}
	}
	return paths, inFile(folder, err)
}

// listHearts returns a path for each heart: a mesh, a label volume, or a folder with a mesh for each part.
func listHearts(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, inFile(path, err)
	}
	hearts, err := list(path, func(path string) bool {
		parts, _ := list(path, isVTK) // none for a file
		return isVTK(path) || isVolume(path) || parts != nil
	})
	if err != nil {
		return nil, err
	}
	if hearts == nil {
		return nil, fmt.Errorf("%s holds no atlas, legacy VTK mesh (.vtk) or label volume", path)
	}
	if at := slices.IndexFunc(hearts, isVTK); at >= 0 {
		first, err := readVTK(hearts[at], heart.TagInName(stem(hearts[at])))
		if err != nil {
			return nil, err
		}
		if len(first.Tags()) == 1 {
			return []string{path}, nil
		}
	}
	return hearts, nil
}

func readVTK(path string, fileTag int) (*heart.Mesh, error) {
	data, err := readFile(path, maxMeshBytes)
	if err != nil {
		return nil, err
	}
	mesh, err := heart.ParseVTK(data, fileTag)
	return mesh, inFile(path, err)
}

// readMesh reads a file, or joins a folder's parts.
func readMesh(path string) (*heart.Mesh, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return readVTK(path, 0)
	}
	files, err := list(path, isVTK)
	if err != nil {
		return nil, err
	}
	whole, owners := &heart.Mesh{}, map[int]string{}
	for _, file := range files {
		part, err := readVTK(file, heart.TagInName(stem(file)))
		if errors.Is(err, heart.ErrUntagged) {
			return nil, fmt.Errorf("%w, and its name has no tag or part, as 07_MV.vtk has", err)
		} else if err != nil {
			return nil, err
		}
		for _, tag := range part.Tags() {
			if owner, taken := owners[tag]; taken {
				return nil, fmt.Errorf("%s and %s both have tag %d", owner, file, tag)
			}
			owners[tag] = file
		}
		whole.Add(part)
	}
	return whole, nil
}

func readHeart(path, name string) (*heart.Heart, error) {
	var shape interface {
		Heart(name string) (*heart.Heart, error)
	}
	var err error
	if isVolume(path) {
		shape, err = readVoxels(path)
	} else {
		shape, err = readMesh(path)
	}
	if err != nil {
		return nil, err
	}
	made, err := shape.Heart(name)
	return made, inFile(path, err)
}

func readVoxels(path string) (voxels heart.Voxels, err error) {
	file, err := scan.Open(path)
	if err != nil {
		return voxels, err
	}
	defer func() { _ = file.Close() }()
	if file.Grid == nil || file.Slices < 2 || file.Frames != file.Slices {
		return voxels, fmt.Errorf("%s is not a single three-dimensional volume", path)
	}
	if file.Size.X*file.Size.Y*file.Slices > heart.MaxVoxels {
		return voxels, fmt.Errorf("%s has more than %d voxels", path, heart.MaxVoxels)
	}
	file.Labelled = true
	read, err := file.Masks(nil)
	if err != nil {
		return voxels, err
	}
	size := file.Size
	voxels = heart.Voxels{Size: [3]int{size.X, size.Y, file.Slices}, Origin: file.Grid.Origin, Steps: file.Grid.Steps}
	voxels.Tags = make([]uint8, size.X*size.Y*file.Slices)
	for z, masks := range read.Frames {
		for tag, m := range masks {
			for run := range m.Runs() {
				row := voxels.Tags[(z*size.Y+run.Y)*size.X:]
				for x := run.X0; x < run.X1; x++ {
					row[x] = uint8(tag)
				}
			}
		}
	}
	return voxels, nil
}
