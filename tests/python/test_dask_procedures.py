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
