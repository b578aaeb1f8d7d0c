"""Taking the port, before anything else is started."""

import errno
import ipaddress
import socket

import click

from app.settings import Settings


def listen(settings: Settings) -> socket.socket:
    """Anyone who reaches a service without keys can use it, so such a service stays on loopback."""
    host, port = settings.host.strip("[]"), settings.port
    try:
        # IPv4 first: `localhost` may resolve to ::1 as well, where clients of 127.0.0.1 would not find us.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda found: found[0])
        if not settings.api_keys and not ipaddress.ip_address(address[0]).is_loopback:
            raise click.ClickException(
                f"Refusing to listen on {host} without a key. Set SWARMCAST_API_KEYS, or listen on 127.0.0.1."
            )
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise click.ClickException(
                f"Port {port} on {host} is already in use. Choose another with --port."
            ) from None
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if listener.family == socket.AF_INET6 else f"http://{host}:{port}"
