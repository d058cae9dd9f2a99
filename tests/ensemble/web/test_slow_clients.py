import socket
import threading
import time
from contextlib import ExitStack

import httpx
import pytest

from ensemble.web import slow_clients
from ensemble.web.hosting import listen, server_for
from ensemble.web.service.routes import service_app

HEAD = b"POST /api/annotate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
HALF_A_BODY = HEAD + b'Content-Length: 17\r\n\r\n{"text": '


@pytest.fixture(scope="module")
def address(ensemble):
    with listen("127.0.0.1", 0, None) as listener:
        server = server_for(service_app(ensemble))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        yield listener.getsockname()
        server.should_exit = True
        thread.join()


@pytest.fixture
def connect(address):
    with ExitStack() as stack:

        def start(sent):
            client = stack.enter_context(socket.create_connection(address, timeout=30))
            client.sendall(sent)
            return client

        yield start


def all_it_gets(client):
    return b"".join(iter(lambda: client.recv(4096), b""))


def test_waiting_clients_do_not_shut_the_others_out(address, connect, monkeypatch):
    monkeypatch.setattr(slow_clients, "WAIT_SECONDS", 600)
    waiting = [connect(HALF_A_BODY) for _ in range(260)]
    assert all_it_gets(waiting[0]).startswith(b"HTTP/1.1 408")
    answer = httpx.post(
        "http://{}:{}/api/annotate".format(*address), json={"text": "Fever"}, trust_env=False, timeout=60
    )
    assert answer.json()["annotations"][0]["name"] == "Fever"
    waiting[-1].sendall(b'"Fever"}')
    assert waiting[-1].recv(12) == b"HTTP/1.1 200"


@pytest.mark.parametrize(
    ("sent", "reply"),
    [
        (b"", b""),
        (HEAD, b""),
        (HALF_A_BODY, b"HTTP/1.1 408"),
        (b"GET /api/info HTTP/1.1\r\nHost: localhost\r\n\r\n", b"HTTP/1.1 200"),
    ],
    ids=["nothing", "half the headers", "half a body", "a whole request"],
)
def test_a_client_that_stops_is_let_go(connect, monkeypatch, sent, reply):
    monkeypatch.setattr(slow_clients, "WAIT_SECONDS", 0.5)
    client = connect(sent)
    assert client.recv(12) == reply
    if reply.endswith(b"200"):
        client.sendall(HEAD)
    all_it_gets(client)


def test_a_body_that_keeps_coming_gets_more_time(connect, monkeypatch):
    monkeypatch.setattr(slow_clients, "WAIT_SECONDS", 0.5)
    client = connect(HEAD + b"Content-Length: 500017\r\n\r\n" + b" " * 500_000)
    time.sleep(1)
    client.sendall(b'{"text": "Fever"}')
    assert client.recv(12) == b"HTTP/1.1 200"
