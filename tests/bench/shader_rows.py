"""Users' shaders, each beside the built-in filter that does the same work."""

from rows import Bench, Row

DIALECTS = {"ours": ("our dialect", "compute"),
            "shadertoy": ("a Shadertoy shader", "fragment"),
            "kernel": ("a compute shader", "compute")}
CASES = [("sobel", "ours"), ("sobel", "shadertoy"), ("invert", "ours"),
         ("invert", "shadertoy"), ("invert", "kernel")]


def shader_rows(b: Bench) -> dict[str, Row]:
    def row(work: str, dialect: str) -> Row:
        words, stage = DIALECTS[dialect]
        ours = b.case(f"gl_shader_{work}_{dialect}")
        built_in = b.case(f"gl_shader_{work}_{stage}")
        return Row(f"`{work}` in {words}, on GL", ours,
                   yardstick=("built in", built_in), at_most=1.1,
                   checks=[(ours, built_in)])

    return {f"gl-shader-{work}-{dialect}": row(work, dialect)
            for work, dialect in CASES}
