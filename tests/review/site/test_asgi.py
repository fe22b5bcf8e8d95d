import socket
from urllib.parse import urlsplit

import httpx2
import pytest
from django.db import connection
from django.http import JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from review.installation import schema
from review.site.health import healthz

pytestmark = pytest.mark.urls(__name__)
bodies = []


@csrf_exempt
def echo(request):
    bodies.append(request.body)
    seen = {"size": len(request.body), "q": request.GET.get("q"), "secure": request.is_secure()}
    return JsonResponse(seen)


echo.login_required = False
urlpatterns = [path("api/echo", echo), path("healthz", healthz)]


def send_raw(url, request):
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as client:
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        return client.makefile("rb").read()


def test_a_chunked_body_arrives_whole(served):
    response = httpx2.post(f"{served}/api/echo", content=iter([b"x" * 900_000] * 3))
    assert response.json()["size"] == 2_700_000


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused_with_the_limit(served, settings, chunked):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    body = b"x" * 1001
    response = httpx2.post(f"{served}/api/echo", content=iter([body]) if chunked else body)
    assert (response.status_code, response.json()["code"]) == (413, "too_large")
    assert "1,000 bytes" in response.json()["detail"]


def test_a_body_that_is_cut_short_reaches_no_view(served):
    bodies.clear()
    send_raw(
        served, b"POST /api/echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nhalf"
    )
    httpx2.post(f"{served}/api/echo", content=b"whole")
    assert bodies == [b"whole"]


def test_behind_tls_a_request_is_secure_unless_the_proxy_says_otherwise(served, settings):
    settings.CORRIGENDA_URL = "https://memory.example.com"
    assert httpx2.get(f"{served}/api/echo").json()["secure"]
    plain = httpx2.get(f"{served}/api/echo", headers={"X-Forwarded-Proto": "http"})
    assert not plain.json()["secure"]


def test_a_load_balancer_may_ask_for_health_under_any_host_name(served):
    assert httpx2.get(f"{served}/healthz", headers={"Host": "10.0.0.7:8000"}).text == "ok\n"


def test_any_other_request_under_a_strange_host_name_is_told_what_to_set(served):
    response = httpx2.get(f"{served}/api/echo", headers={"Host": "10.0.0.7:8000"})
    assert response.status_code == 400
    assert "CORRIGENDA_URL" in response.text


def test_the_first_request_after_the_database_hangs_up_succeeds(served):
    assert httpx2.get(f"{served}/healthz").is_success
    connection.close()
    with schema.connect() as admin:
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
    assert httpx2.get(f"{served}/healthz").is_success


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_mcp_is_served_beside_the_pages(served, token, path):
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    tools = httpx2.post(served + path, json=call, headers=headers).json()["result"]["tools"]
    assert "recall" in [tool["name"] for tool in tools]


def test_replies_forbid_inline_script_and_style(served):
    policy = httpx2.get(f"{served}/api/echo").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_a_browser_must_ask_whether_a_static_file_has_changed(served):
    url = f"{served}/static/django_htmx/django-htmx.js"
    first = httpx2.get(url)
    assert "max-age=0" in first.headers["Cache-Control"]
    assert httpx2.get(url, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
