package study

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sonolens/app"
)

// described has a line for each case: its name, masks, class, split and group.
func described(s *Study) string {
	var lines []string
	for _, c := range s.Cases {
		masks := strings.ReplaceAll(strings.Join(c.MaskPaths, "+"), s.Root+string(filepath.Separator), "")
		lines = append(lines, strings.TrimRight(strings.Join([]string{c.Name, filepath.ToSlash(masks), c.Class, c.Split, c.Group}, "|"), "|"))
	}
	return strings.Join(lines, " ")
}

// withTables reads "name" as an empty file and "name=a;b" as one of two lines.
func withTables(names string) map[string]string {
	files := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		name, content, _ := strings.Cut(strings.ReplaceAll(name, "~", " "), "=")
		files[name] = strings.ReplaceAll(content, ";", "\n")
	}
	return files
}

func TestDataSetsOpenAsTheyAreDownloaded(t *testing.T) {
	for files, want := range map[string]string{
		"Images/bus_01-l.png Masks/mask_01-l.png bus.csv=ID,Case,Pathology;bus_01-l,7,benign":   "Images/bus_01-l.png|Masks/mask_01-l.png|benign||7",
		"images/val/c.png annotations/val/c.png images/test/c.png annotations/test/c.png":       "images/test/c.png|annotations/test/c.png||test images/val/c.png|annotations/val/c.png||val",
		"trainval-image/0.png trainval-mask/0.png test-image/0.png test-mask/0.png":             "test-image/0.png|test-mask/0.png||test trainval-image/0.png|trainval-mask/0.png||train",
		"training_set/1_HC.png training_set/1_HC_Annotation.png test_set/1_HC.png":              "test_set/1_HC.png|||test training_set/1_HC.png|training_set/1_HC_Annotation.png||train",
		"imagesTr/c_0000.png labelsTr/c.png imagesTs/c_0000.png":                                "imagesTr/c_0000.png|labelsTr/c.png||train imagesTs/c_0000.png|||test",
		"a/x.png b/y.png data.csv=image,mask;a/x.png,b/y.png":                                   "a/x.png|b/y.png|a",
		"a/x.png b/y.png train.csv=img_path,label;/content/set/a/x.png,/content/set/b/y.png":    "a/x.png|b/y.png|a|train",
		"x.png t.csv=image,label;x.png,cyst":                                                    "x.png||cyst",
		"JPEGImages/1.jpg SegmentationClass/1.png ImageSets/val.txt=1 ImageSets/trainval.txt=1": "JPEGImages/1.jpg|SegmentationClass/1.png||val",
		"train/1.tif train_masks/1_mask.tif":                                                    "train/1.tif|train_masks/1_mask.tif||train",
		"segmentation/images/a.png segmentation/Ground~Truth/a.png":                             "segmentation/images/a.png|segmentation/Ground Truth/a.png",
		"segmentation/a.png segmentation/a_mask.png":                                            "segmentation/a.png|segmentation/a_mask.png",
		"cyst/a.png solid/a.png masks/cyst/a.png":                                               "cyst/a.png|masks/cyst/a.png|cyst solid/a.png||solid",
		"img_1.png mask_1.png img_2.png mask_2.png":                                             "img_1.png|mask_1.png img_2.png|mask_2.png",
		"case1/image.png case1/mask.png case2/us.png case2/gt.png":                              "case1/image.png|case1/mask.png|||case1 case2/us.png|case2/gt.png|||case2",
		"a.mhd a_gt.mhd a.nii.gz a_gt.nii.gz":                                                   "a.mhd|a_gt.mhd a.nii.gz|a_gt.nii.gz",
		"a.png a.jpg a_mask.png":                                                                "a.jpg a.png",
		"a.png a.jpg a.jpg_mask.png":                                                            "a.jpg|a.jpg_mask.png a.png",
		"db/patient01/2CH/a.png db/patient02/a.png split/subgroup_testing.txt=patient02":        "db/patient01/2CH/a.png||2ch||patient01 db/patient02/a.png||db|test|patient02",
		"Doe~Jane/2021/a.png Roe~Rick/a.png p.csv=patient,split;doe~jane,train;roe~rick,test":   "Doe Jane/2021/a.png|||train|doe jane Roe Rick/a.png|||test|roe rick",
		"benign/0012/a.png malignant/0013/a.png":                                                "benign/0012/a.png||benign||0012 malignant/0013/a.png||malignant||0013",
		"train/10/a.png train/20/a.png test/10/a.png test/20/a.png":                             "test/10/a.png||10|test test/20/a.png||20|test train/10/a.png||10|train train/20/a.png||20|train",
		"Fetal~Brain/a.png Other~Planes/a.png label_0/a.png":                                    "Fetal Brain/a.png||fetal brain label_0/a.png||label_0 Other Planes/a.png||other planes",
		"a.png b.png c.png t.csv=file,group,patient;a.png,g,x;b.png,h,x;c.png,h,y":              "a.png||||g b.png||||g c.png||||g",
		"train/1.png test/1.png t.csv=file,split,class;1.png,train,cyst;1.png,test,solid":       "test/1.png||solid|test train/1.png||cyst|train",
	} {
		s := mustOpen(t, layOut(t, withTables(files)))
		if got := described(s); got != want || s.CheckSplits() != nil {
			t.Errorf("%s\n got %s\nwant %s\n%v", files, got, want, s.CheckSplits())
		}
		if alone := mustOpen(t, s.Cases[0].Path).Cases[0]; !slices.Equal(alone.MaskPaths, s.Cases[0].MaskPaths) && len(s.Tables) == 0 {
			t.Errorf("%s: opened alone, the first scan has the masks %q", files, alone.MaskPaths)
		}
	}
}

func TestSplitsInDoubtAreRefused(t *testing.T) {
	for files, want := range map[string]string{
		"a.png b.png t.csv=file,patient,split;a.png,p1,train;b.png,P1,test":          "patient p1 is in two splits",
		"a.png b.png t.csv=file,group,patient,split;a.png,1,p1,train;b.png,2,p1,val": "patient p1 is in two splits",
		"train/patient1/a.png test/patient1/b.png":                                   "patient patient1 is in two splits",
		"a.png split.csv=file,split;a.png,train old.csv=file,split;a.png,test":       "in both test and train",
		"a.png train.txt=a test.txt=a":                                               "in both test and train",
		"train/a.png t.csv=file,notes,split;a.png,\"2~cm,test":                       "line 2 opens a quotation mark",
		"a.png b.png t.csv=file,notes,split;a.png,\"2,test;b.png,\"3,test":           "line 2 opens a quotation mark",
		"a.png t.csv=file,notes,split;a.png,round,dark,test":                         "line 2 has more cells",
		"a.png t.csv=Bild,split;a.png,test":                                          "none headed file or patient",
		"a.png t.csv=file,split;b.png,test":                                          "names none of the scans",
	} {
		if err := mustOpen(t, layOut(t, withTables(files))).CheckSplits(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", files, err, want)
		}
	}
}

func TestWhatOneStudyHoldsOutNoOtherTeaches(t *testing.T) {
	open := func(names string) *Study {
		files := withTables(names)
		for name, content := range files {
			if extension(name) != "" {
				files[name] = picture(content[0]) + name // equal pixels, in files that differ
			}
		}
		return mustOpen(t, layOut(t, files))
	}
	held := open("a.png=A b.png=B t.csv=file,group,split;a.png,7,val;b.png,ann,test")
	for files, want := range map[string]string{
		"c.png=C t.csv=file,patient;c.png,Ann": "ann is in two splits",
		"c.png=A":                              "the same picture is in two splits",
		"c.png=C t.csv=file,group;c.png,7":     "<nil>",
		"test/c.png=A train/d.png=D":           "<nil>",
	} {
		if got := fmt.Sprint(CheckTogether(held, open(files))); !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %q", files, got, want)
		}
	}
}

func TestEveryFileIsUsedOrSkippedWithAReason(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	folders := []string{"", "images/", "masks/", "labels/test/", "images/test/", "cyst/", "gt/"}
	names := []string{"a.png", "a.jpg", "a_mask.png", "mask_a.png", "b.png", "b_gt.png", "mask.png", "notes.md", "t.csv", "t.xlsx"}
	for range 100 {
		files := empty("z.png")
		for range 8 {
			files[folders[random.IntN(len(folders))]+names[random.IntN(len(names))]] = ""
		}
		s := mustOpen(t, layOut(t, files))
		kinds := map[string]string{}
		note := func(path, kind string) {
			if earlier := kinds[path]; earlier != "" && earlier != kind {
				t.Errorf("%s is both %s and %s among %q", path, earlier, kind, slices.Sorted(maps.Keys(files)))
			}
			kinds[path] = kind
		}
		for _, c := range s.Cases {
			note(c.Path, "a scan")
			for _, path := range c.MaskPaths {
				note(path, "a mask")
			}
		}
		for _, skipped := range s.Skipped {
			note(skipped.Path, "skipped")
		}
		if len(kinds) != len(files) {
			t.Fatalf("%v accounts for %q", kinds, slices.Sorted(maps.Keys(files)))
		}
	}
}

func TestAliasesHideWhatTheTableGivesAndStayTheSame(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	root := layOut(t, withTables("Zorblät_1970.png=1 zorblat2.png=2 x7788991/a.png=3 benign/plain.png=4 t.csv=file,patient_id,name;Zorblät_1970,7788991,Quenna~Zorblat;a,7788991,;plain,12,"))
	s := mustOpen(t, root)
	var aliases []string
	for _, c := range s.Cases {
		aliases = append(aliases, c.Alias, c.GroupAlias, c.Class, s.Redact(c, c.Name+": Mrs ZORBLAT, 7788991"))
	}
	if text := strings.ToLower(fmt.Sprint(aliases)); regexp.MustCompile("zorbl|_1970|7788991").MatchString(text) || aliases[0] != "benign/plain.png" {
		t.Errorf("aliases = %q", aliases)
	}
	if err := errors.Join(s.SaveKey(), os.Remove(s.Cases[0].Path)); err != nil {
		t.Fatal(err)
	}
	key, _ := os.ReadFile(filepath.Join(root, AnnotationFolder, keyFile))
	for i, c := range mustOpen(t, root).Cases {
		if c.Alias != s.Cases[i+1].Alias || !bytes.Contains(key, fmt.Appendf(nil, "%q: %q", c.Alias, c.Name)) {
			t.Errorf("%s was %s and is %s; the key is %s", c.Name, s.Cases[i+1].Alias, c.Alias, key)
		}
	}
}
