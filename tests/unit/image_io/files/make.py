"""Remakes the made_* files here. Needs tifffile, rasterio and Pillow."""
import numpy as np
import rasterio
import tifffile
from PIL import Image

# Each digit of a sample is its place along one axis.
t, z, c, y, x = np.indices((2, 3, 2, 5, 6))
DIGITS = (10000 * c + 1000 * t + 100 * z + 10 * y + x).astype("u2")
GREY = {"photometric": "minisblack"}


def along(axes):
    return DIGITS.transpose(["TZCYX".index(axis) for axis in axes])


def shaped():
    for axes in ("CZTYX", "TZYXC", "YXCZT", "TCXYZ"):
        tifffile.imwrite(f"made_{axes}.tif", along(axes), **GREY,
                         metadata={"axes": axes})
    # Its three slices are stored as the planes of an RGB page.
    tifffile.imwrite("made_planar.tif", along("TCZYX"), photometric="rgb",
                     planarconfig="separate", metadata={"axes": "TCZYX"})
    tifffile.imwrite("made_block.tif", DIGITS, truncate=True, byteorder=">",
                     **GREY, metadata={"axes": "TZCYX"})
    tifffile.imwrite("made_unnamed.tif", along("TZYXC")[0, 0], **GREY)
    with tifffile.TiffWriter("made_arrays.tif") as out:
        out.write(DIGITS[0, 0, 0])
        out.write(DIGITS[0, 1, 0])
        out.write(DIGITS[1], **GREY, metadata={"axes": "ZCYX"})


def calibrated():
    ramp = np.arange(256, dtype="u1")
    tifffile.imwrite(
        "made_imagej.tif", DIGITS, imagej=True, resolution=(4, 2),
        metadata={"axes": "TZCYX", "unit": "\\u00B5m", "spacing": 1500,
                  "zunit": "nm", "finterval": 2, "tunit": "min",
                  "mode": "composite", "Labels": ["DAPI", "GFP"] * 6,
                  "LUTs": [np.outer(rgb, ramp).astype("u1")
                           for rgb in ((0, 0, 1), (0, 1, 0))]})
    tifffile.imwrite(
        "made_ome.tif", along("CTZYX"), ome=True, **GREY,
        metadata={"axes": "CTZYX", "PhysicalSizeX": 0.25,
                  "PhysicalSizeY": 500, "PhysicalSizeYUnit": "nm",
                  "PhysicalSizeZ": 1.5, "TimeIncrement": 120,
                  "Channel": {"Name": ["DAPI", "GFP"],
                              "Color": [0xFFFF, 0xFF00FF]},
                  "Plane": {"DeltaT": [5, 6, 7, 125, 126, 128] * 2}})


def gdal():
    def create(name, count, **more):
        usual = {"width": 6, "height": 5, "dtype": "uint16"}
        return rasterio.open(name, "w", driver="GTiff", count=count,
                             **usual | more)

    with create("made_nodata.tif", 2, nodata=11) as out:
        out.write(DIGITS[0, 0] % 10000 + c[0, 0].astype("u2"))
    with create("made_nodata_palette.tif", 1, dtype="uint8",
                photometric="palette", nodata=11) as out:
        out.write_colormap(1, {i: (9, 9, 9) for i in range(256)})
        out.write(DIGITS[0, 0, :1].astype("u1"))
    with create("made_sparse.tif", 1, width=2048, height=1024, tiled=True,
                blockxsize=64, blockysize=64, sparse_ok=True,
                nodata=7) as out:
        out.write(DIGITS[0, 0, 1], 1, window=((64, 69), (128, 134)))
        out.scales = [0.5]


def masks():
    indices = Image.fromarray((x[0, 0, 0] // 2).astype("u1"), "P")
    indices.putpalette([68, 1, 84, 0, 128, 0, 250, 230, 30])
    for extension in ("png", "gif", "bmp", "tga", "tif"):
        indices.save(f"made_palette.{extension}", optimize=False)
    for dtype, labels in (("u8", [0, 2**64 - 1, 2**53 + 1, 2**53, 5]),
                          ("i8", [0, -2**63, -1, 2**63 - 1, 2**63 - 2]),
                          ("f8", [np.nan, 2**24 + 1, 2**24, -2**40, 5])):
        row = np.array([labels], dtype)
        np.save(f"made_labels_{dtype}.npy", row.astype(">" + dtype))
        tifffile.imwrite(f"made_labels_{dtype}.tif", row, compression="zlib")


if __name__ == "__main__":
    shaped()
    calibrated()
    gdal()
    masks()
