"""The web process itself, in a service with no channel, which starts quickly."""

import json
import ssl
from contextlib import ExitStack, closing
from http.client import HTTPSConnection
from pathlib import Path

from appliance.access import certificate, login_link
from web.box import MAX_EVENT_STREAMS


def test_off_loopback_it_speaks_tls_and_open_streams_hold_nothing_up(start_service):
    service = start_service("channels: [broken", "--stay-up", "--listen", "0.0.0.0:0")
    service.wait_for(lambda: "The dashboard is at https://" in service.output, "the dashboard")
    assert "link=" not in service.output
    trust = ssl.create_default_context(cafile=service.data_dir / certificate.FILE_NAME)
    port = int(service.url.rpartition(":")[2])

    with ExitStack() as stack:

        def get(path):
            connection = HTTPSConnection("localhost", port, context=trust, timeout=60)
            stack.enter_context(closing(connection))
            connection.request("GET", path, headers={"Authorization": f"Bearer {service.token}"})
            return connection.getresponse()

        assert "Secure" in get(login_link(service.data_dir).removeprefix(service.url)).headers["Set-Cookie"]
        streams = [get("/api/v1/events") for _ in range(MAX_EVENT_STREAMS + 1)]
        assert [stream.status for stream in streams] == [200] * MAX_EVENT_STREAMS + [429]
        assert streams[0].readline().startswith(b"id: ")
        health = get("/healthz")
        assert (health.status, json.load(health)) == (503, {"channels": []})

        web = service.children()["web"]
        worker = Path(f"/proc/{web}/task/{web}/children").read_text().split()[0]
        assert service.stop() == 0
        assert not Path(f"/proc/{worker}").exists()
    assert "Traceback" not in service.output
