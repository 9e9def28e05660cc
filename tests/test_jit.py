import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import fastseg
from fastseg import simd


def test_the_cache_notices_a_change_in_another_file(tmp_path):
    package = tmp_path / "fastseg"
    package.mkdir()
    shutil.copy(Path(fastseg.__file__).with_name("jit.py"), package)
    (package / "__init__.py").touch()
    (package / "user.py").write_text(
        "from fastseg.answer import ANSWER\nfrom fastseg.jit import kernel\n"
        "@kernel\ndef ask():\n    return ANSWER\n"
    )
    code = "from fastseg.user import ask; print(ask(), len(ask.stats.cache_hits))"
    for answer, expected in ((1, b"1 0"), (1, b"1 1"), (22, b"22 0")):
        (package / "answer.py").write_text(f"ANSWER = {answer}")
        assert (
            subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == expected
        )


def elementary(x, narrow, out, narrow_out):
    for i in range(0, len(x), 8):
        simd.store(out, i, simd.exp(-1.0 * simd.load(x, i, 8)))
        simd.store(out, len(x) + i, simd.log(simd.load(x, i, 8)))
        simd.store(narrow_out, i, simd.sigmoid(simd.load(narrow, i, 8)))


def test_vector_functions_are_as_exact_as_they_say():
    x, narrow = np.geomspace(1e-9, 690, 4000), np.linspace(-90, 90, 4000, dtype=np.float32)
    out, narrow_out = np.empty((2, 4000)), np.empty_like(narrow)
    numba.njit(elementary)(x, narrow, out, narrow_out)
    assert out[0] == pytest.approx(np.exp(-x), rel=1e-12, abs=0)
    assert out[1] == pytest.approx(np.log(x), abs=1e-13)
    assert narrow_out == pytest.approx(1 / (1 + np.exp(-narrow.astype(float))), abs=1e-6)
