CLIENT = """\
import socket


class Client:
    def connect(self):
        self.queue.drain()
        self.socket = open_socket(self.host, timeout=30)
        self.socket.handshake(self.credentials)

    def publish(self, message):
        self.queue.put(message)
        return self.queue.size()
"""

SUPERVISOR = """\
def reconnect(client):
    client.socket.close()
    client.connect()
    log.info("reconnected to %s", client.host)
"""


def v1_note(*regions, **more):
    return {
        "schema": "chronicle/v1",
        "commit": "HEAD",
        "timestamp": "2026-03-01T09:00:00Z",
        "summary": "A change",
        "context_level": "enhanced",
        "provenance": {"operation": "initial", "original_annotations_preserved": False},
        "regions": list(regions),
        **more,
    }


def v1_region(file, name, start, end, intent="Does its job", **more):
    return {
        "file": file,
        "ast_anchor": {"unit_type": "function", "name": name},
        "lines": {"start": start, "end": end},
        "intent": intent,
        **more,
    }


def v3_note(*wisdom, **more):
    return {
        "schema": "chronicle/v3",
        "commit": "HEAD",
        "timestamp": "2026-03-02T09:00:00Z",
        "summary": "Another change",
        "wisdom": list(wisdom),
        "provenance": {"source": "live"},
        **more,
    }


def wisdom(content, file=None, lines=None, category="gotcha"):
    place = {"file": file, "lines": lines and {"start": lines[0], "end": lines[1]}}
    return {"category": category, "content": content, **{k: v for k, v in place.items() if v}}
