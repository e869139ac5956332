"""Remakes the .exr files here. Needs OpenImageIO and ffmpeg.

Each sample is x + 16 y + place / 4, where place is its channel's place in the
order that texelscope should give. A half holds all of those exactly.
"""

import struct
import subprocess
from typing import Any

import numpy as np
import OpenImageIO as oiio  # type: ignore[import]

WIDTH, HEIGHT = 12, 9


def ramp(channels: int, first: int = 0) -> Any:
    y, x, c = np.indices((HEIGHT, WIDTH, channels))
    return (x + 16 * y + (first + c) / 4).astype("f4")


def spec_of(names: str, kind: str = "half", **fields: Any) -> Any:
    spec = oiio.ImageSpec(WIDTH, HEIGHT, len(names.split()), kind)
    spec.channelnames = names.split()
    for field, value in fields.items():
        if hasattr(spec, field):
            setattr(spec, field, value)
        else:
            spec.attribute(field.replace("__", ":"), value)
    return spec


def write(name: str, *specs: Any, pixels: Any = None) -> None:
    path = f"{name}.exr"
    out = oiio.ImageOutput.create(path)
    assert out.open(path, specs), out.geterror()
    first = 0
    for index, spec in enumerate(specs):
        assert index == 0 or out.open(path, spec, "AppendSubimage")
        own = ramp(spec.nchannels, first) if pixels is None else pixels
        assert out.write_image(own), out.geterror()
        first += spec.nchannels
    out.close()


def by_ffmpeg() -> None:
    """Its encoder shares no code with OpenEXR's library."""
    planes = ramp(4).transpose(2, 0, 1)[[1, 2, 0, 3]]
    for kind, compression in ("half", "zip16"), ("float", "rle"):
        subprocess.run(
            f"ffmpeg -v error -y -f rawvideo -pix_fmt gbrapf32le "
            f"-s {WIDTH}x{HEIGHT} -i - -format {kind} "
            f"-compression {compression} ffmpeg_{kind}.exr".split(),
            input=planes.tobytes(), check=True)


def deep() -> None:
    spec = spec_of("A Z", "float", deep=True, compression="zips")
    data = oiio.DeepData()
    data.init(spec)
    data.set_samples(0, 2)
    out = oiio.ImageOutput.create("deep.exr")
    assert out.open("deep.exr", spec) and out.write_deep_image(data)
    out.close()


def chroma() -> None:
    """4x4 of Y = 0.5, RY = 0.5 and BY = -0.25, which OpenImageIO cannot do."""
    def attribute(name: str, kind: str, value: bytes) -> bytes:
        size = struct.pack("<i", len(value))
        return f"{name}\0{kind}\0".encode() + size + value

    channels = [("BY", 2, -0.25), ("RY", 2, 0.5), ("Y", 1, 0.5)]
    box = struct.pack("<4i", 0, 0, 3, 3)
    head = struct.pack("<2i", 20000630, 2) + b"".join([
        attribute("channels", "chlist", b"".join(
            f"{name}\0".encode() + struct.pack("<4i", 1, 0, step, step)
            for name, step, _ in channels) + b"\0"),
        attribute("compression", "compression", b"\0"),
        attribute("dataWindow", "box2i", box),
        attribute("displayWindow", "box2i", box),
        attribute("lineOrder", "lineOrder", b"\0"),
        attribute("pixelAspectRatio", "float", struct.pack("<f", 1)),
        attribute("screenWindowCenter", "v2f", bytes(8)),
        attribute("screenWindowWidth", "float", struct.pack("<f", 1)), b"\0"])
    table = body = b""
    for y in range(4):
        row = b"".join(struct.pack("<e", value) * (4 // step)
                       for _, step, value in channels if y % step == 0)
        table += struct.pack("<Q", len(head) + 32 + len(body))
        body += struct.pack("<2i", y, len(row)) + row
    with open("chroma.exr", "wb") as file:
        file.write(head + table + body)


def main() -> None:
    write("piz", spec_of("R G B", compression="piz",
                         openexr__lineOrder="decreasingY"))
    write("dwa", spec_of("R G B", compression="dwaa:5"))
    write("tiles", spec_of("R G B A", "float", tile_width=8, tile_height=8))
    write("grey", spec_of("Y A"))
    write("layer", spec_of("beauty.red beauty.green beauty.blue"))
    write("layers", spec_of("R G B A Z N.X N.Y N.Z diffuse.R diffuse.G"))
    write("parts", spec_of("R G B", name="left"),
          spec_of("depth.Z", "float", name="depth"))
    write("cropped", spec_of("R G B", x=1, y=3, full_x=-2, full_y=1,
                             full_width=20, full_height=14))
    write("overscan", spec_of("R G B", x=-3, y=-2, full_width=7,
                              full_height=5))
    ids = np.full((HEIGHT, WIDTH, 1), 7, "u4")
    ids[1, 2], ids[3, 4] = 2**24, 2**24 + 1
    write("ids", spec_of("id", "uint"), pixels=ids)
    by_ffmpeg()
    deep()
    chroma()


if __name__ == "__main__":
    main()
