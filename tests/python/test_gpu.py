"""CuPy, PyTorch and JAX arrays, judged by the same call on NumPy arrays. PyTorch and JAX run on the CPU too.

The tests of ordering hold the input back behind a kernel that spins, so work on any other stream would read zeros.
Each makes its call once beforehand, since a first call loads kernels and takes memory, which can wait for the GPU.
"""

import gc
import importlib
import os
import subprocess
import sys

import ndimage_cases
import numpy as np
import pytest
import scipy.ndimage
import tamis
import tamis.ndimage
from numpy.testing import assert_allclose, assert_array_equal

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

SPIN_CYCLES = 600_000_000

CALLS = {
    "gaussian": lambda a, **call: tamis.gaussian(a, (1, 2, 2.5), border="mirror", **call),
    "box": lambda a, **call: tamis.box(a, 4, **call),
    "separable": lambda a, **call: tamis.separable(a, [0.25, 0.5, 0.25], **call),
    "convolve": lambda a, **call: tamis.convolve(a, np.arange(15).reshape(3, 5), normalize=True, **call),
    "dog": lambda a, **call: tamis.dog(a, 1, **call),
    "frequency": lambda a, **call: tamis.frequency(a, lowpass=0.2, **call),
    "resize": lambda a, **call: tamis.resize(a, scale=0.6, **call),
    "bin": lambda a, **call: tamis.bin(a, 2, **call),
    "pad": lambda a, **call: tamis.pad(a, {"z": 1, "x": (3, 50)}, border="wrap", **call),
    "crop": lambda a, **call: tamis.crop(a, {"y": (2, 9)}, **call),
    "convert": lambda a, **call: tamis.convert(a, clip=(10, 90), **call),
    "pipeline": tamis.Pipeline().gaussian(1).resize(scale=0.5).pad(2),
}


def missing(what):
    if os.environ.get("TAMIS_REQUIRE_GPU") == "1":
        pytest.fail(f"{what}, and TAMIS_REQUIRE_GPU is set")
    pytest.skip(what)


def library(name, device="cuda"):
    if device == "cuda" and "cuda:0" not in tamis.devices():
        missing("there is no GPU")
    if importlib.util.find_spec(name) is None:
        missing(f"{name} is not installed")
    return importlib.import_module(name)


def assert_close(actual, expected):
    assert actual.dtype == expected.dtype
    assert_allclose(actual, expected, rtol=0, atol=5e-3)


@pytest.fixture
def volume(noise):
    return noise(12, 37, 45)


@pytest.fixture
def cupy():
    return library("cupy")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.param


@pytest.fixture
def torch(device):
    return library("torch", device)


@pytest.fixture
def jax(device):
    return library("jax", device)


def test_numpy_arrays_go_through_the_gpu_on_request(volume):
    library("numpy")
    result = tamis.gaussian(volume, 2, device="cuda")
    assert type(result) is np.ndarray
    assert_close(result, tamis.gaussian(volume, 2, device="cpu"))


def array_of(name, device, samples):
    module = library(name, device)
    if name == "jax":
        return module.device_put(samples, module.devices(device)[0])
    return module.asarray(samples, device=device) if name == "torch" else module.asarray(samples)


PLACES = [("numpy", "cpu"), ("jax", "cpu"), ("cupy", "cuda"), ("torch", "cuda"), ("jax", "cuda")]


@pytest.mark.parametrize("second", PLACES, ids="-".join)
@pytest.mark.parametrize("first", PLACES, ids="-".join)
def test_a_second_input_of_any_library_on_any_device(volume, first, second):
    inside = volume[0] > 50
    masked = tamis.mask(array_of(*first, volume), by=array_of(*second, inside))
    assert type(masked) is type(array_of(*first, volume))
    table = tamis.stats(masked, mask=array_of(*second, ~inside))
    assert (table["count"], table["max"]) == (len(volume) * np.sum(~inside), 0)
    assert_array_equal(masked.tolist(), volume * inside)


@pytest.mark.parametrize("place", [("cupy", "cuda"), ("torch", "cuda"), ("torch", "cpu")], ids="-".join)
@pytest.mark.parametrize("call", ndimage_cases.CALLS)
def test_ndimage(call, place):
    like = array_of(*place, np.zeros(1))
    expected = ndimage_cases.called(call, scipy.ndimage)
    result = ndimage_cases.called(call, tamis.ndimage, lambda array: array_of(*place, array))
    if getattr(expected, "ndim", 0) > 1 and "structure(" not in call:
        assert (type(result), result.device) == (type(like), like.device)
    ndimage_cases.assert_alike(
        result, expected, lambda array: array.get() if place[0] == "cupy" else array.cpu().numpy()
    )


@pytest.mark.parametrize("ordinal", [0, 1])
def test_a_call_starts_only_its_own_gpu_and_leaves_the_thread_as_it_was(package_environment, ordinal):
    if library("cupy").cuda.runtime.getDeviceCount() <= ordinal:
        pytest.skip("this needs a second GPU")
    script = f"""
import ctypes, numpy, tamis
print(tamis.box(numpy.ones((10, 10), "u1"), 3, device="cuda:{ordinal}").sum())
driver, context, flags, is_active = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint(), ctypes.c_int()
assert driver.cuCtxGetCurrent(ctypes.byref(context)) == 0
assert driver.cuDevicePrimaryCtxGetState(0, ctypes.byref(flags), ctypes.byref(is_active)) == 0
print(context.value, is_active.value)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], env=package_environment, text=True, timeout=120)
    assert printed.split() == ["100", "None", "1" if ordinal == 0 else "0"]


@pytest.mark.parametrize(
    ("starter", "start"), [("numpy", "tamis.box(image, 3, device='cuda')"), ("cupy", "cupy.ones(9).sum().get()")]
)
def test_a_forked_child_is_told_to_spawn(package_environment, starter, start):
    library(starter)
    script = f"""
import multiprocessing, numpy, tamis, {starter}
image = numpy.ones((10, 10), "u1")
def work(device):
    try:
        return tamis.box(image, 3, device=device).sum()
    except OSError as error:
        return error
{start}
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map(work, ["cuda", "cpu"]), sep="\\n")
"""
    printed = subprocess.check_output([sys.executable, "-c", script], env=package_environment, text=True, timeout=120)
    on_gpu, on_cpu = printed.splitlines()
    assert "spawn" in on_gpu
    assert on_cpu == "100"


@pytest.mark.parametrize("name", CALLS)
def test_cupy_gives_cupy(cupy, volume, name):
    result = CALLS[name](cupy.asarray(volume))
    assert type(result) is cupy.ndarray
    assert_close(result.get(), CALLS[name](volume, device="cpu"))


@pytest.mark.parametrize("name", ["gaussian", "resize", "frequency", "pipeline"])
def test_cupy_work_is_queued_on_the_current_stream(cupy, volume, name):
    source = "const long long t = clock64(); while (clock64() - t < cycles) {}"
    spin = cupy.RawKernel(f'extern "C" __global__ void spin(long long cycles) {{ {source} }}', "spin")
    samples = cupy.asarray(volume)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        late = cupy.zeros_like(samples)
        CALLS[name](late)
        spin((1,), (1,), (np.int64(SPIN_CYCLES),))
        late.data.copy_from_device_async(samples.data, samples.nbytes, stream)
        result = CALLS[name](late)
        has_waited = stream.done
        assert_close(result.get(), CALLS[name](volume, device="cpu"))
    assert not has_waited


@pytest.mark.parametrize("index", [np.s_[::2, 3:, 1::3], np.s_[::-1, ::-1, ::-1], np.s_[3, :, 5:-1]])
def test_cupy_views(cupy, volume, index):
    on_gpu = cupy.asarray(volume)
    expected = tamis.gaussian(volume[index], 1.5, device="cpu")
    assert_close(tamis.gaussian(on_gpu[index], 1.5).get(), expected)
    assert_close(tamis.gaussian(on_gpu[index].T, 1.5).get(), expected.T)

    view = on_gpu[index]
    assert tamis.gaussian(view, 1.5, out=view) is view
    volume[index] = expected
    assert_close(on_gpu.get(), volume)


def test_cupy_pads_in_place(cupy, volume):
    expected = np.pad(volume, 3, mode="reflect")
    buffer = cupy.zeros(expected.shape, np.float32)
    start = buffer.reshape(-1)[: volume.size].reshape(volume.shape)
    start.set(volume)
    assert_array_equal(tamis.pad(start, 3, border="mirror", out=buffer).get(), expected)

    buffer = cupy.asarray(np.pad(volume, 3))
    assert_array_equal(tamis.pad(buffer[3:-3, 3:-3, 3:-3], 3, border="mirror", out=buffer).get(), expected)


def test_cupy_types_images_and_kernels(cupy, noise):
    for dtype, step in (np.uint8, 1), (np.uint16, 1), (np.float16, 1 / 16), (np.float64, 1e-9):
        plane = noise(33, 70, dtype=dtype)
        result = tamis.gaussian(tamis.Image(cupy.asarray(plane), "yx"), 2).array.get()
        assert result.dtype == dtype
        assert_allclose(result.astype(float), tamis.gaussian(plane, 2, device="cpu"), rtol=0, atol=step)
    plane, kernel = noise(33, 70), noise(3, 3) / 900
    result = tamis.convolve(cupy.asarray(plane), cupy.asarray(kernel))
    assert_close(result.get(), tamis.convolve(plane, kernel, device="cpu"))


def test_cupy_graph_outlives_the_plan(cupy, volume):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        on_gpu = cupy.asarray(volume[0])
        shrink = tamis.Pipeline().resize(scale=0.6)
        out = shrink(on_gpu)
        stream.begin_capture()
        shrink(on_gpu, out=out)
        graph = stream.end_capture()
        del shrink
        gc.collect()
        for scale in np.linspace(0.5, 0.59, 10):
            stream.synchronize()
            tamis.resize(on_gpu, scale=scale)
        out.fill(0)
        graph.launch(stream)
        assert_close(out.get(), tamis.resize(volume[0], scale=0.6, device="cpu"))


def test_cupy_large_transforms_keep_the_order_of_the_stream(cupy, noise):
    """Their strips run on two streams, except in a graph."""
    plane = noise(2048, 2200)
    smooth = tamis.Pipeline().frequency(lowpass=0.2)
    expected = smooth(plane, device="cpu")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        on_gpu = cupy.asarray(plane)
        out = smooth(cupy.zeros_like(on_gpu))
        assert_close(smooth(on_gpu + 0, out=out).get(), expected)
        stream.begin_capture()
        smooth(on_gpu, out=out)
        graph = stream.end_capture()
        out.fill(0)
        graph.launch(stream)
        assert_close(out.get(), expected)


def test_cupy_mistakes(cupy, volume):
    on_gpu = cupy.asarray(volume)
    with pytest.raises(TypeError, match="use one library"):
        tamis.gaussian(on_gpu, 1, out=volume)
    with pytest.raises(ValueError, match="is on cuda:0"):
        tamis.gaussian(on_gpu, 1, device="cpu")
    with pytest.raises(ValueError, match="strides"):
        tamis.box(cupy.ndarray((4, 4), np.uint16, on_gpu.data, (9, 2)), 3)
    with pytest.raises(MemoryError):
        tamis.pad(on_gpu, 5000)
    assert_close(tamis.box(on_gpu, 3, device="cuda").get(), tamis.box(volume, 3, device="cpu"))


@pytest.mark.parametrize("name", CALLS)
def test_torch_gives_torch(torch, device, volume, name):
    result = CALLS[name](torch.tensor(volume, device=device))
    assert type(result) is torch.Tensor
    assert result.device.type == device
    assert_close(result.cpu().numpy(), CALLS[name](volume, device="cpu"))


@pytest.mark.parametrize("device", ["cuda"])
@pytest.mark.parametrize("name", ["gaussian", "frequency"])
def test_torch_work_is_queued_on_the_current_stream(torch, device, volume, name):
    samples = torch.tensor(volume, device=device)
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        late = torch.zeros_like(samples)
        CALLS[name](late)
        torch.cuda._sleep(SPIN_CYCLES)
        late.copy_(samples)
        result = CALLS[name](late)
        has_waited = stream.query()
        assert_close(result.cpu().numpy(), CALLS[name](volume, device="cpu"))
    assert not has_waited


def test_torch_views_in_place(torch, device, volume):
    tensor = torch.tensor(volume, device=device)
    view = tensor[1:, ::2, 3:].permute(2, 0, 1)
    assert tamis.gaussian(view, 1, out=view) is view
    volume[1:, ::2, 3:] = tamis.gaussian(volume[1:, ::2, 3:], 1, device="cpu")
    assert_close(tensor.cpu().numpy(), volume)

    expanded = tensor[0, 0].expand(9, -1)
    assert_close(tamis.box(expanded, 3).cpu().numpy(), tamis.box(expanded.cpu().numpy().copy(), 3, device="cpu"))


@pytest.mark.parametrize(("name", "step"), [("float16", 1 / 16), ("bfloat16", 1 / 2)])
def test_torch_half_types_are_computed_in_float32(torch, device, noise, name, step):
    dtype = getattr(torch, name)
    tensor = torch.tensor(noise(2, 3, 40, 50), device=device).to(dtype)
    exact = tamis.gaussian(tensor.float().cpu().numpy(), 2, axes="NCHW", device="cpu")
    result = tamis.gaussian(tensor, 2, axes="NCHW")
    assert result.dtype == dtype
    assert_allclose(result.float().cpu().numpy(), exact, rtol=0, atol=step / 2 + 1e-3)
    assert_close(tamis.gaussian(tensor, 2, axes="NCHW", dtype=torch.float32).cpu().numpy(), exact)


def test_torch_and_gradients(torch, device):
    weights = torch.ones(8, 8, device=device, requires_grad=True)
    with pytest.raises(ValueError, match="detach"):
        tamis.gaussian(weights, 1)
    factor = torch.rand(8, 8, device=device)
    with pytest.raises(ValueError, match="detach"):
        tamis.gaussian(factor, 1, out=weights)
    loss = (weights * factor).sum()
    tamis.gaussian(factor, 1, out=factor)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_torch_mistakes(torch, device):
    with pytest.raises(TypeError, match="strided tensors on the CPU or CUDA"):
        tamis.gaussian(torch.ones(8, 8, device="meta"), 1)
    with pytest.raises(MemoryError):
        tamis.pad(torch.ones(8, 8, 8, device=device), 50_000)


@pytest.mark.parametrize("name", CALLS)
def test_jax_gives_jax(jax, device, volume, name):
    array = jax.device_put(volume, jax.devices(device)[0])
    result = CALLS[name](array)
    assert isinstance(result, jax.Array)
    assert result.devices() == array.devices()
    assert_close(np.asarray(result), CALLS[name](volume, device="cpu"))


def test_jax_arrays_other_than_the_result_stay_as_they_are(jax, device, volume):
    array = jax.device_put(volume, jax.devices(device)[0])
    first = tamis.box(array, 3)
    tamis.box(array, 5)
    assert_close(np.asarray(first), tamis.box(volume, 3, device="cpu"))
    assert_array_equal(array, volume)
    assert not jax.numpy.zeros(volume.shape, volume.dtype, device=array.device).any()
    assert tamis.box(array.astype("bfloat16"), 3).dtype.name == "bfloat16"


def test_jax_work_comes_before_and_after(jax, device, noise):
    @jax.jit
    def slowly(plane):
        spun = jax.lax.fori_loop(0, 20_000, lambda _, row: jax.numpy.cos(row), plane[0])
        return plane + (spun > 2)

    plane = noise(1500, 1500)
    array = jax.device_put(plane, jax.devices(device)[0])
    expected = tamis.gaussian(plane, 20, device="cpu") + 1
    for _ in range(2):
        result = tamis.gaussian(slowly(array), 20) + 1
        gc.collect()
        assert_close(np.asarray(result), expected)


def test_jax_mistakes(jax, device, volume):
    array = jax.device_put(volume, jax.devices(device)[0])
    with pytest.raises(TypeError, match="immutable"):
        tamis.gaussian(array, 1, out=array)
    with pytest.raises(TypeError, match="jax_enable_x64"):
        tamis.gaussian(array, 1, dtype="float64")
    with pytest.raises(TypeError, match="traced"):
        jax.jit(lambda a: tamis.gaussian(a, 1))(array)
