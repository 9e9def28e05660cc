"""Model files: an uncompressed zip of plain `.npy` arrays and one JSON header. No pickle."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from fastseg.arrays import Array
from fastseg.atomic import atomic_write
from fastseg.errors import InputError, ModelError

FORMAT_VERSION = 1
_HEADER = "header.json"


@dataclass(frozen=True)
class Stored:
    """All that a model file holds. The getters check what they hand out."""

    header: Mapping[str, Any]
    arrays: Mapping[str, Array]

    def value(self, name: str, kind: type) -> Any:
        """A value from the header; `settings.k` names a nested one."""
        value: Any = self.header
        for key in name.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        require(type(value) is kind, f"{name} is missing or not of type {kind.__name__}")
        return value

    def names(self, name: str) -> tuple[str, ...]:
        names = self.value(name, list)
        require(all(isinstance(item, str) and item for item in names), f"{name} are not names")
        require(0 < len(names) == len(set(names)), f"{name} are missing or repeated")
        return tuple(names)

    def array(self, name: str, dtype: DTypeLike, *shape: int | None) -> Array:
        """A finite array of this type and shape, where None stands for any length."""
        require(name in self.arrays, f"the array {name} is missing")
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        require(fits and array.dtype == dtype, f"the array {name} has the wrong type or shape")
        if array.dtype.kind == "f":
            require(bool((np.abs(array) < 1e6).all()), f"the array {name} has impossible values")
        return array

    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self.header, sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise InputError(otherwise)


def write(path: Path, stored: Stored) -> None:
    header = json.dumps({"format_version": FORMAT_VERSION, **stored.header})
    try:
        with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_HEADER), header)  # undated: same model, same bytes
            for name, array in stored.arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
    except OSError as error:
        raise ModelError(f"{path}: cannot write the model: {error.strerror}") from error


def read(path: Path) -> Stored:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {error.strerror}") from error
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # Stored members cannot be larger than the file, and reading one checks its CRC.
            require(not any(m.compress_type for m in archive.infolist()), "it is compressed")
            header = json.loads(archive.read(_HEADER))
            version = header.pop("format_version")
            if version != FORMAT_VERSION:
                raise ModelError(f"{path}: model format {version!r} needs a later fastseg")
            arrays = {
                name.removesuffix(".npy"): _read_array(archive.read(name))
                for name in archive.namelist()
                if name != _HEADER
            }
    except ModelError:
        raise
    except Exception as error:  # zipfile, json and NumPy raise a dozen kinds on damaged bytes
        raise ModelError(f"{path}: not a fastseg model, or damaged: {error}") from error
    return Stored(header, arrays)


def _read_array(content: bytes) -> Array:
    return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
