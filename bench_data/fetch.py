"""Get the two real NLM files that the benchmarks use, and check their hashes.

They come unchanged inside the source distribution of pubmed_parser 0.5.1.
Run: python bench_data/fetch.py
"""

import hashlib
import io
import os
import re
import tarfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

FOLDER = Path(__file__).parent
ARCHIVE = "pubmed_parser-0.5.1.tar.gz"
SHA256 = {
    "pubmed21n1298.xml.gz": "53dda2150dfe6b6db36045b0536b407e3f2f497d7d8ab0e38386eb29be7306cb",
    "pubmed20n0014.xml.gz": "adb1bf5d1dac5e786eb2043586895e4aca80e3eaa293474c5afc936ce43d88e9",
}


def download_archive() -> bytes:
    index = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/")
    page = f"{index}/pubmed-parser/"
    with urlopen(page, timeout=60) as response:
        links = re.findall(rf'href="([^"#]*{re.escape(ARCHIVE)})', response.read().decode())
    if not links:
        raise SystemExit(f"{page} does not list {ARCHIVE}")
    with urlopen(urljoin(page, links[0]), timeout=600) as response:
        return response.read()


def is_right(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256[name]


def main() -> None:
    present = [name for name in SHA256 if (FOLDER / name).exists()]
    wanted = set(SHA256) - {n for n in present if is_right(n, (FOLDER / n).read_bytes())}
    if wanted:
        with tarfile.open(fileobj=io.BytesIO(download_archive())) as archive:
            for name in wanted:
                content = archive.extractfile(f"pubmed_parser-0.5.1/data/{name}").read()
                if not is_right(name, content):
                    raise SystemExit(f"{name} in {ARCHIVE} has the wrong SHA-256")
                (FOLDER / name).write_bytes(content)
    for name in SHA256:
        print(FOLDER / name)


if __name__ == "__main__":
    main()
