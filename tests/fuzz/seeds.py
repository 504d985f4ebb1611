"""Writes the inputs that fuzzing starts from, a folder for each parser: `seeds.py COMMAND FOLDER`."""

import gzip
import io
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import mrcfile
import nibabel
import nrrd
import numcodecs
import numpy as np
import SimpleITK
import tifffile
import zarr
from PIL import Image
from pydicom import uid

sys.path += [str(Path(__file__).parents[1] / "io"), str(Path(__file__).parents[2])]
import test_dicom
import test_dicom_axes
import test_dicom_tables
import test_hdf5
import test_jpeg_2000
import test_mrc
import test_n5
import test_tiff_series

from bench.writers import czi, imaris, lif, nd2

COMMAND, SEEDS = (Path(word).resolve() for word in sys.argv[1:])
VOLUME = np.arange(60, dtype=np.uint16).reshape(3, 4, 5)
PICTURE = np.arange(72, dtype=np.uint8).reshape(4, 6, 3)
STACK = VOLUME.reshape(3, 2, 2, 5)


def tamis(*words):
    return subprocess.run([COMMAND, *words], check=True, capture_output=True, text=True).stdout


def ours(path, array=VOLUME, axes="zyx", *options):
    with tempfile.NamedTemporaryFile(suffix=".npy") as source:
        np.save(source.name, array)
        tamis("convert", source.name, path, "--axes", axes, "--input-spacing", "0.5um", *options)


def tiff(new):
    ours(new("a.tif"))
    ours(new("a.tif"), STACK, "zcyx", "--compression", "lzw")
    metadata = {"axes": "ZCYX", "spacing": 2, "unit": "\\u00B5m", "Labels": ["a", "b"] * 3, "finterval": 3}
    tifffile.imwrite(new("a.tif"), STACK, imagej=True, resolution=(2, 2), metadata=metadata)
    tifffile.imwrite(new("a.tif"), STACK, photometric="minisblack", metadata={"axes": "TZYX"}, byteorder=">")
    tifffile.imwrite(new("a.tif"), PICTURE, tile=(16, 16), compression="zlib", predictor=True, bigtiff=True)
    tifffile.imwrite(new("a.tif"), PICTURE.T, photometric="rgb", planarconfig="separate", rowsperstrip=2)
    tifffile.imwrite(new("a.tif"), PICTURE, compression="jpeg", metadata=None)
    tifffile.imwrite(new("a.tif"), PICTURE[..., 0] > 9, compression="packbits")
    tifffile.imwrite(new("a.tif"), VOLUME[0], bitspersample=12, resolution=(9000, 9000), resolutionunit=3)
    tifffile.imwrite(new("a.tif"), PICTURE[..., 0], colormap=np.arange(768, dtype=np.uint16).reshape(3, 256))
    metamorph = [(33628, 4, 4, (3, 1, 4, 0), True), (33629, 5, 1, (2, 1), True)]
    tifffile.imwrite(new("a.tif"), VOLUME[0], extratags=metamorph, metadata=None)
    shown = {"LUTs": [np.ones((3, 256), np.uint8)] * 2, "Ranges": (0, 1, 2, 3), "Info": "a", "cf": 1, "c0": 1, "c1": 2}
    tifffile.imwrite(new("a.tif"), STACK, imagej=True, metadata=shown, extratags=[(274, "H", 1, 6, True)])
    tifffile.imwrite(new("a.tif"), STACK, photometric="minisblack", metadata={"axes": "RTYX"}, compression="zstd")
    tifffile.imwrite(new("a.tif"), PICTURE[..., :2], extrasamples=["assocalpha"], compression="lzma")
    planes = STACK.reshape(6, 2, 5)
    test_tiff_series.save_lsm(STACK, new("a.lsm"), "lzw", DimensionZ=3)
    test_tiff_series.save_scan(planes, new("a.tif"), hStackManager_numSlices=3, hStackManager_framesPerSlice=1)
    dimensions = [("X", 5, 0, 1, "um"), ("Y", 2, 0, 1, "um"), ("T", 3, 0, 1, "s"), ("Ch", 2, 0, 1, "")]
    test_tiff_series.save_fluoview(planes, dimensions, new("a.tif"))
    places = [(c, 0, t, 0) for t in range(3) for c in range(2)]
    test_tiff_series.save_micromanager(new("a.tif"), planes, places, '{"Frames": 4, "ChColors": [-1, 255]}')
    plane_info = '<MetaData><PlaneInfo><prop id="z-position" value="1"/></PlaneInfo></MetaData>'
    qptiff = "<PerkinElmer-QPI-ImageDescription><Color>1,2,3</Color></PerkinElmer-QPI-ImageDescription>"
    for description in plane_info, qptiff, "Aperio Image|MPP = 0.5":
        test_tiff_series.pages(*VOLUME, path=new("a.tif"), description=description)
    test_jpeg_2000.save_slide(new("a.svs"), np.tile(PICTURE, (4, 4, 1)), 33005)


def ome(new):
    ours(new("a.ome.tif"), STACK, "zcyx")
    ours(new("a.ome.tif"), PICTURE, "yxc")
    metadata = {"axes": "TCYX", "PhysicalSizeX": 2, "PhysicalSizeXUnit": "nm", "Channel": {"Name": ["a", "b"]}}
    metadata |= {"TimeIncrement": 2, "Plane": {"PositionX": [1] * 6, "PositionXUnit": ["mm"] * 6}}
    tifffile.imwrite(new("a.ome.tif"), STACK, photometric="minisblack", metadata=metadata)
    with tifffile.TiffWriter(new("a.ome.tif")) as file:
        for axes in "ZAYX", "THYX":
            file.write(STACK, photometric="minisblack", metadata={"axes": axes, "Description": "a"})


def pictures(new):
    exif = Image.Exif()
    exif[0x112] = 6
    Image.fromarray(PICTURE).save(new("a.jpg"), exif=exif, optimize=True)
    Image.fromarray(PICTURE).convert("CMYK").save(new("a.jpg"), progressive=True)
    Image.fromarray(PICTURE).quantize(4).save(new("a.png"), transparency=0)
    ours(new("a.png"), VOLUME[0], "yx", "--labels")
    first, second = Image.fromarray(PICTURE), Image.fromarray(np.where(PICTURE == 40, 0, PICTURE))
    first.save(new("a.png"), exif=exif, icc_profile=b"profile", transparency=(0, 1, 2))
    first.convert("RGBA").save(new("a.png"), save_all=True, append_images=[second], disposal=2, blend=1)
    first.save(new("a.jpg"), "MPO", save_all=True, append_images=[second], icc_profile=b"profile", comment="note")


def pnm(new):
    ours(new("a.ppm"), PICTURE, "yxc")
    ours(new("a.pgm"), VOLUME[0], "yx")
    for content in (
        b"P1\n# note\n2 2\n0 1\n10",
        b"P2 2 1 300 7 299",
        b"P3 1 1 9 1 2 3",
        b"P4 9 1\n\xff\0",
        b"P5 1 1 9 \7P2 1 1 9 3",
    ):
        new("a.pnm").write_bytes(content)


def npy(new):
    for array in VOLUME, VOLUME.T.astype(">f4"), PICTURE > 9:
        np.save(new("a.npy"), array)
    with new("a.npy").open("wb") as file:
        np.lib.format.write_array(file, VOLUME[0] * 1j, (3, 0))
        np.save(file, VOLUME)


def nifti(new):
    ours(new("a.nii"), STACK, "zcyx")
    ours(new("a.nii.gz"))
    ours(new("a.hdr"))
    for kind, name in (nibabel.Nifti1Image, "a.nii"), (nibabel.Nifti2Image, "a.nii"), (nibabel.AnalyzeImage, "a.hdr"):
        kind(VOLUME / 7, test_dicom.affine(), dtype=np.int16 if "nii" in name else np.float32).to_filename(new(name))
    field = nibabel.Nifti1Image(np.ones((2, 2, 2, 1, 3), np.float32), test_dicom.affine())
    field.header.set_intent(1006)
    field.header.set_qform(np.eye(4), "scanner")
    field.header["cal_max"] = 2
    field.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"words"))
    for name in "a.nii", "a.nii.gz", "a.hdr":
        nibabel.save(field, new(name))


def nrrd_files(new):
    ours(new("a.nrrd"), STACK, "zcyx")
    ours(new("a.nhdr"), VOLUME, "zyx", "--compression", "deflate")
    header = {"encoding": "ascii", "space": "RAS", "space directions": np.eye(3), "space origin": [1, 2, 3]}
    nrrd.write(str(new("a.nrrd")), VOLUME, header | {"space units": ["mm"] * 3, "kinds": ["domain"] * 3})
    start = "NRRD0004\r\ntype: uchar\ndimension: 2\nsizes: 2 2\nspacings: 1 nan\nencoding: raw\nbyte skip: -1\n"
    for files in "b%d 0 1 1", "LIST\nb0\nb1":
        new("a.nhdr", b0=b"12", b1=b"34").write_text(f"{start}data file: {files}\n")
    new("a.nrrd").write_bytes(f"{start}\n".replace("raw", "gzip").encode() + gzip.compress(b"..1234"))
    new("a.nrrd").write_text(f"{start}\n0a 1B\nff00".replace("raw", "hex"))
    header = {"space": "RAS", "space directions": [[np.nan] * 3, *np.eye(3)], "measurement frame": np.eye(3)}
    header |= {"labels": ["c", "x", "y", "z"], "units": ["ppm", "", "", ""], "content": "words"}
    for kind, pairs in ("3-vector", {}), ("list", {"Segment0_Name": "liver", "Segment0_Layer": "0"}):
        nrrd.write(str(new("a.nrrd")), STACK, header | {"kinds": [kind] + ["domain"] * 3} | pairs)


def metaimage(new):
    ours(new("a.mha"), STACK, "zcyx")
    ours(new("a.mhd"), VOLUME, "zyx", "--compression", "deflate")
    start = "NDims = 2\nDimSize = 2 2\nElementType = MET_UCHAR\nTransformMatrix = 0 1 1 0\nOffset = 1 2\n"
    for files in "b%d 0 1 1", "LIST 1D\nb0\nb1":
        new("a.mhd", b0=b"12", b1=b"34").write_text(f"{start}ElementDataFile = {files}\n", "utf-16")
    start += "DistanceUnits = um\nElementToIntensityFunctionSlope = 2\nTamisContent = labels\nModality = MET_MOD_CT\n"
    new("a.mha").write_text(f"{start}BinaryData = False\nElementDataFile = LOCAL\n1 2 3 4\n")


def mrc(new):
    ours(new("a.mrc"))
    mrcfile.write(new("a.mrc"), STACK.astype(np.float16), voxel_size=2)
    mrcfile.write(path := new("a.mrc"), VOLUME.astype(">i2"))
    new("a.mrc.gz").write_bytes(gzip.compress(path.read_bytes()))
    with mrcfile.new(new("a.mrcs"), VOLUME) as stack:
        stack.set_image_stack()
        stack.set_extended_header(np.arange(6, dtype="u1"))
        stack.header.mapr = -2
    test_mrc.save_half_bytes(new("a.mrc"), PICTURE & 15)


def zarr_stores(new):
    ours(new("a.zarr"), STACK, "zcyx", "--levels", "2")
    zarr.create_array(new("a.zarr"), data=VOLUME, chunks=(2, 4, 3), zarr_format=2, order="F", fill_value=7)
    filters = [numcodecs.Delta("<u2", ">i4"), numcodecs.Shuffle(4)]
    zarr.create_array(new("a.zarr"), data=VOLUME, zarr_format=2, filters=filters, compressors=None)
    group = zarr.create_group(new("a.zarr"))
    group.create_array("0", data=VOLUME, chunks=(1, 2, 5), shards=(2, 4, 5), dimension_names=list("zyx"))
    axes = [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    level = {"path": "0", "coordinateTransformations": [{"type": "scale", "scale": [2, 1, 1]}]}
    group.attrs["ome"] = {"version": "0.5", "multiscales": [{"axes": axes, "datasets": [level]}]}


def n5(new):
    cosem = {"axes": list("zyx"), "scale": [2, 1, 1], "translate": [0, 1, 2], "units": ["nm"] * 3}
    test_n5.save_n5(new("a.n5"), VOLUME, "raw", transform=cosem)
    test_n5.save_n5(new("a.n5"), STACK, "xz", pixelWidth=1, pixelUnit="um", numChannels=2, numFrames=3)
    test_n5.save_n5(new("a.n5") / "raw/s0", VOLUME, "bzip2", resolution=[1, 1, 2], downsamplingFactors=[2, 2, 1])


def dicom(new):
    plain = uid.ImplicitVRLittleEndian, uid.ExplicitVRBigEndian, uid.DeflatedExplicitVRLittleEndian
    for syntax in *plain, uid.RLELossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless:
        test_dicom.save(new("a"), VOLUME, syntax, RescaleSlope=2, RescaleIntercept=-9, **test_dicom.PLANE)
    test_dicom.save(new("a"), PICTURE, bits=8, color="RGB")
    item = test_dicom.item
    frames = [item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, z])]) for z in range(3)]
    shared = item(PixelMeasuresSequence=[item(**test_dicom.PLANE)], PlaneOrientationSequence=[item(**test_dicom.PLANE)])
    test_dicom.save(new("a"), VOLUME, PerFrameFunctionalGroupsSequence=frames, SharedFunctionalGroupsSequence=[shared])
    test_dicom.save_series(new("a"))
    test_dicom.save_series(new("a"), places=[0, 1, 0, 1], each=lambda number: {"EchoTime": 5 + number // 2})
    test_dicom.save(
        new("a"), VOLUME, SpecificCharacterSet="ISO_IR 144", SeriesDescription="Голова", FrameTimeVector=[0, 4, 4]
    )
    test_dicom_axes.save_dimensions(new("a"))
    test_dicom_axes.save_dynamic_scintigram(new("a"))
    test_dicom_axes.save_segmentation(new("a"))
    test_dicom_tables.save_palette(new("a"), PICTURE[..., 0].copy(), [20, 3, 16], VOLUME.reshape(3, 20))
    segments = np.uint16([0, 2, 0, 9, 1, 2, 99, 2, 2, 0, 0])
    test_dicom_tables.save_palette(new("a"), VOLUME, [8, 0, 16], [segments] * 3, "Segmented")
    test_dicom_tables.save_table(new("a"), VOLUME, [20, 3, 16], VOLUME[0])


def czi_files(new):
    metadata = """<Scaling><Items><Distance Id="X"><Value>1e-7</Value></Distance></Items></Scaling><DisplaySetting>
        <Channels><Channel Name="a"><Color>#FF00FF00</Color><High>0.5</High></Channel></Channels></DisplaySetting>"""
    for coding in czi.PLAIN, czi.ZSTD, czi.JPEG_XR:
        tiles = [czi.Subblock(VOLUME[m], {"T": t, "M": m, "X": 3 * m}, coding) for t, m in np.ndindex(2, 2)]
        czi.write(new("a.czi"), tiles, metadata, [0, 2])
        czi.write(new("a.czi"), [czi.Subblock(PICTURE, {"S": 1}, coding)])
    split = b"\3\1\1" + czi.Subblock(VOLUME[0], compression=czi.ZSTD).encoded()
    czi.write(new("a.czi"), [czi.Subblock(VOLUME[0], compression=6, content=split)])


def nd2_files(new):
    loops = [nd2.positions(["a", "b"], b"\1\0"), nd2.times(2, 5.0), nd2.depths(2)]
    for options in {}, {"compressed": True}, {"version": 2}, {"milliseconds": [0, 1, 5, 6]}:
        nd2.write(new("a.nd2"), PICTURE.reshape(4, 3, 3, 2), loops, name_bytes=0, **options)
    nd2.write(new("a.nd2"), PICTURE[None], planes=[{"uiCompCount": 3, "sDescription": "a"}], name_bytes=0)


def lif_files(new):
    for axes, version in ("zcyx", 1), ("teyx", 2), ("mzyx", 2):
        lif.write(
            new("a.lif"), lif.Image("a/b", STACK[:1] if "m" in axes else STACK, axes, {"x": 1e-6}), version=version
        )
    lif.write(new("a.lif"), lif.Image("a", PICTURE, "yxc", channels=[{"ChannelTag": tag} for tag in (3, 2, 1)]))


def hdf5(new):
    for storage in test_hdf5.STORAGE.values():
        attributes = {"element_size_um": [2, 1, 1], "axes": "zyx"}
        test_hdf5.save(test_hdf5.VOLUME[:2, :16, :20], attributes, new("a.h5"), {"libver": "v110"}, **storage)
    imaris.write(new("a.ims"), [STACK[None, :1]], (2, 2, 4), {"Image": {"ExtMin0": 0, "ExtMax0": 1}})
    with h5py.File(view := new("a.h5"), "w", libver="v110") as file:
        file.update({"s00/resolutions": [[1, 1, 1]], "t00000/s00/0/cells": VOLUME.view("int16")})
    loader = '<ImageLoader format="bdv.hdf5"><hdf5>a.h5</hdf5></ImageLoader>'
    setup = "<ViewSetup><id>0</id><voxelSize><unit>um</unit><size>1 1 2</size></voxelSize></ViewSetup>"
    sequence = f"<SequenceDescription>{loader}<ViewSetups>{setup}</ViewSetups></SequenceDescription>"
    new("a.xml", **{"a.h5": view.read_bytes()}).write_text(f"<SpimData>{sequence}</SpimData>")


def operands(new):
    np.save(new("a.npy"), np.eye(3, 4))
    for content in (
        "# note\n1 0.5 -2\n0 1 3e-1\n0 0 1\n",
        "1;0;0;0,5\r\n0;1;0;0\r\n0;0;1;0",
        '{"y": [0, 1.5], "x": [2, null]}',
    ):
        new("a.txt").write_text(content)
    new("a.csv").write_text('file,t,y,x\n"a ""b""",1,0.5,-2\nc,0,0,0\n', "utf-16")
    kinds = "Euler2D", "Similarity2D", "Euler3D", "Similarity3D", "ScaleSkewVersor3D", "ComposeScaleSkewVersor3D"
    transforms = [getattr(SimpleITK, f"{kind}Transform")() for kind in kinds] + [SimpleITK.AffineTransform(3)]
    for transform in *transforms, SimpleITK.CompositeTransform(transforms[2:]):
        SimpleITK.WriteTransform(transform, new("a.tfm"))
    SimpleITK.WriteTransform(transforms[-1], new("a.mat"))


def words(new):
    for operation in (
        "gaussian",
        "box",
        "separable",
        "convolve",
        "dog",
        "frequency",
        "spectrum",
        "resize",
        "bin",
        "pad",
        "crop",
        "convert",
        "affine",
        "shift",
        "rotate",
        "deskew",
        "warp",
    ):
        for example in re.findall(r"^ *tamis (\w+ .*)", tamis(operation, "--help"), re.MULTILINE):
            new("a").write_text(example)
    new("a").write_text("bin --factor 2 --memory 2G --device cuda:1 --shape z=2,yx=3 --input-spacing z=1mm --levels 2")


def packed(folder, first):
    """In the form that files.cpp takes."""
    files = sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path != first)
    if files == [first]:
        return first.read_bytes()
    stream = io.BytesIO()
    for path in files:
        stream.write(f"\n--file {path.relative_to(folder)}\n".encode() + path.read_bytes())
    return stream.getvalue()


def write_seeds(parser, make):
    with tempfile.TemporaryDirectory() as work:
        paths = []

        def new(name, **beside):
            """The path of another seed, in a folder of its own with these other files."""
            folder = Path(work, str(len(paths)))
            folder.mkdir()
            for other, content in beside.items():
                (folder / other).write_bytes(content)
            paths.append(folder / name)
            return paths[-1]

        make(new)
        (SEEDS / parser).mkdir(parents=True, exist_ok=True)
        for number, path in enumerate(paths):
            if parser not in ("operands", "words"):
                tamis("info", path, "--series", "0")
            (SEEDS / parser / f"seed-{number}").write_bytes(packed(path.parent, path))


for each in tiff, ome, pictures, pnm, npy, nifti, nrrd_files, metaimage, mrc, zarr_stores, n5, dicom, operands, words:
    write_seeds(each.__name__.split("_")[0], each)
for each in czi_files, nd2_files, lif_files, hdf5:
    write_seeds(each.__name__.split("_")[0], each)
