"""Dask arrays give exactly what the whole array gives."""

import os
import pickle

import dask
import dask.array as da
import numpy as np
import pytest
import tamis
import zarr
from distributed import Client, LocalCluster, get_task_stream
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

BORDERS = st.sampled_from(["replicate", "constant", "symmetric", "mirror", "wrap"])
METHODS = st.sampled_from(["nearest", "linear", "cubic", "lanczos", "spline", "area"])


def steps(name, **options):
    return st.fixed_dictionaries(options).map(lambda chosen: (name, chosen))


STEPS = st.one_of(
    steps("gaussian", sigma=st.floats(0.3, 6), border=BORDERS),
    steps("dog", sigma=st.floats(0.5, 2), border=BORDERS),
    steps("box", size=st.integers(1, 25), iterations=st.integers(1, 2), border=BORDERS),
    steps("separable", kernel=st.just({"x": [1, -2, 4, 0.5]}), border=BORDERS),
    steps("convolve", kernel=st.just([1, 2, 5]), algorithm=st.just("direct"), border=BORDERS),
    steps("resize", scale=st.floats(0.2, 1.7), method=METHODS, border=st.none() | BORDERS),
    steps("bin", factor=st.integers(1, 5)),
    steps("pad", width=st.fixed_dictionaries({"x": st.tuples(st.integers(0, 30), st.integers(0, 9))}), border=BORDERS),
    steps("pad", multiple_of=st.just(8), place=st.just("corners")),
    steps("crop", region=st.integers(-30, 30).map(lambda start: {"x": (start, start + 11)}), border=BORDERS),
    steps("fftshift"),
)


@st.composite
def chunk_lengths(draw):
    lengths = draw(st.lists(st.integers(0, 9), max_size=2))
    return (*lengths, draw(st.integers(1, 9)))


@pytest.fixture(autouse=True, scope="module")
def _no_threads():
    with dask.config.set(scheduler="synchronous"):
        yield


@settings(max_examples=150)
@given(st.lists(chunk_lengths(), min_size=1, max_size=3), st.lists(STEPS, min_size=1, max_size=2), st.booleans())
def test_no_seams(chunks, chosen, is_integer):
    array = np.random.default_rng(1).random([sum(lengths) for lengths in chunks], np.float32) * 1000
    array = array.astype(np.uint16) if is_integer else array
    pipeline = tamis.Pipeline()
    for name, options in chosen:
        pipeline = getattr(pipeline, name)(**options)
    axes = "zyx"[-array.ndim :]
    lazy, whole = pipeline(da.from_array(array, tuple(chunks)), axes=axes), pipeline(array, axes=axes)
    assert (lazy.shape, lazy.dtype) == (whole.shape, whole.dtype)
    assert_array_equal(lazy.compute(), whole, strict=True)


@pytest.mark.parametrize("border", ["replicate", "constant", "symmetric", "mirror", "wrap"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("median", {"size": 3, "ignore_nan": True}),
        ("percentile", {"p": 20, "size": (1, 9, 4)}),
        ("erode", {"size": (2, 1, 12)}),
        ("close", {"radius": 2}),
        ("tophat", {"footprint": np.array([[1, 0, 0, 1], [0, 1, 1, 0]])}),
        ("background", {"radius": (0, 6, 3)}),
    ],
)
def test_no_seams_in_rank_filters(name, options, border):
    array = np.random.default_rng(1).random((5, 17, 23), np.float32) * 50
    array[0, 7, 9] = np.nan
    filtered = getattr(tamis.Pipeline(), name)(**options, border=border)
    lazy = filtered(da.from_array(array, ((1, 4), (8, 1, 8), (10, 13))), axes="zyx")
    assert_array_equal(lazy.compute(), filtered(array, axes="zyx"), strict=True)


WHOLE_IMAGE_STEPS = st.one_of(
    steps("normalize"),
    steps("normalize", zscore=st.just(True), over=st.just("c")),
    steps("threshold", method=st.just("otsu")),
    steps("subtract", by=st.sampled_from(["plane", "channels", "lazy"])),
    steps("gradient", sigma=st.just(1)),
    steps("transpose", to=st.permutations("czyx").map("".join)),
)
ENDINGS = st.one_of(steps("project", along=st.sampled_from("czyx")), steps("stats", percentiles=st.just(30)), STEPS)


@settings(max_examples=30)
@given(st.lists(st.integers(2, 6), min_size=4, max_size=4), st.lists(WHOLE_IMAGE_STEPS, max_size=2), ENDINGS)
def test_no_seams_in_phases_or_between_inputs(chunks, chosen, ending):
    array = (np.random.default_rng(1).random((5, 6, 7, 3)) * 1000).astype(np.uint16)
    seconds = {
        "plane": array[0, :, :, 0],
        "channels": tamis.Image(array[0, 0, 0], "c"),
        "lazy": tamis.Image(da.from_array(array[::-1].T, 4), "cxyz"),
    }
    pipeline = tamis.Pipeline()
    for name, options in [*chosen, ending]:
        pipeline = getattr(pipeline, name)(**({"by": seconds[options["by"]]} if "by" in options else options))
    (lazy,) = dask.compute(pipeline(da.from_array(array, tuple(chunks)), axes="zyxc"))
    np.testing.assert_equal(lazy, pipeline(array, axes="zyxc"))


def test_only_what_is_asked_for_is_read(noise):
    array, visited = noise(40, 40), set()

    def watch(block, block_id):
        visited.add(block_id)
        return block

    lazy = tamis.gaussian(da.from_array(array, 10).map_blocks(watch, meta=array[:0, :0]), 1)
    assert not visited
    assert lazy.chunks == ((10,) * 4,) * 2
    assert_array_equal(lazy[:10, :10], tamis.gaussian(array, 1)[:10, :10])
    assert visited == {(0, 0), (0, 1), (1, 0), (1, 1)}


def test_fft_operations_take_whole_planes(noise):
    array = noise(3, 30, 21)
    lazy = tamis.frequency(da.from_array(array, (1, 8, 8)), gaussian=0.1, axes="tyx")
    assert lazy.chunks == ((1, 1, 1), (30,), (21,))
    assert_allclose(lazy, tamis.frequency(array, gaussian=0.1, axes="tyx"), atol=2e-3)

    kernel = noise(7, 9)
    lazy = tamis.convolve(da.from_array(array, (1, 8, 8)), kernel, normalize=True, algorithm="fft", axes="tyx")
    assert_allclose(lazy, tamis.convolve(array, kernel, normalize=True, axes="tyx"), atol=2e-3)


def test_images_and_dropped_axes(noise):
    array = noise(20, 30, 3, dtype=np.uint8)
    geometry = tamis.Geometry({"y": 1, "x": 1}, unit="mm")
    pipeline = tamis.Pipeline().convert(gray=True).resize(spacing="2mm")
    lazy = pipeline(tamis.Image(da.from_array(array, (7, 8, 1)), "yxc", geometry))
    whole = pipeline(tamis.Image(array, "yxc", geometry))
    assert (lazy.axes, lazy.geometry) == ("yx", whole.geometry)
    assert_array_equal(lazy.array.compute(), whole.array)


def test_names_follow_the_arguments(noise):
    lazy, kernel = da.from_array(noise(20, 20), 10), np.ones((3, 3))
    assert tamis.gaussian(lazy, 1).name == tamis.gaussian(lazy, 1).name != tamis.gaussian(lazy, 2).name
    first = tamis.convolve(lazy, kernel)
    kernel *= 2
    assert_allclose(*dask.compute(2 * first, tamis.convolve(lazy, kernel)), rtol=1e-4)


def test_mistakes_show_before_any_work(noise):
    lazy = da.from_array(noise(20), 10)
    with pytest.raises(ValueError, match="sigma"):
        tamis.gaussian(lazy, -1)
    with pytest.raises(ValueError, match="device"):
        tamis.gaussian(lazy, 1, device="tpu")
    with pytest.raises(TypeError, match="lazy"):
        tamis.gaussian(lazy, 1, out=lazy)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        tamis.gaussian(lazy[lazy > 50], 1)


def test_chunks_move_with_their_axes(noise):
    array = noise(6, 20, 30)
    lazy = da.from_array(array, ((2, 4), (9, 11), (10, 10, 10)))
    turned = tamis.Pipeline().transpose("xtzy").gaussian(1)(lazy)
    assert turned.chunks == ((10, 10, 10), (1,), (2, 4), (9, 11))
    assert_array_equal(turned, tamis.Pipeline().transpose("xtzy").gaussian(1)(array))
    assert tamis.bin(lazy, {"x": 2}).chunks[2] == (5, 5, 5)
    assert tamis.Pipeline().crop({"x": (3, 23)}).gaussian(1)(lazy).chunks[2] == (10, 10)


@pytest.mark.parametrize("spoil", [lambda block: block.astype(np.int32), lambda block: np.pad(block, 1)])
@pytest.mark.parametrize("step", [tamis.convert, lambda a: tamis.crop(a, np.s_[2:5, 2:5]), lambda a: tamis.box(a, 3)])
def test_blocks_that_are_not_as_declared_are_refused(noise, spoil, step):
    plane = noise(20, 20)
    with pytest.raises(ValueError, match=r"declares float32 of shape \(10, 10\)"):
        step(da.from_array(plane, 10).map_blocks(spoil, meta=plane[:0, :0])).compute()


def test_a_halo_does_not_keep_its_block_alive(noise):
    graph = dict(tamis.box(da.from_array(noise(20, 20), 10), 3).dask)
    halos = dask.get(graph, [key for key in graph if "halo" in key[0]])
    assert len(halos) == 12
    assert all(halo.base is None for halo in halos)


def test_a_kernel_that_arrives_unaligned(noise):
    plane, buffers = noise(20, 20), []
    pipeline = tamis.Pipeline().convolve(noise(3, 5, dtype=np.float64))
    pickled = pickle.dumps(pipeline, protocol=5, buffer_callback=buffers.append)
    (shifted,) = (memoryview(bytearray(b" " + bytes(buffer)))[1:] for buffer in buffers)
    assert_array_equal(pickle.loads(pickled, buffers=[shifted])(plane), pipeline(plane))


def test_zarr_to_zarr_on_two_worker_processes(noise, tmp_path):
    volume = noise(12, 64, 60, dtype=np.uint16)
    zarr.create_array(tmp_path / "in.zarr", data=volume, chunks=(16, 32, 32))
    pipeline = tamis.Pipeline().gaussian((1, 3, 3), border="wrap").resize(scale=0.7).pad(5, border="mirror")
    pipeline = (
        pipeline.convolve(noise(3, 3), algorithm="direct").normalize().save(tmp_path / "saved.tif", overwrite=True)
    )
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        assert len({os.getpid(), *client.run(os.getpid).values()}) == 3
        with get_task_stream() as tasks:
            pipeline(da.from_zarr(tmp_path / "in.zarr"), threads=1).to_zarr(tmp_path / "out.zarr")
    assert len({task["worker"] for task in tasks.data}) == 2
    saved = tamis.read(tmp_path / "saved.tif")
    assert_array_equal(zarr.open_array(tmp_path / "out.zarr")[:], pipeline(volume))
    assert_array_equal(saved, pipeline(volume))
