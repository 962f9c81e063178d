"""A file as Chromium's camera. The benchmark uses this too."""

from itertools import cycle, islice

import numpy as np
from playwright.sync_api import expect

from tests.browser.driver import press
from tests.scenes import SIZE, THINGS, held_up, room, thing

FRAMES = 11  # in the file, which plays in a loop. A prime, so that a burst meets them all
MARK, MARKS = 8, 5  # the side of the corner that tells scenes apart, and its number of greys
SHOWS = """(grey) => {
    const video = document.querySelector(".lab-camera[data-state=live] video");
    if (!video) return false;
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(video, 2, 2, 1, 1, 0, 0, 1, 1);
    return Math.abs(context.getImageData(0, 0, 1, 1).data[0] - grey) < 20;
}"""


class Webcam:
    """Chromium reads a Y4M file frame by frame, so writing over it changes what the camera sees."""

    def __init__(self, path):
        self.path, self.scenes = path, 0
        path.touch()
        self.put([room()])
        self.options = [
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-video-capture={path}",
        ]

    def put(self, pictures):
        self.scenes += 1
        self.grey = 255 * (self.scenes % MARKS) // (MARKS - 1)
        with self.path.open("r+b") as file:
            file.write(b"YUV4MPEG2 W%d H%d F15:1 Ip A1:1 C420jpeg\n" % SIZE)
            for picture in islice(cycle(pictures), FRAMES):
                picture = picture.copy()
                picture.paste((self.grey,) * 3, (0, 0, MARK, MARK))
                y, *colours = picture.convert("YCbCr").split()
                planes = [y.point(lambda v: 16 + v * 219 // 255), *(c.reduce(2) for c in colours)]
                file.write(b"FRAME\n" + b"".join(plane.tobytes() for plane in planes))

    def show(self, page, pictures):
        self.put(pictures)
        page.wait_for_function(SHOWS, arg=self.grey, polling=50)


def filmed(held, seed, count=6):
    """Frames of something in an unsteady hand."""
    rng = np.random.default_rng(seed)
    return [held_up(held, room(), rng) for _ in range(count)]


def film_of(name, take, count=6):
    return filmed(thing(name, 230 + 25 * take), [THINGS.index(name), take], count)


def record_button(page, label):
    return page.locator(f'[data-record="{label}"]')


def bursts(page, label):
    return page.locator(f'section[data-class="{label}"] .burst')


def name_things(page):
    press(page, "Camera")
    page.get_by_role("tabpanel").get_by_placeholder("cup, pen").fill(", ".join(THINGS))
    press(page, "Start the camera")


def recognised(page, name):
    expect(page.locator(".lab-card").first).to_have_attribute("data-reading", name)
