"""nginx on a free loopback port, set up with the text of docs/classroom.md."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from tests.helpers import ROOT, wait_until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
NAME = "lab.example"  # the tests' browser maps it to 127.0.0.1

DOC = (ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
AT_ROOT = re.search(r"```nginx\n(.*?)```", DOC, re.DOTALL)[1]
ALONE = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include site.conf;
}
"""


def under_prefix(how):
    """The site and the app's environment, as that row of the doc's table has them."""
    location, setting = re.search(rf"\| {how} \| `(.*?)` \|(.*)\|", DOC).groups()
    return re.sub("location / .*", location, AT_ROOT), dict(re.findall(r"(\w+)=(\w+)", setting))


@contextmanager
def nginx(folder, site, server):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    site = site.replace("listen 80;", f"listen 127.0.0.1:{port};")
    site = site.replace(":8501", f":{server.port}")
    assert re.findall(r"listen (.*);", site) == [f"127.0.0.1:{port}"]
    assert re.findall(r"proxy_pass http://([^/;]*)", site) == [f"127.0.0.1:{server.port}"]
    (folder / "site.conf").write_text(site, encoding="utf-8")
    (folder / "nginx.conf").write_text(ALONE, encoding="utf-8")
    process = subprocess.Popen([NGINX, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"])

    def listens():
        assert process.poll() is None, "nginx refused the configuration"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        wait_until(listens)
        prefix = re.search(r"location (\S*)/ ", site)[1]
        yield SimpleNamespace(url=f"http://{NAME}:{port}{prefix}")
    finally:
        process.kill()
        process.wait()
