"""Checks `sonolens export` and `import` against each format's own reader and writer.

Usage: check_exchange.py SONOLENS EMPTY_FOLDER

Needs what formats.txt lists, and on the PATH DCMTK's dcmdump and dicom3tools' dciodvfy.
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import highdicom
import nibabel
import nrrd
import numpy as np
import numpy.typing as npt
import pydicom
import SimpleITK
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.pixels.utils import pack_bits

# nnU-Net and labelme import these to train and to open a window, but not to read files.
UNUSED = "torch torch.nn torch.nn.functional blosc2 onnxruntime PyQt5 imgviz imgviz.io"
sys.modules.update({name: MagicMock() for name in UNUSED.split()})

Labels = npt.NDArray[np.uint8]  # frames, rows, columns

PROGRAM, WORK = sys.argv[1], Path(sys.argv[2])
WIDTH, HEIGHT = 131, 93
STILL_MM, CINE_MM = (0.125, 0.125), (0.2, 0.3)
PATIENT = "Hidden^Pätient"
CASES = Path(__file__).parents[2] / "app/cli/testdata/cases"
VALUES = {"_background_": 0, "lesion": 1, "label 2": 2, "label 3": 3}
VOLUMES = {"heart": ".nii.gz", "beat": ".nii.gz", "sweep": ".nrrd", "probe": ".mha"}
REQUIRED = ["PatientBirthDate", "PatientSex", "AccessionNumber"]
REQUIRED += ["StudyID", "StudyDate", "StudyTime"]
random = np.random.default_rng(1)


def run(*command: object) -> str:
    environment = os.environ | {"SONOLENS_HOME": str(WORK / "home")}
    words = [str(word) for word in command]
    done = subprocess.run(
        words, capture_output=True, text=True, env=environment, check=False
    )
    assert done.returncode == 0, f"{words}: {done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def same(got: Any, want: Any, what: object) -> None:
    got, want = np.squeeze(got), np.squeeze(want)
    assert got.shape == want.shape, f"{what}: {got.shape} is not {want.shape}"
    assert np.allclose(got, want, atol=1e-4), f"{what}: {(got != want).sum()} differ"


def random_labels(frames: int) -> Labels:
    """Rings with islands in their holes, and noise of single pixels."""
    labels = np.zeros((frames, HEIGHT, WIDTH), np.uint8)
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    for frame in labels:
        for value in (1, 2, 3):
            far = np.hypot(x - random.integers(WIDTH), y - random.integers(HEIGHT))
            frame[(far < 30) & (far // 6 % 2 == 0)] = value
        frame[:30, :40][random.random((30, 40)) < 0.6] = 1
    return labels


def speckle(frames: int) -> Labels:
    return random.integers(40, 200, (frames, HEIGHT, WIDTH), np.uint8)


def item(**elements: Any) -> Dataset:
    dataset = Dataset()
    for keyword, value in elements.items():
        setattr(dataset, keyword, value)
    return dataset


def save_dicom(path: Path, sop_class: str, pixels: Any, **elements: Any) -> None:
    dataset = item(SOPClassUID=sop_class, PatientName=PATIENT, **elements)
    dataset.SpecificCharacterSet = "ISO_IR 100"
    dataset.file_meta = FileMetaDataset()
    dataset.set_pixel_data(pixels, "MONOCHROME2", 8)
    if elements.get("SegmentationType") == "BINARY":
        dataset.BitsAllocated, dataset.BitsStored, dataset.HighBit = 1, 1, 0
        dataset.PixelData = pack_bits(pixels.ravel())
    elif elements.get("SegmentationType") == "FRACTIONAL":
        dataset.compress(uid.RLELossless)
    path.parent.mkdir(exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)


def save_volume(path: Path, voxels: Any) -> None:
    """Saves as ITK-SNAP and 3D Slicer do, tilted and left-handed."""
    shaped = voxels.reshape(2, -1, HEIGHT, WIDTH) if "beat" in path.name else voxels
    image = SimpleITK.GetImageFromArray(shaped, isVector=False)
    axes = image.GetDimension()
    direction = np.eye(axes)
    direction[:3, :3] = np.array([[0.6, 0, -0.8], [0.8, 0, 0.6], [0, 1, 0]])
    image.SetDirection(direction.ravel().tolist())
    image.SetSpacing([0.5, 0.7, 2, 1][:axes])
    image.SetOrigin([10, -20, 30, 0][:axes])
    path.parent.mkdir(exist_ok=True)
    SimpleITK.WriteImage(image, path, useCompression=True)


def make_study() -> dict[str, Labels]:
    """Writes the scans to WORK/bare, and again with their masks to WORK/study."""
    bare, study = WORK / "bare", WORK / "study"
    truth = {"still": random_labels(1), "cine": random_labels(3)}
    for name, extension in VOLUMES.items():
        truth[name] = random_labels(4)
        save_volume(bare / (name + extension), speckle(4))
    Image.fromarray(speckle(1)[0]).save(bare / "still.png")
    (bare / "cases.csv").write_text(f"file,mm_per_pixel\nstill.png,{STILL_MM[0]}\n")
    save_dicom(
        bare / "cine.dcm",
        uid.UltrasoundMultiFrameImageStorage,
        speckle(3),
        PixelSpacing=list(CINE_MM[::-1]),
        StudyInstanceUID=uid.generate_uid(),
        SeriesInstanceUID=uid.generate_uid(),
        PatientID="4711",
        Modality="US",
        **dict.fromkeys(REQUIRED, ""),
    )
    shutil.copytree(bare, study)
    for name, labels in truth.items():
        volume = nibabel.Nifti1Image(labels.T, np.eye(4))  # type: ignore[no-untyped-call, unused-ignore]
        nibabel.save(volume, study / f"{name}_mask.nii.gz")
    return truth


def export(format_name: str, study: Path = WORK / "study") -> Path:
    folder = WORK / f"{study.name}-as-{format_name}"
    run(PROGRAM, "export", study, "--format", format_name, "-o", folder, "--real-names")
    return folder


def imported(format_name: str, folder: Path, name: str) -> Any:
    """What a case's mask is after an import into a study that has none."""
    study = WORK / f"after-{folder.name}"
    if not study.exists():
        shutil.copytree(WORK / "bare", study)
        run(PROGRAM, "import", study, folder, "--format", format_name)
    voxels, _ = nrrd.read(str(export("nrrd", study) / f"{name}_mask.nrrd"))
    return voxels.T.reshape(-1, HEIGHT, WIDTH)


def frames_of(truth: dict[str, Labels]) -> Iterator[tuple[str, Labels]]:
    for name, labels in truth.items():
        for index, frame in enumerate(labels):
            yield name if len(labels) == 1 else f"{name}_frame{index:04}", frame


def check_png(truth: dict[str, Labels]) -> None:
    folder = export("png")
    for stem, frame in frames_of(truth):
        same(np.asarray(Image.open(folder / f"{stem}_mask.png")), frame, stem)


def check_volumes(truth: dict[str, Labels]) -> None:
    for format_name, extension in (("nifti", ".nii.gz"), ("nrrd", ".nrrd")):
        folder, theirs = export(format_name), WORK / f"itk-{format_name}"
        for name, labels in truth.items():
            path = folder / f"{name}_mask{extension}"
            if format_name == "nifti":
                voxels = np.asarray(nibabel.Nifti1Image.from_filename(path).dataobj)
            else:
                voxels, header = nrrd.read(str(path))
                assert header["Segment0_Name"] == "lesion"
            same(voxels.T.reshape(labels.shape), labels, path)
            mask = SimpleITK.ReadImage(path)
            if name not in VOLUMES:
                spacing = CINE_MM if name == "cine" else STILL_MM
                same(mask.GetSpacing()[:2], spacing, path)
                continue
            source = SimpleITK.ReadImage(WORK / "bare" / (name + VOLUMES[name]))
            for fact in ("GetSize", "GetSpacing", "GetOrigin", "GetDirection"):
                same(getattr(mask, fact)(), getattr(source, fact)(), (path, fact))
            save_volume(theirs / (name + extension), labels.astype(np.int16))
        for name in VOLUMES:
            same(imported(format_name, theirs, name), truth[name], (theirs, name))
    ours, its = WORK / "study-as-nifti/heart_mask.nii.gz", WORK / "bare/heart.nii.gz"
    load = nibabel.Nifti1Image.from_filename
    same(load(ours).affine, load(its).affine, ours)


def check_headers(_: dict[str, Labels]) -> None:
    """nibabel and ITK choose differently between a header's transforms."""
    for study in (CASES / "nifti-headers").iterdir():
        (scan,) = study.glob("a.n*")
        path = export("nifti", study) / "a_mask.nii.gz"
        ours, its = SimpleITK.ReadImage(path), SimpleITK.ReadImage(scan)
        affine = nibabel.Nifti1Image.from_filename(path).affine
        facts = ["GetSize", "GetSpacing", "GetOrigin"]
        if scan.suffix == ".nrrd":  # sheared, which ITK does not read in NIfTI
            steps = np.reshape(its.GetDirection(), (3, 3)) * its.GetSpacing()
            same(np.diag([-1, -1, 1]) @ affine[:3, :3], steps, path)
        else:
            same(affine, nibabel.Nifti1Image.from_filename(scan).affine, path)
            facts.append("GetDirection")
        for fact in facts:
            same(getattr(ours, fact)(), getattr(its, fact)(), (path, fact))


def check_reoriented(truth: dict[str, Labels]) -> None:
    for code in ("RAS", "SLA", "IPR"):
        path = WORK / f"turned-{code}" / "heart.nii.gz"
        save_volume(path, truth["heart"])
        turned = SimpleITK.DICOMOrient(SimpleITK.ReadImage(path), code)
        SimpleITK.WriteImage(turned, path)
        same(imported("nifti", path.parent, "heart"), truth["heart"], code)


def check_nnunet(truth: dict[str, Labels]) -> None:
    folder = export("nnunet")
    integrity = "nnunetv2.experiment_planning.verify_dataset_integrity"
    importlib.import_module(integrity).verify_dataset_integrity(str(folder), 1)
    dataset = json.loads((folder / "dataset.json").read_text())
    assert sorted(dataset["labels"].values()) == [0, 1, 2, 3]
    names = {path.name.split(".")[0] for path in (folder / "labelsTr").iterdir()}
    assert len(names) == dataset["numTraining"] == len([*folder.glob("imagesTr/*")])
    folds = json.loads((folder / "splits_final.json").read_text())
    assert len(folds) == 5
    for fold in folds:
        assert sorted(fold["train"] + fold["val"]) == sorted(names)
        train, val = ({n.split("_")[0] for n in fold[s]} for s in ("train", "val"))
        assert val and not train & val, f"a patient is on both sides of {fold}"
    for name in names:
        image = SimpleITK.ReadImage(folder / "imagesTr" / f"{name}_0000.nii.gz")
        mask = SimpleITK.ReadImage(folder / "labelsTr" / f"{name}.nii.gz")
        for fact in ("GetSize", "GetSpacing", "GetOrigin", "GetDirection"):
            same(getattr(mask, fact)(), getattr(image, fact)(), (name, fact))
        case, _, start = name.partition("_frame")
        voxels = SimpleITK.GetArrayFromImage(mask).reshape(-1, HEIGHT, WIDTH)
        same(voxels, truth[case][int(start or 0) :][: len(voxels)], name)
        predicted = WORK / "predictions" / f"{name}.nii.gz"
        predicted.parent.mkdir(exist_ok=True)
        SimpleITK.WriteImage(mask, predicted)
    shutil.copy(folder / "dataset.json", WORK / "predictions")
    for name, labels in truth.items():
        same(imported("nnunet", WORK / "predictions", name), labels, name)


def coco_frames(path: Path) -> dict[str, Labels]:
    coco, frames = COCO(path), {}
    for image in coco.imgs.values():
        frame = frames[image["file_name"]] = np.zeros((HEIGHT, WIDTH), np.uint8)
        for lesion in coco.imgToAnns[image["id"]]:
            frame[coco.annToMask(lesion) > 0] = lesion["category_id"]
            if "area" in lesion:
                same(lesion["area"], coco_mask.area(coco.annToRLE(lesion)), "area")
                same(lesion["bbox"], coco_mask.toBbox(coco.annToRLE(lesion)), "box")
    return frames


def random_outline() -> list[list[float]]:
    """Corners around a centre, some of them outside the picture."""
    angles = np.sort(random.uniform(0, 2 * np.pi, random.integers(3, 30)))
    around = np.c_[np.cos(angles), np.sin(angles)]
    radii = random.uniform(15, 30, (len(angles), 1))
    corners = random.uniform(0, [WIDTH, HEIGHT]) + around * radii
    return [[float(x), float(y)] for x, y in corners]


def check_coco(truth: dict[str, Labels]) -> None:
    folder = export("coco")
    read = coco_frames(folder / "annotations.json")
    for stem, frame in frames_of(truth):
        same(read[stem + ".png"], frame, stem)
        assert Image.open(folder / "images" / f"{stem}.png").size == (WIDTH, HEIGHT)

    packed = coco_mask.encode(np.asfortranarray(truth["still"][0] == 1, np.uint8))
    flat = (truth["still"][0] == 2).T.ravel()
    changes = np.flatnonzero(np.diff(flat, prepend=False, append=not flat[-1]))
    listed = np.diff(changes, prepend=0).tolist()
    shapes: list[tuple[str, Any]] = [
        ("still", packed | {"counts": packed["counts"].decode()}),
        ("still", packed | {"counts": listed}),
    ]
    stems = [stem for stem, _ in frames_of(truth)]
    for stem in stems[1:] * 3:
        shapes.append((stem, [np.ravel(random_outline()).tolist() for _ in "ab"]))
    size = {"width": WIDTH, "height": HEIGHT}
    path = WORK / "pycocotools" / "instances.json"
    content = {
        "images": [{"id": s, "file_name": s + ".jpg"} | size for s in stems],
        "categories": [{"id": v, "name": n} for n, v in VALUES.items() if v],
        "annotations": [
            {"id": i, "image_id": s, "category_id": 1, "segmentation": shape}
            for i, (s, shape) in enumerate(shapes)
        ],
    }
    path.parent.mkdir()
    path.write_text(json.dumps(content))
    want = coco_frames(path)
    got = {name: imported("coco", path.parent, name) for name in truth}
    for stem, frame in frames_of(got):
        same(frame, want[stem + ".jpg"], stem)


def labelme_frame(path: Path) -> Labels:
    labelme = importlib.import_module("labelme")
    shapes = labelme.LabelFile(str(path)).shapes
    classes, _ = labelme.utils.shapes_to_label((HEIGHT, WIDTH), shapes, VALUES)
    return np.asarray(classes, np.uint8)


def check_labelme(truth: dict[str, Labels]) -> None:
    folder = export("labelme")
    for stem, frame in frames_of(truth):
        same(labelme_frame(folder / f"{stem}.json"), frame, stem)

    theirs = WORK / "labelme"
    theirs.mkdir()
    corners = [random.uniform(0, [WIDTH, HEIGHT]) for _ in range(4)]
    drawings = {
        "rectangle": [[[*p], [*(p + 20.6)]] for p in corners],
        "circle": [[[*p], [*(p + random.uniform(2, 20, 2))]] for p in corners],
        "polygon": [random_outline() for _ in range(6)],
    }
    for index, (kind, shapes) in enumerate(drawings.items()):
        content = {
            "imagePath": "../bare/still.png",
            "imageData": None,
            "shapes": [
                {"label": "lesion", "shape_type": kind, "points": points}
                for points in shapes
            ],
        }
        (theirs / f"cine_frame{index:04}.json").write_text(json.dumps(content))
    for index, (kind, got) in enumerate(
        zip(drawings, imported("labelme", theirs, "cine"))
    ):
        want = labelme_frame(theirs / f"cine_frame{index:04}.json")
        wrong = (got != want).sum()
        print(f"labelme {kind}s: {wrong} of {want.sum()} pixels differ")
        assert wrong <= (want.sum() / 200 if kind == "polygon" else 0)


def seg_labels(path: Path, image: Dataset) -> Labels:
    """Validates a SEG, and reads it by its image's frames as highdicom does."""
    assert "\nE:" not in "\n" + run("dcmdump", "+U8", path)
    assert "Error" not in run("dciodvfy", path), run("dciodvfy", path)
    seg = highdicom.seg.segread(path)
    assert seg.StudyInstanceUID == image.StudyInstanceUID
    if frames := image.get("NumberOfFrames"):
        numbers = seg.get_pixels_by_source_frame(
            image.SOPInstanceUID, range(1, frames + 1), combine_segments=True
        )
    else:
        numbers = seg.get_pixels_by_source_instance(
            [image.SOPInstanceUID], combine_segments=True
        )
    values = [0] + [VALUES[segment.SegmentLabel] for segment in seg.SegmentSequence]
    return np.asarray(np.array(values)[numbers], np.uint8)


def check_seg_export(truth: dict[str, Labels]) -> None:
    folder, source = export("dicom-seg"), pydicom.dcmread(WORK / "bare/cine.dcm")
    for path in folder.glob("*.dcm"):
        for secret in ("Hidden", source.SOPInstanceUID, source.StudyInstanceUID):
            assert secret.encode() not in path.read_bytes()
    for name, labels in truth.items():
        path, image = folder / f"{name}_seg.dcm", folder / f"{name}.dcm"
        assert "Error" not in run("dciodvfy", image), run("dciodvfy", image)
        same(seg_labels(path, pydicom.dcmread(image)), labels, name)
        seg = highdicom.seg.segread(path)
        assert seg.FrameOfReferenceUID == pydicom.dcmread(image).FrameOfReferenceUID
        if name == "beat":  # highdicom has no volumes that move
            continue
        # By position, as 3D Slicer goes, against where ITK puts the image.
        volume, its = seg.get_volume(combine_segments=True), SimpleITK.ReadImage(image)
        if name in VOLUMES:
            original = SimpleITK.ReadImage(WORK / "bare" / (name + VOLUMES[name]))
            for fact in ("GetSpacing", "GetOrigin", "GetDirection"):
                same(getattr(its, fact)(), getattr(original, fact)(), (image, fact))
        marked = np.argwhere(volume.array)[::50]
        for at, point in zip(marked, volume.map_indices_to_reference(marked)):
            x, y, z = its.TransformPhysicalPointToIndex(point.tolist())
            assert labels[z, y, x] == volume.array[tuple(at)], (name, at)


def check_seg_attached(truth: dict[str, Labels]) -> None:
    study = WORK / "archive"
    study.mkdir()
    for path in (WORK / "study").glob("cine*"):
        shutil.copy(path, study)
    path = export("dicom-seg-attached", study) / "cine_seg.dcm"
    same(seg_labels(path, pydicom.dcmread(study / "cine.dcm")), truth["cine"], path)
    assert pydicom.dcmread(path).PatientName == PATIENT


def check_highdicom_import(truth: dict[str, Labels]) -> None:
    """highdicom's own SEG of a picture, and one of a volume that it has turned."""
    tissue = highdicom.sr.CodedConcept("85756007", "SCT", "Tissue")
    segments = [
        highdicom.seg.SegmentDescription(value, name, tissue, tissue, "MANUAL")
        for name, value in VALUES.items()
        if value
    ]
    folder = WORK / "study-as-dicom-seg"
    heart = highdicom.seg.segread(folder / "heart_seg.dcm")
    turned = heart.get_volume(combine_segments=True).to_patient_orientation("FPR")
    for name, image, pixels in (
        ("still", folder / "still.dcm", truth["still"]),
        ("heart", folder / "heart.dcm", turned),
    ):
        path = WORK / f"highdicom-{name}" / f"{name}.dcm"
        path.parent.mkdir()
        highdicom.seg.Segmentation(
            [pydicom.dcmread(image)], pixels, "BINARY", segments, highdicom.UID(), 1,
            highdicom.UID(), 1, "a", "b", "c", "d",
        ).save_as(path)  # fmt: skip
        same(imported("dicom-seg", path.parent, name), truth[name], path)


def check_seg_import(truth: dict[str, Labels]) -> None:
    """The three kinds of SEG, matched by UID alone, with an empty frame left out."""
    instance = pydicom.dcmread(WORK / "bare/cine.dcm").SOPInstanceUID
    labels = truth["cine"] * np.array([1, 0, 1], np.uint8)[:, None, None]
    for kind, full in (("BINARY", 1), ("FRACTIONAL", 255), ("LABELMAP", 0)):
        planes, groups = [], []
        for value in (3, 1, 2) if full else (0,):
            for index in (2, 0):
                planes.append(
                    (labels[index] == value) * full if full else labels[index]
                )
                of = item(
                    ReferencedSOPInstanceUID=instance, ReferencedFrameNumber=index + 1
                )
                group = item(DerivationImageSequence=[item(SourceImageSequence=[of])])
                if full:
                    segment = item(ReferencedSegmentNumber=value)
                    group.SegmentIdentificationSequence = [segment]
                groups.append(group)
        save_dicom(
            WORK / kind / "SEG0001",
            uid.SegmentationStorage if full else "1.2.840.10008.5.1.4.1.1.66.7",
            np.array(planes, np.uint8),
            SegmentationType=kind,
            MaximumFractionalValue=full,
            SegmentSequence=[
                item(SegmentNumber=v, SegmentLabel=n) for n, v in VALUES.items()
            ],
            PerFrameFunctionalGroupsSequence=groups,
        )
        same(imported("dicom-seg", WORK / kind, "cine"), labels, kind)


def main() -> None:
    truth = make_study()
    for check in (
        check_png,
        check_volumes,
        check_headers,
        check_reoriented,
        check_nnunet,
        check_coco,
        check_labelme,
        check_seg_export,
        check_seg_attached,
        check_seg_import,
        check_highdicom_import,
    ):
        check(truth)
        print(check.__name__, "passed")


if __name__ == "__main__":
    main()
