"""Operations that take whole images give in Dask what they give in memory."""

import dask
import dask.array as da
import numpy as np
import pytest
import tamis
from numpy.testing import assert_array_equal

VOLUME = np.random.default_rng(0).poisson(30, (12, 30, 26, 2)).astype(np.uint16)


@pytest.mark.parametrize("scheduler", ["synchronous", "threads"])
def test_a_procedure_between_steps(scheduler, tmp_path):
    chain = tamis.Pipeline().gaussian(1).deconvolve(psf_sigma=1, iterations=2).normalize().bin({"x": 2})
    with dask.config.set({"temporary-directory": str(tmp_path), "scheduler": scheduler}):
        lazy = chain(da.from_array(VOLUME, (5, 11, 10, 1)), axes="zyxc")
        assert lazy.numblocks == (3, 3, 3, 2)
        assert_array_equal(lazy.compute(), chain(VOLUME, axes="zyxc"))
    assert not list(tmp_path.iterdir())


def test_motion_and_its_finding():
    scene = tamis.gaussian(np.random.default_rng(0).random((50, 60)), 1)
    frames, found = np.stack([scene[:40, 3 * t :][:, :44] for t in range(3)]), {}
    lazy = da.from_array(frames, (1, 25, 30))
    steady, found = dask.compute(tamis.register(lazy, "previous", axes="tyx", findings=found), found)
    assert_array_equal(steady, tamis.register(frames, "previous", axes="tyx"))
    assert found["register"]["x"].round(1).tolist() == [0, 3, 6]
    assert_array_equal(tamis.flow(lazy[1], lazy[0]).compute(), tamis.flow(frames[1], frames[0]))
