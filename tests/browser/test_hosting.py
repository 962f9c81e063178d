"""Mocks of the two services in docs/hosting.md: nginx on loopback, and a page with a frame."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Server, draw, go_to, press
from tests.browser.proxy import AT_ROOT, NGINX, nginx
from tests.browser.test_frames import page, upload_in, with_names  # noqa: F401
from tests.pictures import DIGITS

SECRET = "sixteen or more characters"
APP = "lab.localhost"  # browsers trust such a name as they do https
FRAME = """default_type text/html; return 200 '<iframe src="{}" width=1260 height=700></iframe>';"""
SPACES = f"""
    location / {{ proxy_pass http://127.0.0.1:8501; }}
    location /spaces/ {{ {FRAME.format(f"http://{APP}:$server_port/$arg_page")} }}
"""
CLOUD = f"""
    proxy_set_header Cookie "";
    location /~/+/ {{ proxy_pass http://127.0.0.1:8501/; }}
    location / {{ {FRAME.format("/~/+$request_uri")} }}
"""


@pytest.mark.parametrize(
    ("locations", "outer"),
    [(SPACES, "127.0.0.1:{}/spaces/?page="), (CLOUD, APP + ":{}/")],
    ids=["Spaces", "Community Cloud"],
)
def test_a_hosted_class(page, need, home, tmp_path, locations, outer):  # noqa: F811
    need(NGINX, "nginx")
    site = re.sub("location / .*", lambda _: locations, AT_ROOT)
    with Server(home, MLP_LAB_SECRET=SECRET) as server, nginx(tmp_path, site, server) as proxy:
        port, frame = urlsplit(proxy.url).port, page.frame_locator("iframe")
        outer = f"http://{outer.format(port)}"
        page.goto(outer)
        expect(frame.locator("[data-model=bn-5]")).to_be_visible()
        with page.expect_response(lambda reply: "/pen/" in reply.url and reply.ok):
            draw(page, DIGITS[1], frame)
        expect(frame.locator("[data-model=bn-5]")).to_have_attribute("data-label", "1")

        go_to(frame, "Runs")
        upload_in(frame)
        page.goto(f"{outer}class")
        frame.get_by_label("The lecturer's secret", exact=True).fill(SECRET)
        press(frame, "Enter")
        expect(frame.locator(".lab-join b")).to_have_text(f"{APP}:{port}")

        page.goto(f"{outer}runs")
        expect(frame.get_by_text("mine").first).to_be_visible()
        expect(frame.get_by_test_id("stTopNavLink").filter(has_text="Class").first).to_be_attached()
