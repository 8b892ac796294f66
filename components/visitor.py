"""Telling browsers apart, by a random cookie. An address won't do: behind a proxy, everyone has the same one."""

import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "lagwise_visitor"
_LENGTH = 64
_KEPT_SECONDS = 400 * 86_400


def _valid(cookie: object) -> str | None:
    return cookie if isinstance(cookie, str) and len(cookie) == _LENGTH and cookie.isalnum() else None


def _fresh() -> str:
    return secrets.token_hex(_LENGTH // 2)


def visitor() -> str:
    """This browser's secret. One that keeps no cookies is a new visitor each time."""
    return _valid(st.context.cookies.get(COOKIE)) or _fresh()


class VisitorCookie:
    """Middleware that sets, or renews, the cookie when a page is loaded."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in (request := HTTPConnection(scope)).headers.get("accept", ""):
            await self.app(scope, receive, send)
            return

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                secret = _valid(request.cookies.get(COOKIE)) or _fresh()
                secure = "; Secure" if request.url.scheme == "https" else ""
                headers = MutableHeaders(scope=message)
                headers.append(
                    "set-cookie", f"{COOKIE}={secret}; Max-Age={_KEPT_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"
                )
                # A shared cache must not hand one visitor's cookie to the next.
                headers["cache-control"] = "private, no-cache"
            await send(message)

        await self.app(scope, receive, send_with_cookie)
