"""Which images a TIFF holds, and which of their planes are not along z."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from test_tiff_dialects import ome, save_with


def pages(*planes, path="a.tif", **options):
    with tifffile.TiffWriter(path) as file:
        for plane in planes:
            file.write(plane, **{"metadata": None, "photometric": "minisblack", **options})


def reads_with_note(tamis, path, expected, words):
    assert words in tamis("convert", path, "out.npy", "--overwrite").stderr
    np.testing.assert_array_equal(np.load("out.npy"), expected, strict=True)


def test_pages_that_differ_are_images_and_thumbnails_are_not(reads, refuses, noise):
    first, second = noise((3, 20, 30)), noise((3, 20, 31))
    with tifffile.TiffWriter("a.tif") as file:
        file.write(noise((5, 7)), subfiletype=1, metadata=None)
        for z, compression in enumerate([None, "lzw", None]):
            file.write(first[z], metadata=None, compression=compression)
            file.write(second[z], metadata=None)
    refuses("a.tif", "holds 2 images")
    reads("a.tif", first, "zyx", "--series", 0)
    reads("a.tif", second, "zyx", "--series", 1)


def test_an_unmarked_pyramid_opens_as_its_first_level(tamis, reads, noise):
    samples = noise((21, 30))
    pages(samples, samples[::2, ::2], samples[::4, ::4])
    reads_with_note(tamis, "a.tif", samples, "level of a pyramid")
    reads("a.tif", samples[::2, ::2], "yx", "--series", 1)


def test_the_image_under_a_thumbnail(reads, noise):
    samples = noise((20, 30))
    with tifffile.TiffWriter("a.tif") as file:
        file.write(noise((5, 7)), subfiletype=1, subifds=1, metadata=None)
        file.write(samples, metadata=None)
    reads("a.tif", samples, "yx")


def test_a_page_appended_to_a_hyperstack(reads, writes, noise):
    stack, page = noise((5, 9, 11)), noise((9, 11))
    writes("a.tif", stack, "zyx")
    tifffile.imwrite("a.tif", page, append="force", metadata=None)
    reads("a.tif", stack, "zyx", "--series", 0)
    reads("a.tif", page, "yx", "--series", 1)


@pytest.mark.parametrize(("path", "key"), [("a.tif", "name"), ("a.ome.tif", "Name")])
def test_named_series(reads, refuses, noise, path, key):
    images = {"one": noise((2, 9, 11)), "two": noise((5, 9, 11)), "three": noise((2, 6, 7), "float32")}
    with tifffile.TiffWriter(path) as file:
        for name, samples in images.items():
            file.write(samples, metadata={"axes": "TYX", key: name})
    refuses(path, "holds 3 images")
    for name, samples in images.items():
        reads(path, samples, "tyx", "--series", name)


def test_frames_saved_one_by_one_are_a_stack_on_request(reads, refuses, noise):
    samples = noise((3, 9, 11))
    pages(*samples, metadata={})
    refuses("a.tif", "holds 3 images")
    reads("a.tif", samples, "tyx", "--axes", "tyx")


@pytest.mark.parametrize("options", [{}, {"truncate": True}, {"compression": "zlib"}], ids=str)
def test_shaped_positions(reads, noise, options):
    samples = noise((2, 3, 5, 9, 11))
    tifffile.imwrite("a.tif", samples, metadata={"axes": "TRZYX"}, **options)
    reads("a.tif", samples[:, 1], "tzyx", "--series", "position 1")


def test_shaped_wavelengths_and_samples_are_channels(reads, noise):
    samples = noise((2, 5, 9, 11))
    tifffile.imwrite("a.tif", samples, metadata={"axes": "CEYX"})
    reads("a.tif", samples.reshape(10, 9, 11), "cyx")
    samples = noise((2, 9, 11, 3))
    tifffile.imwrite("a.tif", samples, metadata={"axes": "CYXS"})
    reads("a.tif", np.moveaxis(samples, -1, 1).reshape(6, 9, 11), "cyx")


def test_ome_modulo(reads, noise):
    samples = noise((2, 5, 9, 11))
    tifffile.imwrite("a.ome.tif", samples, metadata={"axes": "ZAYX"})
    reads("a.ome.tif", samples[:, 3], "zyx", "--series", 3)
    tifffile.imwrite("a.ome.tif", samples, metadata={"axes": "ZHYX"})
    assert reads("a.ome.tif", samples, "zcyx").channel_names[4] == "lifetime 4"


def test_ome_files_are_found_by_uuid(reads, refuses, noise):
    samples = noise((2, 9, 11))
    for name in "", 'FileName="other.tif"':
        runs = "".join(f'<o:TiffData FirstZ="{z}"><o:UUID {name}>u{z}</o:UUID></o:TiffData>' for z in range(2))
        for z in range(2):
            save_with(ome(2, runs, f"u{z}"), samples[z], f"{z}.tif")
        save_with(ome(2, runs, "foreign"), noise((9, 11)), "other.tif")
        reads("1.tif", samples, "zyx")
    Path("0.tif").unlink()
    refuses("1.tif", "belongs to another set")


@pytest.mark.parametrize(
    "description",
    [
        "ImageJ=1.54f\nimages=10\nchannels=2\nframes=5\n",
        '{"shape": [5, 2, 9, 11], "axes": "TCYX"}',
        ome(1, '<o:TiffData PlaneCount="10"/>').replace('C="1"', 'C="2"').replace('T="1"', 'T="5"'),
    ],
    ids=["imagej", "shaped", "ome"],
)
def test_an_acquisition_that_stopped_early(tamis, noise, description):
    samples = noise((7, 9, 11))
    save_with(description, samples)
    reads_with_note(tamis, "a.tif", samples[:6].reshape(3, 2, 9, 11), "only 3 of its 5 time points")


def test_a_hole_among_the_time_points(refuses, noise):
    runs = '<o:TiffData IFD="0"/><o:TiffData IFD="1" FirstT="2"/>'
    save_with(ome(1, runs).replace('T="1"', 'T="3"'), noise((2, 9, 11)))
    refuses("a.tif", "only 2 are stored")


def test_pages_whose_places_are_not_known(reads, refuses, noise):
    samples = noise((5, 9, 11))
    save_with("ImageJ=1.54f\nimages=6\nchannels=2\nslices=3\n", samples)
    refuses("a.tif", "--axes tyx")
    reads("a.tif", samples, "tyx", "--axes", "tyx")


def save_lsm(planes, path="a.lsm", compression=None, **fields):
    """`planes` are pages of two channels or more."""
    record = np.zeros(1, np.dtype(tifffile.TIFF.CZ_LSMINFO))
    fields |= {"MagicNumber": 0x0400494C, "StructureSize": record.nbytes, "DimensionChannels": planes.shape[1]}
    for name, value in (fields | {"VoxelSizeX": 5e-7, "VoxelSizeY": 5e-7, "VoxelSizeZ": 2e-6}).items():
        record[name] = value
    with tifffile.TiffWriter(path) as file:
        for plane in planes:
            tags = [(34412, "B", record.nbytes, record.tobytes(), True)]
            options = {"planarconfig": "separate", "metadata": None, "compression": compression}
            file.write(plane, photometric="minisblack", extratags=tags, **options)
            file.write(np.zeros((3, 4, 4), "uint8"), photometric="rgb", subfiletype=1, **options)
    content = Path(path).read_bytes()
    end = len(content)
    content = content.replace(struct.pack("<2HI2H", 258, 3, 2, 16, 16), struct.pack("<2H2I", 258, 3, 2, end + 64))
    # The record says where the colours and names of the channels are.
    before = record.tobytes()
    record["OffsetChannelColors"] = end
    names = struct.pack("<I4sI4s", 4, b"Ch1", 4, b"Ch2")
    block = struct.pack("<6I8B", 48, 2, 2, 24, 32, 0, 255, 0, 0, 0, 0, 255, 0, 0) + names
    Path(path).write_bytes(content.replace(before, record.tobytes()) + block.ljust(64) + struct.pack("<2H", 16, 16))


@pytest.mark.parametrize("compression", [None, "lzw"])
def test_lsm(reads, noise, compression):
    samples = noise((2, 2, 3, 2, 9, 11), "uint16")
    fields = {"DimensionP": 2, "DimensionTime": 2, "DimensionZ": 3, "ScanType": 6, "TimeIntervall": 4}
    save_lsm(samples.reshape(12, 2, 9, 11), compression=compression, **fields)
    if compression:
        with tifffile.TiffFile("a.lsm", mode="r+", is_lsm=True) as file:
            for number in range(0, 24, 2):
                file.pages.get(number, aspage=True).tags["StripByteCounts"].overwrite([198, 198])
    info = reads("a.lsm", samples[1], "tzcyx", "--series", "position 1")
    assert (info.spacing, info.unit, info.channel_names) == ({"t": 4, "z": 2, "y": 0.5, "x": 0.5}, "um", ["Ch1", "Ch2"])


def test_the_rows_of_an_lsm_line_scan_are_times(reads, noise):
    samples = noise((2, 9, 11), "uint16")
    save_lsm(samples[None], DimensionTime=9, ScanType=2, TimeIntervall=0.25)
    assert reads("a.lsm", samples, "ctx").spacing == {"t": 0.25, "x": 0.5}


def save_scan(planes, path="a.tif", **settings):
    lines = "".join(f"SI.{name.replace('_', '.')} = {value}\n" for name, value in settings.items())
    pages(*planes, path=path, software=lines + "SI.hChannels.channelSave = [1;3]\n")


def test_scanimage(reads, noise):
    samples = noise((3, 4, 2, 9, 11), "int16")
    planes = samples.reshape(-1, 9, 11)
    save_scan(planes, hStackManager_framesPerSlice="Inf", hChannels_channelName="{'a' 'b' 'c d'}")
    assert reads("a.tif", samples.reshape(12, 2, 9, 11), "tcyx").channel_names == ["a", "c d"]
    save_scan(planes, hStackManager_framesPerSlice=4, hStackManager_numSlices=3, hStackManager_stackZStepSize=-2)
    assert reads("a.tif", samples, "ztcyx").spacing["z"] == 2
    save_scan(planes, hStackManager_numSlices=3, hFastZ_enable="true", hFastZ_numDiscardFlybackFrames=1)
    reads("a.tif", samples[:, :3], "tzcyx")


def save_fluoview(planes, dimensions, path="a.tif"):
    header = np.zeros(1, np.dtype(tifffile.TIFF.MM_HEADER))
    header["Dimensions"][0, : len(dimensions)] = dimensions
    pages(*planes, path=path, extratags=[(34361, "B", header.nbytes, header.tobytes(), True)])


def test_fluoview(reads, noise):
    samples = noise((2, 2, 3, 9, 11), "uint16")
    plane = [(b"X", 11, 0, 0.5, b"\xb5m"), (b"Y", 9, 0, 0.5, b"\xb5m")]
    save_fluoview(
        samples.reshape(-1, 9, 11), [*plane, ("T", 3, 0, 250, "ms"), ("Ch", 2, 0, 1, ""), ("XY", 2, 0, 1, "")]
    )
    info = reads("a.tif", samples[1], "ctyx", "--series", 1)
    assert (info.spacing, info.unit) == ({"t": 0.25, "y": 0.5, "x": 0.5}, "um")


def save_micromanager(path, planes, places, summary):
    """`places` are each plane's channel, slice, frame and position."""
    with tifffile.TiffWriter(path) as file:
        file.filehandle.write(bytes(32) + summary.encode().ljust(400))
        for plane in planes:
            file.write(plane, metadata=None)
    with tifffile.TiffFile(path) as file:
        entries = [struct.pack("<5I", *place, page.offset) for place, page in zip(places, file.pages, strict=True)]
    content = bytearray(Path(path).read_bytes())
    struct.pack_into("<8I", content, 8, 54773648, len(content), 0, 0, 0, 0, 2355492, 400)
    Path(path).write_bytes(content + struct.pack("<2I", 3453623, len(entries)) + b"".join(entries))


def test_micromanager_stack(reads, refuses, noise):
    samples = noise((2, 2, 3, 9, 11))
    summary = '{"Frames": 1, "Slices": 3, "Channels": 2, "Positions": 2, "ChNames": ["a", "b"], "z-step_um": "2"}'
    Path("set").mkdir()
    for p in range(2):
        places = [(c, z, 0, p) for c in range(2) for z in range(3)]
        save_micromanager(f"set/a_MMStack_Pos{p}.tif", samples[p].reshape(6, 9, 11), places, summary)
    info = reads("set/a_MMStack_Pos1.tif", samples[1].swapaxes(0, 1), "zcyx")
    assert (info.spacing["z"], info.channel_names) == (2, ["a", "b"])
    refuses("set", "holds 2 images")
    reads("set", samples[0].swapaxes(0, 1), "zcyx", "--series", 0)
    refuses("set/a_MMStack_Pos1.tif", "one of a set", "--overwrite", output="set/a_MMStack_Pos1.tif")


@pytest.mark.parametrize("name", ["img_channel{c:03}_position000_time{t:09}_z000.tif", "img_{t:09}_Cy{c}_000.tif"])
def test_micromanager_files_of_one_plane(reads, noise, name):
    samples = noise((3, 2, 9, 11))
    Path("set").mkdir()
    for t, c in np.ndindex(3, 2):
        pages(samples[t, c], path=Path("set", name.format(t=t, c=c)))
    reads("set", samples, "tcyx")


def test_qptiff(reads, noise):
    samples = noise((2, 20, 30))
    with tifffile.TiffWriter("a.qptiff") as file:
        for plane, name in zip([*samples, noise((7, 9, 3)), noise((8, 8))], ["DAPI", "CY5", "", ""], strict=True):
            xml = f'<?xml version="1.0" encoding="utf-16"?><Q><Name>{name}</Name></Q>'
            options = {"resolution": (20000, 20000), "resolutionunit": 3, "metadata": None}
            file.write(plane, software="PerkinElmer-QPI", description=xml, **options)
    info = reads("a.qptiff", samples, "cyx")
    assert (info.channel_names, info.spacing) == (["DAPI", "CY5"], {"y": 0.5, "x": 0.5})


def test_the_levels_of_qptiff(reads, noise):
    samples = noise((2, 20, 30))
    kinds = [
        ("FullResolution", samples),
        ("Thumbnail", samples[:1, ::5, ::5]),
        ("ReducedResolution", samples[:, ::2, ::2]),
    ]
    with tifffile.TiffWriter("a.tif") as file:
        for kind, planes in kinds:
            for c, plane in enumerate(planes):
                xml = f"<Page><ImageType>{kind}</ImageType><Name>dye {c}</Name></Page>"
                file.write(plane, description=xml, software="PerkinElmer-QPI", metadata=None)
    assert reads("a.tif", samples, "cyx").levels == 2
    assert reads("a.tif", samples[:, ::2, ::2], "cyx", "--level", 1).channel_names == ["dye 0", "dye 1"]


def test_a_slide_is_one_image(reads, noise):
    samples = noise((20, 30))
    pages(samples, noise((7, 9)), noise((8, 8)), description="Aperio Image Library|AppMag = 20|MPP = 0.5")
    assert reads("a.tif", samples, "yx").spacing == {"y": 0.5, "x": 0.5}


@pytest.mark.parametrize(("light", "depth", "axes"), [(0, 0, "tyx"), (0, 2, "zyx"), (1, 0, "cyx")])
def test_metaseries(reads, noise, light, depth, axes):
    samples = noise((3, 9, 11))
    with tifffile.TiffWriter("a.tif") as file:
        for i, plane in enumerate(samples):
            properties = f'<p id="_IllumSetting_" value="{i * light}"/><p id="z-position" value="{i * depth}"/>'
            file.write(plane, metadata=None, description=f"<MetaData><PlaneInfo>{properties}</PlaneInfo></MetaData>")
    reads("a.tif", samples, axes)


def test_lsm_offsets_wrap_around_at_4_gib(reads, noise):
    samples = noise((3, 2, 9, 11), "uint16")
    save_lsm(samples * np.uint16([1, 0, 0])[:, None, None, None], DimensionZ=3)
    offsets = {1: [2**32 - 198, 2**32 + 4], 2: [2**32 + 1000, 2**32 + 1198]}
    with tifffile.TiffFile("a.lsm", mode="r+") as file:
        for z, pair in offsets.items():
            file.pages.get(2 * z, aspage=True).tags["StripOffsets"].overwrite([offset % 2**32 for offset in pair])
    with open("a.lsm", "r+b") as file:
        for z, pair in offsets.items():
            for plane, offset in zip(samples[z], pair, strict=True):
                file.seek(offset)
                file.write(plane.tobytes())
    reads("a.lsm", samples, "zcyx")


def test_info_says_to_pick_a_series(tamis, noise):
    pages(*(noise((3, 20 + i)) for i in range(22)))
    assert tamis("info", "a.tif").stderr.endswith("18, 19, and 2 more\n")
    assert tamis("info", "a.tif", "--series", 1).stderr == tamis("info", "a.tif", "--quiet").stderr == ""
