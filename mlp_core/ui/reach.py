"""Where this server can be reached."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil
import streamlit as st

EVERYWHERE = (None, "", "0.0.0.0", "::")


def is_loopback(host: str) -> bool:
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def own_address(host: str = "") -> str:
    """Of the first page, as far as the server can tell. It knows nothing of a proxy."""
    host = host or st.get_option("server.address")
    if host in EVERYWHERE:
        named = st.get_option("browser.serverAddress")
        host = _on_the_network() if named == "localhost" else named
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}:{st.get_option('server.port')}{base_path()}/"


def _on_the_network() -> str:
    """The busiest adapter's address, since containers and virtual machines add idle ones."""
    traffic, states = psutil.net_io_counters(pernic=True), psutil.net_if_stats()
    found = [
        (traffic[name].bytes_recv if name in traffic else 0, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and name in states and states[name].isup
        if not each.address.startswith(("127.", "169.254."))
    ]
    return max(found, default=(0, "localhost"))[1]
