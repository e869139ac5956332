"""Stores of format 2, from either major release of zarr-python."""

import zarr

FORMAT_2 = {} if zarr.__version__.startswith("2.") else {"zarr_format": 2}


def create_array(store, **how):
    return zarr.open_array(store=str(store), mode="w", **how, **FORMAT_2)


def save_array(store, samples, chunks):
    array = create_array(
        store, shape=samples.shape, dtype=samples.dtype, chunks=chunks
    )
    array[...] = samples


def create_group(store):
    return zarr.open_group(store=str(store), mode="w", **FORMAT_2)
