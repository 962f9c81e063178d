"""Small sets of picture files in class folders."""

import io
import zipfile

from PIL import Image

from mlp_core.data.sources import cifar
from tests.pictures import DIGITS, dark, saved

PHOTOS = cifar.samples().inputs


def photo(number):
    return saved(Image.fromarray(PHOTOS[number]))


def writing(digit, side=64):
    return saved(dark(DIGITS[digit]).resize((side, side)))


def two_classes(make, names=("cat", "dog"), each=4):
    return {f"{names[i % 2]}/{i}.png": make(i) for i in range(2 * each)}


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            archive.writestr(zipfile.ZipInfo(name), file, compression)
    return content.getvalue()
