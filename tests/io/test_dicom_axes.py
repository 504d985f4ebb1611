"""What DICOM's attributes say about images, axes, places and values."""

import itertools
from pathlib import Path

import nibabel
import numpy as np
import pytest
from pydicom import uid
from pydicom.pixels import pack_bits
from pydicom.tag import Tag
from test_dicom import item, save
from volumes import assert_refused, info, read

AXIAL = {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "PixelSpacing": [1, 1]}
MASKS = np.random.default_rng(1).integers(0, 2, (3, 3, 3), "uint8")


def flat(values):
    return np.multiply.outer(values, np.ones((2, 3))).astype("uint16")


def values(tamis, name, *options):
    return read(tamis, name, *options)[..., 0, 0].tolist()


def at(z, **attributes):
    return {**AXIAL, "ImagePositionPatient": [0, 0, 2 * z], **attributes}


def save_files(files):
    """Each has its number for a value, and a name that says nothing."""
    for name, number in enumerate(np.random.default_rng(3).permutation(len(files))):
        save(Path(f"in/{name}"), flat(number), **files[number])
    return "in"


def placed(z, **groups):
    return item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, 2 * z])], **groups)


def shared(**groups):
    return [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=AXIAL["ImageOrientationPatient"])],
            PixelMeasuresSequence=[item(PixelSpacing=[1, 1], SpacingBetweenSlices=2)],
            **groups,
        )
    ]


def test_series_are_images_named_in_their_character_set(tamis):
    other = {"SeriesInstanceUID": "1.2.1", "SeriesNumber": 2, "SpecificCharacterSet": "ISO_IR 144"}
    first = [at(z, SeriesNumber=1, SpecificCharacterSet="ISO_IR 100", SeriesDescription="Schädel") for z in range(2)]
    save_files([*first, at(0, SeriesDescription="Голова", **other)])
    assert_refused(tamis, "in", "2 images", "0 'Schädel'", "1 'Голова'")
    assert values(tamis, "in", "--series", "Schädel") == [0, 1]
    assert values(tamis, "in", "--series", 1) == 2


def test_a_series_that_cannot_be_decoded_leaves_the_others(tamis):
    save_files([at(0), at(1)])
    save(Path("in/other"), flat(7), uid.JPEG2000MCLossless, SeriesInstanceUID="1.2.4")
    assert_refused(tamis, "in", "2 images", "part 2 of JPEG 2000")
    assert values(tamis, "in", "--series", 0) == [0, 1]


@pytest.mark.parametrize(
    ("odd_one", "name"),
    [
        ({"ImageType": ["ORIGINAL", "PRIMARY", "LOCALIZER"]}, "lung, localiser"),
        ({"ImageOrientationPatient": [0, 1, 0, 0, 0, 1]}, "lung, part 2"),
        ({"PixelSpacing": [2, 2]}, "lung, part 2"),
        ({"Rows": 1}, "lung, part 2"),
        ({"ImagePositionPatient": None}, "lung, part 2"),
        ({"StackID": "2"}, "lung, part 2"),
    ],
)
def test_stacks_that_differ_are_images(tamis, odd_one, name):
    save_files([at(z, SeriesDescription="lung", InstanceNumber=z) | (odd_one if z == 2 else {}) for z in range(3)])
    assert values(tamis, "in", "--series", 0) == [0, 1]
    assert values(tamis, "in", "--series", name) == 2


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ({"EchoTime": 5}, {"EchoTime": 12.5}, ["TE 5 ms", "TE 12.5 ms"]),
        (
            {"ImageType": ["ORIGINAL", "PRIMARY", "M"]},
            {"ImageType": ["ORIGINAL", "PRIMARY", "P"]},
            ["magnitude", "phase"],
        ),
        ({"DiffusionBValue": 0}, {"DiffusionBValue": 800}, ["b 0", "b 800"]),
        ({"FlipAngle": 2}, {"FlipAngle": 15}, ["flip angle 2", "flip angle 15"]),
        ({"KVP": 80}, {"KVP": 140}, ["80 kV", "140 kV"]),
    ],
)
def test_settings_make_channels(tamis, first, second, names):
    places = itertools.product(range(2), [first, second], range(2))
    save_files([at(z, TemporalPositionIdentifier=t, InstanceNumber=z, **each) for t, each, z in places])
    assert values(tamis, "in") == np.arange(8).reshape(2, 2, 2).tolist()
    described = info(tamis, "in")
    assert (described["axes"], described["channel_names"]) == ("tczyx", names)


def test_a_setting_that_drifts_along_z_makes_none(tamis):
    assert values(tamis, save_files([at(z, EchoTime=5 + z) for z in range(3)])) == [0, 1, 2]


def test_diffusion_keeps_repeats_and_the_order_of_its_gradients(tamis):
    volumes = [(0, [0, 0, 0]), (0, [0, 0, 0]), (900, [1, 0, 0]), (900, [0, 1, 0])]
    files = [
        at(z, DiffusionBValue=b, DiffusionGradientOrientation=gradient, AcquisitionNumber=number)
        for number, (b, gradient) in enumerate(volumes)
        for z in range(2)
    ]
    assert values(tamis, save_files(files)) == [[0, 1], [2, 3], [4, 5], [6, 7]]
    assert info(tamis, "in")["channel_names"][2] == "b 900, gx 1, gy 0"


@pytest.mark.parametrize(
    ("clock", "step"),
    [
        (
            lambda t: {
                "AcquisitionDate": f"2020010{1 + (t > 0)}",
                "AcquisitionTime": ["235959", "000001", "000003"][t],
            },
            2,
        ),
        (lambda t: {"TriggerTime": 40 * t}, 0.04),
        (lambda t: {"FrameReferenceTime": 60000 * t}, 60),
        (lambda t: {"AcquisitionNumber": t, "ScanningSequence": "EP", "RepetitionTime": 1500}, 1.5),
        (lambda t: {"AcquisitionNumber": t, "RepetitionTime": 5}, None),
        (lambda t: {"FrameReferenceTime": 60000 * t * t}, None),
    ],
)
def test_times_give_the_order_and_the_step(tamis, reads, clock, step):
    save_files([at(z, **clock(t)) for t in range(3) for z in range(2)])
    assert reads("in", flat([[0, 1], [2, 3], [4, 5]]), "tzyx", "--quiet").spacing.get("t") == step


@pytest.mark.parametrize(
    "mark", [lambda t, _: {"TemporalPositionIdentifier": t}, lambda t, z: {"InstanceNumber": 2 * t + z + 1}]
)
@pytest.mark.parametrize("missing", [0, 2, 5])
def test_only_the_last_time_point_may_be_unfinished(tamis, mark, missing):
    files = [at(z, **mark(t, z)) for t in range(3) for z in range(2)]
    del files[missing]
    save_files(files)
    if missing < 5:
        assert_refused(tamis, "in", "add those that are missing")
    else:
        assert "stopped early" in tamis("convert", "in", "out.npy").stderr
        assert np.load("out.npy")[..., 0, 0].tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([at(0), at(0)], "tells them apart"),
        ([{}, {}], "order is unknown"),
        ([at(0, EchoTime=1), at(0, EchoTime=2), at(1, EchoTime=1)], "no frame for the channel 'TE 2 ms'"),
        ([at(z, TemporalPositionIdentifier=t + z) for t in range(2) for z in range(2)], "lack different ones"),
    ],
)
def test_an_ambiguous_place_is_refused(tamis, files, words):
    assert_refused(tamis, save_files(files), words)


def test_slices_without_positions(tamis):
    assert values(tamis, save_files([{"InstanceNumber": z} for z in range(3)])) == [0, 1, 2]
    assert values(tamis, save_files([{"SliceLocation": 3 * z} for z in range(3)])) == [0, 1, 2]
    assert info(tamis, "in")["spacing"]["z"] == 3


def test_projections_are_not_slices(tamis):
    save_files([{"SOPClassUID": uid.XRayAngiographicImageStorage, "InstanceNumber": t} for t in range(2)])
    assert info(tamis, "in")["axes"] == "tyx"
    save_files([{"SOPClassUID": uid.ComputedRadiographyImageStorage, "InstanceNumber": view} for view in range(2)])
    assert_refused(tamis, "in", "2 images")


def save_dimensions(path):
    """Tamis knows nothing of the last dimension but its indices."""
    order = np.random.default_rng(2).permutation(8)
    frames = [
        placed(z, FrameContentSequence=[item(DimensionIndexValues=[z + 1, t + 1, c + 1])])
        for t, c, z in np.transpose(np.unravel_index(order, (2, 2, 2))).tolist()
    ]
    pointers = ["InStackPositionNumber", "TemporalPositionIndex", 0x20051429]
    dimensions = [item(DimensionIndexPointer=Tag(pointer)) for pointer in pointers]
    groups = {"SharedFunctionalGroupsSequence": shared(), "PerFrameFunctionalGroupsSequence": frames}
    return save(path, flat(order), uid.ImplicitVRLittleEndian, DimensionIndexSequence=dimensions, **groups)


def test_dimension_indices_give_the_axes(reads):
    reads(save_dimensions(Path("in.dcm")), flat(np.arange(8).reshape(2, 2, 2)), "tczyx")


def test_a_shared_position_holds_for_every_frame(reads):
    frames = [item(FrameContentSequence=[item(TemporalPositionIndex=t)]) for t in (2, 1, 3)]
    groups = shared(PlanePositionSequence=[item(ImagePositionPatient=[1, 2, 3])])
    save(
        Path("in.dcm"), flat([2, 1, 3]), SharedFunctionalGroupsSequence=groups, PerFrameFunctionalGroupsSequence=frames
    )
    reads("in.dcm", flat([1, 2, 3]), "tyx")


def save_dynamic_scintigram(path):
    phase = item(PhaseDelay=0, ActualFrameDuration=500, PauseBetweenFrames=0, NumberOfFramesInPhase=2)
    vectors = {"EnergyWindowVector": [1] * 4 + [2] * 4, "PhaseVector": [1, 1, 2, 2] * 2, "TimeSliceVector": [1, 2] * 4}
    kind = uid.NuclearMedicineImageStorage
    return save(path, flat(range(8)), SOPClassUID=kind, PhaseInformationSequence=[phase, phase], **vectors)


def test_energy_windows_and_phases(reads):
    described = reads(save_dynamic_scintigram(Path("in.dcm")), flat(np.arange(8).reshape(2, 4).T), "tcyx")
    assert described.spacing["t"] == 0.5


def test_the_views_of_an_orbit_are_not_slices(reads):
    vectors = {"DetectorVector": [1, 1, 2, 2], "AngularViewVector": [1, 2, 1, 2], "SpacingBetweenSlices": 4}
    save(Path("in.dcm"), flat(range(4)), SOPClassUID=uid.NuclearMedicineImageStorage, **vectors)
    assert reads("in.dcm", flat([[0, 2], [1, 3]]), "tcyx").channel_names == ["detector 1", "detector 2"]


def test_gated_spect_is_placed_by_its_detector(reads):
    vectors = {"TimeSlotVector": [1, 1, 2, 2], "SliceVector": [1, 2, 1, 2], "SpacingBetweenSlices": -4}
    kind = uid.NuclearMedicineImageStorage
    save(Path("in.dcm"), flat(range(4)), SOPClassUID=kind, DetectorInformationSequence=[item(**at(5))], **vectors)
    described = reads("in.dcm", flat([[1, 0], [3, 2]]), "tzyx")
    assert (described.origin["z"], described.spacing["z"]) == (6, 4)


def region(across, unit=3):
    return item(PhysicalUnitsXDirection=unit, PhysicalUnitsYDirection=3, PhysicalDeltaX=across, PhysicalDeltaY=0.04)


@pytest.mark.parametrize(
    ("attributes", "spacing"),
    [
        ({"ImagerPixelSpacing": [0.4, 0.5]}, {}),
        ({"ImagePlanePixelSpacing": [0.4, 0.5]}, {}),
        ({"NominalScannedPixelSpacing": [0.4, 0.5], "PixelSpacing": [0, 0]}, {}),
        (
            {
                "SharedFunctionalGroupsSequence": [
                    item(FramePixelDataPropertiesSequence=[item(ImagerPixelSpacing=[0.4, 0.5])])
                ]
            },
            {},
        ),
        (
            {"SequenceOfUltrasoundRegions": [region(9, unit=4), region(0.05)], "FrameTimeVector": [0, 20, 20]},
            {"t": 0.02},
        ),
        ({"PixelSpacing": [0.4, 0.5], "SliceLocationVector": [0, 3, 6]}, {"z": 3}),
        ({"PixelSpacing": [0.4, 0.5], "SliceThickness": 0.1, "Modality": "OPT"}, {"z": 0.1}),
    ],
)
def test_each_kind_states_its_spacing_elsewhere(tamis, attributes, spacing):
    described = info(tamis, save(Path("in.dcm"), flat(range(3)), **attributes))
    assert {axis: step for axis, step in described["spacing"].items() if step} == {"y": 0.4, "x": 0.5, **spacing}


def test_the_scale_of_a_larger_picture_is_no_spacing(tamis):
    stale = region(0.05)
    stale.RegionLocationMaxX1 = 600
    assert info(tamis, save(Path("in.dcm"), flat(1), SequenceOfUltrasoundRegions=[stale]))["spacing"] is None


def test_a_single_slice_keeps_its_depth(tamis):
    tamis("convert", save(Path("in.dcm"), flat(1), **at(3, SliceThickness=5)), "out.nii")
    assert nibabel.load("out.nii").affine[2].tolist() == [0, 0, 5, 6]


def save_segmentation(path):
    frames = [
        placed(z, SegmentIdentificationSequence=[item(ReferencedSegmentNumber=segment)])
        for segment, z in [(1, 0), (1, 3), (2, 3)]
    ]
    return save(
        path,
        MASKS,
        bits=1,
        BitsAllocated=1,
        PixelData=pack_bits(MASKS),
        SegmentationType="BINARY",
        SegmentSequence=[item(SegmentNumber=1, SegmentLabel="liver"), item(SegmentNumber=2, SegmentLabel="tumour")],
        SharedFunctionalGroupsSequence=shared(),
        PerFrameFunctionalGroupsSequence=frames,
    )


def test_a_segmentation_is_labels_with_its_empty_frames(reads):
    expected = np.zeros((2, 4, 3, 3), "uint8")
    expected[[0, 0, 1], [0, 3, 3]] = MASKS
    described = reads(save_segmentation(Path("in.dcm")), expected, "czyx")
    assert (described.channel_names, described.spacing["z"]) == (["liver", "tumour"], 2)
    assert described.content == "labels"


MAPPING = {"RealWorldValueSlope": 0.25, "RealWorldValueIntercept": 1}


@pytest.mark.parametrize(
    ("attributes", "value"),
    [
        ({"RealWorldValueMappingSequence": [item(**MAPPING)]}, 3),
        ({"RealWorldValueMappingSequence": [item(**MAPPING)], "RescaleSlope": 2}, 16),
        ({"DoseGridScaling": 0.5, "RescaleSlope": 1, "RescaleIntercept": 0}, 4),
        ({"SegmentationType": "FRACTIONAL", "MaximumFractionalValue": 32}, 0.25),
        ({"PhotometricInterpretation": "MONOCHROME1", "WindowCenter": 4, "WindowWidth": 8}, 8),
    ],
)
def test_values_keep_their_meaning(tamis, attributes, value):
    assert values(tamis, save(Path("in.dcm"), flat(8), **attributes)) == value


def test_windows_and_monochrome1_are_the_display(tamis):
    save_files([at(z, color="MONOCHROME1", WindowCenter=[40 + z, 7], WindowWidth=[400, 9]) for z in range(2)])
    assert info(tamis, "in")["displays"] == [{"color": None, "range": [-160, 240], "table": True}]


def test_a_mapping_by_table_is_refused(tamis):
    mapping = item(RealWorldValueLUTData=[0.5, 7.0])
    assert_refused(tamis, save(Path("in.dcm"), flat(1), RealWorldValueMappingSequence=[mapping]), "real-world")
